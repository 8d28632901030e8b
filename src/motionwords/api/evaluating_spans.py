"""Cross-validating timelines: each fold's segmenter is fitted, and run on the fold's recordings."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from multiprocessing.pool import ThreadPool

import numpy as np
from threadpoolctl import threadpool_limits

from motionwords.api.corpus import Corpus, Encoded
from motionwords.api.fitting import fit_steps, step_trainer
from motionwords.api.live_path import latency_of
from motionwords.api.timelines import timeline_of
from motionwords.evaluation.alarms import Candidate
from motionwords.evaluation.protocol import Protocol
from motionwords.evaluation.spans import Tested
from motionwords.features.streams import FeatureSequence
from motionwords.models.decoder_presets import made_live
from motionwords.models.rules import Rules
from motionwords.models.segmenter import Segmenter, Segmenting
from motionwords.models.segments import Event
from motionwords.models.settings import Settings
from motionwords.records import STEP, Interval, Recording, Span, Track, merge_spans
from motionwords.tracking.regions import track_name

_MOST_AT_ONCE = 3  # folds; more would mostly wait for the GIL, and each takes its memory


def held_out_timelines(
    corpus: Corpus, protocol: Protocol, shared: Encoded | None, live: bool
) -> list[Tested]:
    """A timeline of each tested recording, in their order. A fit uses one core, so several run."""
    count, at_once = len(protocol.folds), min(corpus.store.compute.cores, _MOST_AT_ONCE)
    work = partial(_test_fold, corpus, protocol, is_quick=bool(shared), live=live)
    tested: dict[int, Tested] = {}
    # Unlike an executor's, this pool's threads do not keep Ctrl-C waiting.
    with threadpool_limits(1), ThreadPool(at_once) as pool:
        for first in range(0, count, at_once):
            numbers = range(first, min(first + at_once, count))
            encoded = [
                shared or corpus.encoded(protocol.folds[n].train, protocol.title(n))
                for n in numbers
            ]
            corpus.store.progress.start("Testing folds", count)(first)
            for fold in pool.starmap(work, zip(numbers, encoded, strict=True)):
                tested |= fold
    corpus.store.progress.clear()
    return [tested[row] for row in sorted(tested)]


def _test_fold(
    corpus: Corpus, protocol: Protocol, number: int, encoded: Encoded, *, is_quick: bool, live: bool
) -> dict[int, Tested]:
    fold, regions, tested = protocol.folds[number], corpus.settings.region, {}
    trainer = replace(step_trainer(corpus, encoded), is_quick=is_quick)
    segmenter = fit_steps(corpus, encoded, fold.train, trainer).timeline.segmenter
    segmenter = made_live(segmenter) if live else segmenter
    named = regions if len(regions) > 1 else ()
    latency = latency_of(segmenter) if live else 0.0
    for row in fold.test.tolist():
        recording = corpus.recordings[row]
        timed = list(_timed_events(segmenter, encoded.recordings[row].shots, live))
        events = [(track, event) for _, track, event in timed]
        timeline = timeline_of(recording.source, recording.seconds, events, named, Rules())
        candidates = tuple(
            Candidate(replace(span, actor=track_name(track, named)), known + latency)
            for known, track, (kind, span) in timed
            if kind == "update"
        )
        timeline = replace(timeline, sightings=recording.detections)
        uncoded = _not_judged(recording, corpus.settings)
        tested[row] = Tested(recording, number, timeline, uncoded, candidates if live else None)
    return tested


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
