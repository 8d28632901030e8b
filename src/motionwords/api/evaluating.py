"""Evaluating one method or several on the same folds, with a page that shows the outcome."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from motionwords.api.corpus import Corpus, Encoded
from motionwords.api.fitting import fit_clips, fit_steps, step_trainer
from motionwords.api.labelled import Labelled
from motionwords.api.live_path import latency_of
from motionwords.api.timelines import timeline_of
from motionwords.errors import SettingError, VideoError
from motionwords.evaluation.alarms import Candidate
from motionwords.evaluation.clips import Answer, Evaluation
from motionwords.evaluation.duplicates import Signature, motion_signature, same_footage
from motionwords.evaluation.learning import learning_curve
from motionwords.evaluation.protocol import Protocol, choose_protocol, cross_validate, labels_in
from motionwords.evaluation.spans import SpanEvaluation, Tested
from motionwords.features.streams import FeatureSequence
from motionwords.labels.grouping import fold_caveat
from motionwords.models.decoder_presets import made_live
from motionwords.models.method import Method
from motionwords.models.model import clip_vectors, predict_clips
from motionwords.models.rules import Rules
from motionwords.models.segmenter import Segmenter, Segmenting
from motionwords.models.segments import Event
from motionwords.models.settings import Settings
from motionwords.models.splits import Fold
from motionwords.records import (
    STEP,
    Interval,
    Prediction,
    Recording,
    Source,
    Span,
    Timeline,
    Track,
    merge_spans,
)
from motionwords.report.evaluation import Findings, write_report
from motionwords.report.page import INDEX, check_report_folder
from motionwords.store import Compute, FeatureStore
from motionwords.store.chunk_reader import open_source
from motionwords.store.stalls import Watchdog
from motionwords.tracking.regions import track_name


def compare(
    labelled: Labelled,
    choices: Sequence[Settings],
    compute: Compute,
    report: Path | None = None,
    *,
    force: bool = False,
    live: bool = False,
) -> list[Evaluation]:
    """Cross-validate each choice by the most honest protocol, and write a page into `report`.

    If `live`, the timelines are those that `watch` would give.
    """
    if live and all(one.label is not None for one in labelled.recordings):
        raise SettingError(f"{labelled.origin}: has clips, and --live needs recordings with spans.")
    if report:
        check_report_folder(report, force=force)
    with FeatureStore(compute) as store:
        corpora = [Corpus(store, labelled, choices[0])]
        readable = replace(labelled, recordings=corpora[0].recordings)
        corpora += [Corpus(store, readable, settings) for settings in choices[1:]]
        recordings = with_copies_marked(store, readable.recordings)
        for corpus in corpora:
            if len(corpus.recordings) != len(recordings):
                raise VideoError(
                    f"{labelled.origin}: a video changed during the run. Run it again."
                )
            corpus.recordings = recordings
        protocol = choose_protocol(recordings, labelled.origin, choices[0].seed)
        if labelled.dataset and (caveat := fold_caveat(labelled.dataset)):
            protocol = replace(protocol, leaks=(*protocol.leaks, caveat))
        evaluations = [evaluate(corpus, protocol, live=live) for corpus in corpora]
        if report:
            curves = (
                learning_curve(
                    partial(evaluate, corpus, live=live),
                    recordings,
                    protocol,
                    whole,
                    choices[0].seed,
                )
                for corpus, whole in zip(corpora, evaluations, strict=True)
            )
            used = {one.name for one in recordings}
            left_out = [one.name for one in labelled.recordings if one.name not in used]
            findings = [Findings(curve) for curve in curves]
            write_report(store, report / INDEX, labelled.origin, findings, left_out, force=force)
    return evaluations


def evaluate(
    corpus: Corpus, protocol: Protocol, shared: Encoded | None = None, *, live: bool = False
) -> Evaluation:
    """Learn everything anew in each fold, and answer for the rest.

    With `shared` features it is quick: it learns neither a vocabulary nor a network.
    """
    recordings = corpus.recordings
    n_classes = len({label for one in recordings for label in labels_in(one)})
    about = Evaluation(corpus.method.name, protocol.description, protocol.leaks, n_classes, ())
    if corpus.has_spans:
        results = cross_validate(protocol, partial(_timelines, corpus, shared, live))
        tested = [
            Tested(recordings[n], fold, found, _not_judged(recordings[n], corpus.settings), alarms)
            for n, fold, (found, alarms) in sorted(results, key=lambda x: x[0])
        ]
        return SpanEvaluation.of(about, tested)

    def answer(fold: Fold, title: str) -> list[Prediction]:
        return predict_fold(
            corpus, shared or corpus.encoded(fold.train, title), fold, corpus.method
        )

    answers = []
    for row, fold, found in sorted(cross_validate(protocol, answer), key=lambda x: x[0]):
        clip = recordings[row]
        said = found.label, fold, found.confidence, found.unfamiliar
        answers.append(Answer(clip.name, str(clip.label), *said, clip.group, clip.source))
    return replace(about, clips=tuple(answers))


def predict_fold(corpus: Corpus, encoded: Encoded, fold: Fold, method: Method) -> list[Prediction]:
    """Name a fold's test clips by the classifier of its others."""
    labels, pooled, head, _ = fit_clips(corpus, encoded, fold.train, method)
    names, predictions = [term.tap.source for term in head.terms], []
    for rows in np.array_split(fold.test, -(-len(fold.test) // 500)):
        vectors = clip_vectors(pooled, [encoded.recordings[row].pooled for row in rows], names)
        predictions += predict_clips(head, labels, vectors, [""] * len(rows))
    return predictions


def with_copies_marked(store: FeatureStore, recordings: Sequence[Recording]) -> list[Recording]:
    """The recordings, where those of the same footage have one digest, even if re-encoded."""
    videos = list({one.digest: one for one in recordings}.values())
    results = zip(videos, store.remember(_signature, "Looking for copies", videos), strict=True)
    signed = {one.digest: found for one, found in results if not isinstance(found, VideoError)}
    digests = list(signed)
    firsts = {digests[n]: digests[m] for n, m in enumerate(same_footage(list(signed.values())))}
    return [replace(one, digest=firsts.get(one.digest, one.digest)) for one in recordings]


def _signature(source: Source) -> Signature:
    with Watchdog() as watchdog, open_source(source, watchdog) as video:
        return motion_signature(video)


def _timelines(
    corpus: Corpus, shared: Encoded | None, live: bool, fold: Fold, title: str
) -> Iterator[tuple[Timeline, tuple[Candidate, ...] | None]]:
    encoded, regions = shared or corpus.encoded(fold.train, title), corpus.settings.region
    trainer = replace(step_trainer(corpus, encoded), is_quick=bool(shared))
    segmenter = fit_steps(corpus, encoded, fold.train, trainer).timeline.segmenter
    segmenter = made_live(segmenter) if live else segmenter
    named = regions if len(regions) > 1 else ()
    latency = latency_of(segmenter) if live else 0.0
    for row in fold.test:
        recording = corpus.recordings[row]
        timed = list(_timed_events(segmenter, encoded.recordings[row].shots, live))
        events = [(track, event) for _, track, event in timed]
        timeline = timeline_of(recording.source, recording.seconds, events, named, Rules())
        candidates = (
            Candidate(replace(span, actor=track_name(track, named)), known + latency)
            for known, track, (kind, span) in timed
            if kind == "update"
        )
        yield replace(timeline, sightings=recording.detections), tuple(candidates) if live else None


def _timed_events(
    segmenter: Segmenter, shots: Iterable[FeatureSequence], live: bool
) -> Iterator[tuple[float, Track, Event]]:
    """Each event, after the seconds of video that it took. Live, steps come one at a time."""
    for shot in shots:
        segmenting = Segmenting(segmenter, Rules(), updates=live)
        edges = range(shot.first, shot.end + 1) if live else (shot.first, shot.end)
        for first, end in pairwise(edges):
            for track, event in segmenting.push_inputs(shot.between(first, end)):
                yield end * STEP, track, event
        yield from ((shot.end * STEP, track, event) for track, event in segmenting.finish())


def _not_judged(recording: Recording, settings: Settings) -> tuple[Interval, ...]:
    """The time without a span that is uncoded or, with partial labels, all of it."""
    labelled = merge_spans(Span("", span.start, span.end) for span in recording.spans)
    edges = [0.0, *(edge for span in labelled for edge in (span.start, span.end))]
    gaps = list(zip(edges[::2], [*edges[1::2], max(recording.seconds, edges[-1])], strict=True))
    if settings.partial:
        return tuple(gaps)
    starts, ends = np.array(gaps).T
    cut = (
        np.column_stack([starts.clip(low), ends.clip(max=high)]) for low, high in recording.uncoded
    )
    return tuple(
        (low, high) for parts in cut for low, high in parts[parts[:, 0] < parts[:, 1]].tolist()
    )
