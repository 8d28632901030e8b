"""Learning from spans, and evaluating on them."""

import json
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import motionwords
from motionwords import Span
from motionwords.api.corpus import Corpus
from motionwords.api.fitting import fit_steps, step_trainer
from motionwords.api.labelled import read_labelled
from motionwords.errors import LabelError
from motionwords.labels import ReadOptions
from motionwords.models import step_sample, training_steps
from motionwords.models.scene import shapes
from motionwords.models.settings import Settings
from motionwords.models.targets import UNCODED, Annotation, fit_hmm, label_groups
from motionwords.store import Compute, FeatureStore
from tests.report import blanking
from tests.timeline.footage import (
    acted,
    assert_spans,
    film,
    in_memory,
    spans_in,
    staged,
    write_recordings,
)


def test_still_poses_are_named_and_unlabelled_motion_is_background(span_model):
    script = [(None, 2), ("sit", 15), ("jump", 3), ("reach", 4), (None, 3), ("walk", 2)]
    assert_spans(span_model.timeline(in_memory(acted(script))).spans, spans_in(script[:-1]))


def test_one_second_among_forty_of_other_motion_is_found(tmp_path):
    def script(before):
        return [("wave", before), ("squat", 1), ("jump", 10), ("wave", 30 - before)]

    scripts = [script(before) for before in (6, 15, 24)]
    labels = write_recordings(tmp_path, scripts, lambda _, span: span[0] == "squat")
    found = motionwords.Recognizer().fit(labels).timeline(in_memory(acted(script(11))))
    assert_spans(found.spans, [("squat", 11, 12)], within=0.41)


def test_actions_of_a_single_step_are_found(tmp_path):
    def script(seed):
        pauses = np.random.default_rng(seed).integers(30, 70, 8) / 25
        parts = ([(None, pause), (("wave", "jump")[n % 2], 0.2)] for n, pause in enumerate(pauses))
        return [*(part for pair in parts for part in pair), (None, 1)]

    model = motionwords.Recognizer().fit(write_recordings(tmp_path, map(script, range(4))))
    found = model.timeline(in_memory(acted(script(9))))
    assert_spans(found.spans, spans_in(script(9)), within=0.35)


def test_a_quick_fit_and_a_refit_have_no_network(span_labels, span_model):
    assert span_model.model_.timeline.head.network.reach == (-63, 63)
    with FeatureStore(Compute(jobs=1)) as store:
        corpus = Corpus(store, read_labelled([span_labels], ReadOptions()), Settings())
        encoded = corpus.encoded(rows := np.arange(2))
        trainer = step_trainer(corpus, encoded)
        quick = fit_steps(corpus, encoded, rows, replace(trainer, is_quick=True))
        again = fit_steps(corpus, encoded, rows, trainer, quick)
    assert quick.timeline.segmenter.head.network is None
    assert again.timeline.segmenter.head.network is None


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
    assert motionwords.Recognizer(partial=False).fit(labels).timeline(video).spans == ()
    assert_spans(
        motionwords.Recognizer(partial=True).fit(labels).timeline(video).spans, spans_in(script)
    )


def test_one_span_of_one_action_is_enough_even_among_more_than_fits(tmp_path, monkeypatch):
    monkeypatch.setattr(step_sample, "MOST_ROWS", 30)
    monkeypatch.setattr(training_steps, "MOST_STEPS", 60)
    script = [(None, 4), ("wave", 4), ("jump", 2), (None, 6)]
    labels = write_recordings(tmp_path, [script], lambda _, own: own[0] == "jump")
    model = motionwords.Recognizer().fit(labels)
    assert len(model.model_.timeline.head.kernel.features.landmarks) <= 30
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


def test_the_clips_of_an_evaluation_are_what_its_timelines_said(span_labels):
    evaluation = motionwords.evaluate(span_labels)
    found = {one.path.name: one.spans for one in evaluation.timelines}
    for row in evaluation.rows():
        seconds = Counter({"(background)": row["end"] - row["start"]})
        for span in found[row["path"]]:
            shared = max(min(span.end, row["end"]) - max(span.start, row["start"]), 0)
            seconds.update({span.label: shared, "(background)": -shared})
        assert seconds[row["predicted"]] == pytest.approx(max(seconds.values()))
    matrix = evaluation.measures["confusion_seconds"]
    labelled = sum(sum(matrix[label].values()) for label in matrix if label != "(background)")
    right = sum(matrix[label][label] for label in matrix if label != "(background)")
    assert right / labelled == pytest.approx(evaluation.measures["time_right"], abs=1e-3)
    assert "one person may be on both sides" in evaluation.protocol


def test_with_one_class_there_is_no_accuracy(span_labels, command):
    others = "--drop", "jump", "--drop", "sit", "--drop", "reach"
    result = json.loads(command("evaluate", span_labels, *others, "--json").out)
    assert (result["accuracy"], result["interval"]) == (None, None)
    assert result["spans"]["classes"]["wave"]["recall"] == 1
    assert "Accuracy" not in command("evaluate", span_labels, *others).out


