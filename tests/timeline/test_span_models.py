"""Learning from spans, and evaluating on them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import motionwords
from motionwords import Span
from motionwords.errors import LabelError
from motionwords.timeline import learning
from motionwords.timeline.scene import shapes
from motionwords.timeline.truth import IGNORED, Recording, learn_tiers
from tests.timeline.footage import acted, assert_spans, in_memory, spans_in, write_recordings


def test_still_poses_are_named_and_unlabelled_motion_is_background(span_model):
    script = [(None, 2), ("sit", 15), ("jump", 3), ("reach", 4), (None, 3), ("walk", 2)]
    assert_spans(span_model.timeline(in_memory(acted(script))).spans, spans_in(script[:-1]))


def test_predict_still_names_an_action(span_model):
    assert span_model.predict([acted([("wave", 2)])]) == ["wave"]
    assert span_model.classes_.tolist() == ["jump", "reach", "sit", "wave"]


def test_behaviours_that_overlap_in_the_labels_overlap_in_the_result(tmp_path):
    actions = ["wave", "squat+wave", "squat", None]
    scripts = [[(None, 1), *((own, 3) for own in np.roll(actions, turn))] for turn in range(3)]
    model = motionwords.Recognizer().fit(write_recordings(tmp_path, scripts))
    video = in_memory(acted([(None, 2), ("squat", 3), ("squat+wave", 3), ("wave", 3), (None, 2)]))
    assert_spans(model.timeline(video).spans, [("squat", 2, 8), ("wave", 5, 11)])


def test_with_partial_labels_unlabelled_time_is_not_held_against_an_action(tmp_path):
    scripts = [[(None, 1), ("wave", 3), (None, 1), ("jump", 2), (None, 1), ("wave", 9)]] * 3
    labels = write_recordings(
        tmp_path,
        scripts,
        lambda number, own: own[1] < (8 if number == 0 else 0) or own[0] == "jump",
    )
    script = [(None, 2), ("wave", 5), (None, 3)]
    video = in_memory(acted(script))
    assert motionwords.Recognizer().fit(labels).timeline(video).spans == ()
    assert_spans(
        motionwords.Recognizer(partial=True).fit(labels).timeline(video).spans, spans_in(script)
    )


def test_one_span_of_one_action_is_enough_even_among_more_than_fits(tmp_path, monkeypatch):
    monkeypatch.setattr(learning, "MOST_TICKS", 30)
    script = [(None, 4), ("wave", 4), ("jump", 2), (None, 6)]
    labels = write_recordings(tmp_path, [script], lambda _, own: own[0] == "jump")
    model = motionwords.Recognizer().fit(labels)
    assert len(model.model_.spans.recorded.landmarks) <= 30
    assert_spans(model.timeline(tmp_path / "take0.mp4").spans, [("jump", 8, 10)])
    with pytest.raises(LabelError, match="only one recording"):
        motionwords.evaluate(labels)


def test_evaluate_keeps_recordings_apart_and_tests_eventless_ones_too(span_labels, tmp_path):
    folder = Path(shutil.copytree(span_labels.parent, tmp_path / "copy"))
    (folder / "spans.csv.videos").write_text("quiet.mp4\nbroken.mp4\n")
    (folder / "broken.mp4").write_text("no video")
    write_recordings(tmp_path, [[(None, 5)]])
    (tmp_path / "take0.mp4").rename(folder / "quiet.mp4")
    with pytest.warns(motionwords.MotionwordsWarning, match="Left out .*broken.mp4"):
        evaluation = motionwords.evaluate(folder / "spans.csv")
    assert len({(clip.path, clip.fold) for clip in evaluation.clips}) == 4
    assert [own.spans for own in evaluation.timelines if own.path.name == "quiet.mp4"] == [()]
    result = json.loads(json.dumps(evaluation.to_dict()))
    assert {"method", "protocol", "accuracy", "interval", "confusion", "clips"} <= set(result)
    assert result["spans"]["time_right"] > 0.75
    assert result["spans"]["f1"]["50"] > 0.75


def recording(*spans, ignored=()):
    return Recording(Path(), "", tuple(Span(*span) for span in spans), ignored, seconds=20)


def test_a_careless_edge_is_no_overlap():
    def tiers(*spans):
        return [tier.labels for tier in learn_tiers([recording(*spans)])]

    assert tiers(("walk", 0, 5.3), ("sit", 5, 9)) == [("sit", "walk")]
    assert tiers(("walk", 0, 5), ("cough", 2, 2.5), ("sit", 5, 9)) == [("sit", "walk"), ("cough",)]


def test_ignored_time_teaches_nothing():
    own = recording(("walk", 2, 4), ("sit", 4, 10), ignored=((10, 20),))
    assert (
        own.classes(["sit", "walk"], None).tolist()
        == [0] * 10 + [2] * 10 + [1] * 30 + [IGNORED] * 50
    )
    (tier,) = learn_tiers([own])
    assert tier.mean_seconds.tolist() == [2, 6, 2]
    assert np.argwhere(tier.successions).tolist() == [[0, 2], [2, 1]]


def test_shapes_measure_a_bar():
    bar = np.zeros((24, 32), np.float32)
    bar[4:8, 4:28] = 1
    _, root, x, y, _, longest, shortest, wide = shapes(bar.reshape(1, -1))[0]
    assert [root**2, x, y] == pytest.approx([97, 0, -0.25], abs=0.01)
    assert [longest, shortest] == pytest.approx([0.75 / 12**0.5, 1 / 6 / 12**0.5], abs=0.01)
    assert wide == pytest.approx(longest - shortest)
