"""Store a small model of each kind in the present format, with its answers, for the tests.

    python -m scripts.store_models

Run it once, when a format is released. It needs the `appearance` extra.
"""

import json
import tempfile
from pathlib import Path
from unittest.mock import patch

from motionwords import Recognizer
from motionwords.api import fitting
from motionwords.api.demo import draw_demo
from motionwords.models.storage import FORMAT_VERSION
from tests.models.test_released import RELEASED
from tests.timeline.footage import watched, write_recordings

SMALL = {"words": 4, "channels": ["hof"], "appearance": True}
OF_CLIPS = {
    "dense": {},
    "xclip": SMALL,
    "dinov2": SMALL | {"weights": "facebook/dinov2-small"},
    "hoirm": {"method": "hoirm", "tuned": True, "words": 8},
    "sift": {"method": "sift", "words": 100},
}
SCRIPT = [(None, 2), ("wave", 3), (None, 2), ("jump", 3), (None, 1)]


def store(model, path):
    def rows(spans):
        return [[span.label, span.start, span.end] for span in spans]

    model.save(path)
    predictions = model.predictions([RELEASED / f"{label}.mp4" for label in model.classes_])
    scores = {
        Path(one.path).name: {label: round(share, 4) for label, share in one.scores.items()}
        for one in predictions
    }
    story = RELEASED / "story.mp4"
    spans = {"spans": rows(model.timeline(story).spans), "watched": rows(watched(model, story))}
    path.with_suffix(".json").write_text(json.dumps({"scores": scores} | spans) + "\n")


def main():
    (folder := RELEASED / f"format_{FORMAT_VERSION}").mkdir()
    # Every optional stream is kept, so that the files hold every kind of record.
    with (
        tempfile.TemporaryDirectory() as name,
        patch.multiple(fitting, _EXTRA_WEIGHTS=(1.0,), _APPEARANCE_WEIGHTS=(1.0,)),
    ):
        clips, _ = draw_demo(Path(name))
        for kind, settings in OF_CLIPS.items():
            store(Recognizer(**settings).fit(clips), folder / f"{kind}.model")
        spans = write_recordings(Path(name), [SCRIPT, SCRIPT[::-1]] * 2)
        store(Recognizer().fit(spans), folder / "spans.model")


if __name__ == "__main__":
    main()
