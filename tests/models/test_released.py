"""What was stored in each released format must open, and answer as they did then.

The files in `released/` were trained on drawn figures, and never change.
"""

import json
from pathlib import Path

import pytest

from motionwords import load
from motionwords.api.labelling.notes import read_notes
from motionwords.labels import read_dataset
from motionwords.models.schema import KINDS, pack
from motionwords.models.storage import FORMAT_VERSION, load_model
from motionwords.records import Box, Region
from tests.timeline.footage import assert_spans, watched

RELEASED = Path(__file__).with_name("released")
MODELS = sorted(RELEASED.glob("format_*/*.model"))


def test_the_stored_models_have_every_format_and_every_kind_of_record():
    formats = {path.parent.name for path in MODELS}
    assert formats == {f"format_{version}" for version in range(1, FORMAT_VERSION + 1)}
    records = json.dumps([pack(load_model(path), {}) for path in MODELS])
    assert [kind for kind in KINDS if f'"kind": "{kind}"' not in records] == []


def test_a_folder_that_was_labelled_in_the_app_opens_whole():
    table = RELEASED / "format_2" / "labels.csv"
    notes, dataset = read_notes(table), read_dataset([table])
    assert notes.labels == ("wave", "jump", "not yet seen")
    assert notes.regions == (Region("left", Box(0, 0, 0.5, 1)), Region("right", Box(0.5, 0, 1, 1)))
    assert [(one.video.name, *one[1:]) for one in notes.skipped] == [("story.mp4", "right", 4, 6)]
    rows = [(one.label, one.subject, one.start, one.end) for one in dataset.clips + dataset.ignore]
    assert rows == [("wave", "left", 2, 5), ("jump", "left", 7, 10), (None, "right", 0, 10)]


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_model_gives_its_answers(path):
    if path.stem in ("dinov2", "xclip") or "appearance" in path.stem:
        pytest.importorskip("transformers", reason="needs the appearance extra")
    model, stored = load(path), json.loads(path.with_suffix(".json").read_text())
    for video, scores in stored["scores"].items():
        (prediction,) = model.predictions(RELEASED / video)
        assert prediction.label == max(scores, key=scores.get)
        assert prediction.scores == pytest.approx(scores, abs=0.05)  # processors round differently
    assert_spans(model.timeline(RELEASED / "story.mp4").spans, stored["spans"], within=0.21)
    if "watched" in stored:
        assert_spans(watched(model, RELEASED / "story.mp4"), stored["watched"], within=0.41)
