"""`score`, against worked examples and against scikit-learn on frames."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn import metrics

import motionwords
from motionwords import MotionwordsWarning, Span
from motionwords.evaluation.agreement import Compared, measure_agreement
from motionwords.evaluation.span_measures import measure_spans
from motionwords.models.segments import runs
from motionwords.records import Timeline
from tests.timeline.footage import acted, film


def timeline_of(frames):
    codes = np.array(list(map(ord, frames)))
    spans = [Span(frames[first], first, end) for first, end in runs(codes).tolist()]
    return Timeline(Path(), len(frames), tuple(one for one in spans if one.label != "."))


@given(st.lists(st.tuples(*[st.sampled_from("ab.")] * 2, st.booleans()), min_size=1, max_size=30))
@pytest.mark.filterwarnings("ignore")
def test_frame_measures_are_scikit_learns_without_the_uncoded_frames(frames):
    true, found, skipped = zip(*frames, strict=True)
    uncoded = tuple((n, n + 1) for n, is_skipped in enumerate(skipped) if is_skipped)
    measures = measure_agreement([Compared("", None, *map(timeline_of, (true, found)), uncoded)])
    json.dumps(measures, allow_nan=False)
    sides = [[frame[side] for frame in frames if not frame[2]] for side in (0, 1)]
    if not sides[0]:
        assert (measures["frame_accuracy"], measures["kappa"]) == (None, None)
        return
    assert measures["frame_accuracy"] == pytest.approx(metrics.accuracy_score(*sides))
    is_undefined = len({*sides[0], *sides[1]}) == 1
    kappa = None if is_undefined else pytest.approx(metrics.cohen_kappa_score(*sides))
    assert measures["kappa"] == kappa
    labels = sorted({*sides[0], *sides[1]} - {"."})
    scores = metrics.f1_score(*sides, labels=labels, average=None) if labels else []
    assert measures["class_f1"] == pytest.approx(dict(zip(labels, scores, strict=True)))


@given(st.lists(st.tuples(*[st.sampled_from("aab.")] * 2), min_size=1, max_size=30))
@example(
    list(zip("aaaaaa.aaa", "aa.aaaaa..", strict=True))
)  # the second span gets no second choice
def test_segmental_f1_follows_its_definition_on_frames(frames):
    sides = [timeline_of(side) for side in zip(*frames, strict=True)]
    true, found = ([(s.label, {*range(s.start, s.end)}) for s in one.spans] for one in sides)
    for percent, f1 in measure_spans(sides[:1], sides[1:])["f1"].items():
        hits = set()
        for label, mine in found:
            ious = [(label == other) * len(mine & its) / len(mine | its) for other, its in true]
            if max(ious, default=0) >= int(percent) / 100:
                hits.add(np.argmax(ious))
        assert f1 == pytest.approx(2 * len(hits) / (len(found) + len(true) or 1))


def test_average_precision_by_the_overlaps_of_thumos_and_activitynet():
    true = (Span("a", 0, 10), Span("a", 20, 30))
    found = (Span("a", 0, 8, 0.9), Span("a", 40, 50, 0.8), Span("a", 20, 25, 0.7))  # 0.8, 0, 0.5
    measures = measure_spans([Timeline(Path(), 50, true)], [Timeline(Path(), 50, found)])
    both, first = (1 + 2 / 3) / 2, 1 / 2
    assert measures["map_thumos"] == pytest.approx((3 * both + 2 * first) / 5)
    assert measures["map_activitynet"] == pytest.approx((both + 6 * first) / 10)


def test_spans_without_a_confidence_rank_alike_in_any_order():
    true, found = (Span("a", 0, 10),), (Span("a", 0, 10), Span("a", 20, 30))
    for spans in (found, found[::-1]):
        assert (
            measure_spans([Timeline(Path(), 30, true)], [Timeline(Path(), 30, spans)])["map"] == 0.5
        )


def test_a_second_coder_with_bias_spread_and_lost_transitions(table, command):
    columns = "path,label,start,end,group"
    truth = table(
        "truth.csv",
        *("a.mp4,walk,0,20,ann", "a.mp4,sit,20,40,ann", "a.mp4,(uncoded),80,100,ann"),
        "b.mp4,walk,10,30,bo",
        columns=columns,
    )
    found = table("found.csv", "a.mp4,Walk,0,10", "a.mp4,sit,85,95", "b.mp4,Walk,10,30")
    measures = json.loads(command("score", found, truth, "--json").out)
    assert measures == json.loads(json.dumps(motionwords.score(found, truth).measures))
    assert measures["frame_accuracy"] == pytest.approx(150 / 180)
    assert measures["class_f1"] == pytest.approx({"sit": 0, "walk": 6 / 7})
    assert measures["classes"]["walk"]["time_bias"] == -0.25
    assert measures["classes"]["sit"]["count_bias"] == -1
    assert measures["transitions"] == [{"from": "walk", "to": "sit", "true": 1, "found": 0}]
    assert [one["frame_accuracy"] for one in measures["groups"]] == [50 / 80, 1]
    assert measures["spread"]["recordings"]["frame_accuracy"]["mean"] == (50 / 80 + 1) / 2
    assert "walk > sit" in command("score", found, truth).out


def test_a_saved_timeline_keeps_its_ranking(table):
    truth = table("truth.csv", "a.mp4,walk,0,20", "b.mp4,,,")
    for sure, expected in (("0.9", 1), ("0.1", 0.5), ("90 %", 1), ("10%", 0.5)):
        rows = f"a.mp4,walk,0,20,{sure}", "a.mp4,walk,50,60,0.5", "b.mp4,,,,"
        found = table("found.csv", *rows, columns="path,label,start,end,confidence")
        assert motionwords.score(found, truth).measures["map"] == expected


def test_actors_count_only_where_both_sides_know_them(table):
    columns = "path,label,start,end,actor"
    truth = table("truth.csv", "a.mp4,walk,0,20,ann", "a.mp4,sit,30,50,bo", columns=columns)
    swapped = table("found.csv", "a.mp4,walk,0,20,Bo", "a.mp4,sit,30,50,bo", columns=columns)
    assert motionwords.score(swapped, truth).measures["time_right"] == 0.5
    nameless = table("found.csv", "a.mp4,walk,0,20", "a.mp4,sit,30,50")
    with pytest.warns(MotionwordsWarning, match="who acts is not scored"):
        assert motionwords.score(nameless, truth).measures["frame_accuracy"] == 1


def test_recordings_that_one_side_lacks_are_named(table, command):
    truth, found = table("truth.csv", "a.mp4,x,0,9", "b.mp4,x,0,9"), table("f.csv", "b.mp4,x,0,9")
    result = command("score", found, truth)
    assert "only one side has: a.mp4" in result.err
    assert "100.0% of the labelled time" in result.out
    result = command("score", found, table("other.csv", "a.mp4,x,0,9"))
    assert (result.status, "no recording in common" in result.err) == (1, True)


def test_a_model_scores_as_its_saved_timeline_does(model_file, tmp_path, command):
    video = film(tmp_path / "v.mp4", acted([(None, 2), ("wave", 4), (None, 2), ("jump", 4)]))
    truth = tmp_path / "truth.csv"
    truth.write_text("path,label,start,end\nv.mp4,wave,2,6\nv.mp4,<i>hop</i>,8,12")
    command("timeline", model_file, video, "-o", f"{tmp_path}/out/")
    by_model = motionwords.score(motionwords.load(model_file), truth, report=tmp_path / "report")
    assert by_model.measures["class_f1"]["wave"] > 0.8
    for found in (model_file, tmp_path / "out"):
        measures = json.loads(command("score", found, truth, "--json").out)
        assert measures["confusion_seconds"] == by_model.measures["confusion_seconds"]
    for page in ((tmp_path / "report/index.html").read_text(), by_model._repr_html_()):
        assert "&lt;i&gt;hop" in page
        assert "<i>hop" not in page


def test_a_model_names_clips(model_file, drawn_clips):
    measures = motionwords.score(model_file, drawn_clips[0]).measures
    assert measures["frame_accuracy"] == measures["f1"]["50"] == 1


def test_a_model_that_is_cut_short_is_not_taken_for_labels(model_file, table, tmp_path):
    (cut := tmp_path / "cut.model").write_bytes(model_file.read_bytes()[:50])
    with pytest.raises(motionwords.errors.ModelError, match="cut short"):
        motionwords.score(cut, table("true.csv", "a.mp4,walk,0,2"))