def test_the_cost_of_a_mistake_reaches_the_timeline(span_labels, span_model):
    video = span_labels.with_name("take0.mp4")
    timid = motionwords.Recognizer(c=1e-6).fit(span_labels)
    assert max((span.confidence for span in timid.timeline(video).spans), default=0) < 0.6
    assert min(span.confidence for span in span_model.timeline(video).spans) > 0.9


def test_a_still_state_alone_can_be_labelled(tmp_path):
    scripts = [[(None, 2), ("wave", 2), ("sit", 6), (None, 3)]] * 2
    labels = write_recordings(tmp_path, scripts, lambda *_: False)
    labels.write_text("path,label,start,end\ntake0.mp4,sit,5,10\ntake1.mp4,sit,5,10\n")
    video = in_memory(acted([(None, 4), ("sit", 6), (None, 3)]))
    assert_spans(motionwords.Recognizer().fit(labels).timeline(video).spans, [("sit", 4.6, 10)], 1)


def test_a_corrected_timeline_beside_clips_leaves_the_confidence_high(drawn_clips, story, tmp_path):
    rows = [f"{story[0]},{label},{start},{end}" for label, start, end in spans_in(story[1])]
    (tmp_path / "fixed.csv").write_text("\n".join(["path,label,start,end", *rows]))
    model = motionwords.Recognizer().fit([drawn_clips[0], tmp_path / "fixed.csv"])
    script = [(None, 2), ("wave", 4), ("jump", 4), (None, 2), ("squat", 4), (None, 2)]
    spans = model.timeline(in_memory(acted(script, figure=9, seed=3))).spans
    assert_spans(spans, spans_in(script))
    assert min(span.confidence for span in spans) > 0.8


def test_named_regions_are_learned_apart(tmp_path):
    def arenas(left, right):
        def turns(script, x):
            return lambda time: (script[min(int(time // 3), 2)], x)

        return staged([turns(left, 0.25), turns(right, 0.75)], 9, width=384)

    rows = ["path,label,start,end,actor"]
    for take, scripts in enumerate(
        [
            (("wave", "jump", None), ("jump", None, "wave")),
            ((None, "wave", "jump"), ("wave", "jump", None)),
        ]
    ):
        film(tmp_path / f"{take}.mp4", arenas(*scripts))
        for name, script in zip(("Left", "right"), scripts, strict=True):
            rows += [
                f"{take}.mp4,{x},{3 * n},{3 * n + 3},{name}" for n, x in enumerate(script) if x
            ]
    (tmp_path / "spans.csv").write_text("\n".join(rows))
    regions = {"left": (0, 0, 0.5, 1), "right": (0.5, 0, 1, 1)}
    motionwords.Recognizer(region=regions).fit(tmp_path / "spans.csv").save(tmp_path / "model")
    video = in_memory(arenas(("jump", "jump", "wave"), (None, "wave", None)))
    spans = motionwords.load(tmp_path / "model").timeline(video).spans
    assert_spans([s for s in spans if s.actor == "left"], [("jump", 0, 6), ("wave", 6, 9)])
    assert_spans([s for s in spans if s.actor == "right"], [("wave", 3, 6)])
    with pytest.raises(LabelError, match="names no region"):
        motionwords.Recognizer(region=list(regions.values())).fit(tmp_path / "spans.csv")


def test_an_explanation_of_spans_points_at_the_actor(span_model):
    pixels = acted([("wave", 3)])
    marks = blanking.marks(span_model.model_, "wave", pixels)
    moving = np.argwhere(np.ptp(pixels[..., 0], axis=0) > 30).mean(axis=0) / pixels.shape[1:3]
    centre = np.average(marks[:, [2, 1]], axis=0, weights=marks[:, 4].clip(0) ** 2)
    assert centre == pytest.approx(moving, abs=0.12)


def annotation(*spans, uncoded=()):
    return Annotation([Span(*span) for span in spans], uncoded)


def test_a_careless_edge_is_no_overlap():
    def groups(*spans):
        return label_groups([annotation(*spans)])

    assert groups(("walk", 0, 5.3), ("sit", 5, 9)) == [("sit", "walk")]
    assert groups(("walk", 0, 5), ("cough", 2, 2.5), ("sit", 5, 9)) == [("sit", "walk"), ("cough",)]


def test_uncoded_time_teaches_nothing():
    truth = annotation(("walk", 2, 4), ("sit", 4, 10), uncoded=((10, 20),))
    classes = truth.classes(["sit", "walk"], 0, 100)
    assert classes.tolist() == [0] * 10 + [2] * 10 + [1] * 30 + [UNCODED] * 50
    assert truth.classes(["sit", "walk"], 15, 25).tolist() == classes[15:25].tolist()
    hmm, without = (fit_hmm(("sit", "walk"), [each]) for each in (classes, classes[:50]))
    assert np.array_equal(hmm.transitions, without.transitions)


def test_shapes_measure_a_bar():
    bar = np.zeros((24, 32), np.float32)
    bar[4:8, 4:28] = 1
    _, root, x, y, _, longest, shortest, wide = shapes(bar.reshape(1, -1))[0]
    assert [root**2, x, y] == pytest.approx([97, 0, -0.25], abs=0.01)
    assert [longest, shortest] == pytest.approx([0.75 / 12**0.5, 1 / 6 / 12**0.5], abs=0.01)
    assert wide == pytest.approx(longest - shortest)
