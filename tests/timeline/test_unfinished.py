"""Recordings whose labels stop midway."""

import json

import pytest

from motionwords import Recognizer
from motionwords.errors import MotionwordsWarning
from tests.timeline.footage import acted, assert_spans, in_memory, spans_in, write_recordings

ROUND = [("wave", 2), (None, 1), ("jump", 2), (None, 1)]


def labelled_until(folder, seconds, rest):
    return write_recordings(folder, [ROUND * 2 + rest] * 2, lambda _, span: span[1] < seconds)


def uncoded_seconds(command, labels, *options):
    result = command("train", labels, "-o", labels.with_name("model"), "--json", *options)
    return json.loads(result.out)["choices"].get("uncoded seconds", 0)


@pytest.fixture(scope="module")
def half_labelled(tmp_path_factory):
    return labelled_until(tmp_path_factory.mktemp("half"), 12, ROUND * 6)


def test_the_rest_is_not_learned_as_background(half_labelled):
    with pytest.warns(MotionwordsWarning, match="74 s without labels.*--complete"):
        model = Recognizer().fit(half_labelled)
    script = [(None, 2), ("jump", 3), (None, 2), ("wave", 3), (None, 2)]
    assert_spans(model.timeline(in_memory(acted(script))).spans, spans_in(script))


def test_nor_is_it_with_partial_labels_which_need_no_warning(half_labelled, recwarn):
    model = Recognizer(partial=True).fit(half_labelled)
    assert model.describe()["choices"]["uncoded seconds"] == 74
    assert not [one for one in recwarn if "without labels" in str(one.message)]


def test_the_flag_or_an_uncoded_row_says_that_the_rest_is_background(command, half_labelled):
    assert uncoded_seconds(command, half_labelled) == 74
    assert uncoded_seconds(command, half_labelled, "--complete") == 0
    stated = half_labelled.with_name("stated.csv")
    stated.write_text(half_labelled.read_text() + "take0.mp4,(uncoded),47,48\n")
    assert uncoded_seconds(command, stated) == 0


def test_a_long_stretch_of_something_else_stays_background(command, tmp_path):
    assert uncoded_seconds(command, labelled_until(tmp_path, 12, [("squat", 30)])) == 0


def test_labels_that_are_always_far_apart_have_not_stopped(command, tmp_path):
    script = [("wave", 1), ("squat+wave", 12)] * 3
    labels = write_recordings(tmp_path, [script] * 2, lambda *_: False)
    rows = (f"take{n}.mp4,wave,{start},{start + 1}" for n in (0, 1) for start in (0, 13, 26))
    labels.write_text("\n".join(["path,label,start,end", *rows]))
    assert uncoded_seconds(command, labels) == 0
