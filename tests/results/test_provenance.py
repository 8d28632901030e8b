"""A model describes itself, and knows footage that is unlike its own."""

import json
from datetime import date
from pathlib import Path

import numpy as np
import pytest

import motionwords
from motionwords import FrameArray
from motionwords.models.provenance import Views
from tests.timeline.footage import acted, write_recordings

SCRIPT = [(None, 1), ("wave", 3), (None, 1), ("jump", 3), ("wave", 2)]


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    return write_recordings(tmp_path_factory.mktemp("provenance"), [SCRIPT] * 3)


def test_train_and_inspect_give_the_same_account_and_name_no_file(labels, command, tmp_path):
    said = command("train", labels, "-o", tmp_path / "m").out
    assert "jump has too little to learn from: 3 spans, 9 s" in said
    assert "wave has too little" not in said
    account = json.loads(command("inspect", tmp_path / "m", "--json").out)
    assert account == json.loads(json.dumps(motionwords.load(tmp_path / "m").describe()))
    assert (account["labels"], account["trained"]) == (["jump", "wave"], date.today().isoformat())
    assert (account["data"]["videos"], account["data"]["seconds"]) == (3, 30)
    assert account["held_out"]["value"] > 0.8
    assert f"labelled time right is {account['held_out']['value']:.1%}. 3 folds" in said
    assert "Abu Farha and Gall, 2019" in account["methods"]
    assert "cross-validation over 3 folds that keep copies apart" in account["methods"]
    assert ("whole view gave" in account["methods"]) == (account["choices"]["scene"] > 0)
    assert "self-training" not in account["methods"]
    assert len(account["references"]) == account["methods"].count("(")
    assert said.splitlines()[0] in command("inspect", tmp_path / "m").out
    assert b"take0" not in (tmp_path / "m").read_bytes()


def test_the_score_is_held_out(drawn_clips):
    paths = sorted(drawn_clips[0].parent.glob("*/*.mp4"))
    shuffled = np.random.default_rng(0).permutation([path.parent.name for path in paths])
    assert motionwords.Recognizer().fit(paths, shuffled).describe()["held_out"]["value"] < 0.55


def test_one_recording_has_no_score(tmp_path, command):
    result = command("train", write_recordings(tmp_path, [SCRIPT]), "-o", tmp_path / "m")
    assert "There is no held-out score" in result.out


def test_a_model_of_format_1_says_what_it_does_not_know(command):
    path = Path(__file__).parents[1] / "models/released/format_1/dense.model"
    account = json.loads(command("inspect", path, "--json").out)
    assert (account["trained"], account["data"], account["held_out"]) == (None, None, None)
    assert "does not know when it was trained" in command("inspect", path).out


def test_neither_like_lighting_nor_one_odd_recording_hides_another_camera():
    random, (down, across) = np.random.default_rng(0), np.indices((6, 8))
    lamp = -((down - 2.5) ** 2 + (across - 3.5) ** 2).ravel() / 6
    room, other, odd = random.normal(0, 0.55, (3, 48))
    nights = lamp + room + random.normal(0, 0.1, (6, 48))
    views = Views.of(np.float32([*nights[1:], odd]))
    assert np.corrcoef(nights[0], lamp + other)[0, 1] > 0.7
    assert views.include(nights[0])
    assert not views.include(lamp + other)


def test_another_camera_and_a_far_lower_rate_are_noticed(labels):
    model, pixels = motionwords.Recognizer().fit(labels), acted(SCRIPT, figure=9)
    assert model.timeline(FrameArray(pixels, 25)).warnings == ()
    assert model.timeline(FrameArray(pixels[::2] // 2, 12.5)).warnings == ()
    (slow,) = model.timeline(FrameArray(pixels[::5], 5)).warnings
    assert "has 5 frames a second" in slow
    (other,) = model.timeline(FrameArray(pixels[:, ::-1], 25)).warnings
    assert "another camera" in other
