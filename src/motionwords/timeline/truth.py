"""Labelled recordings, and what their spans say of overlap, length and order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from motionwords.model.spans import Tier
from motionwords.records import Sighting, Span
from motionwords.timeline.windows import TICK, ticks_before

IGNORED = -1

# Spans that share less than this have a careless edge, and do not truly go on together.
_OVERLAP_SECONDS, _OVERLAP_SHARE = 2.0, 0.5


@dataclass(frozen=True)
class Recording:
    """A video and its true spans, which name an actor only if the video has `sightings`.

    `ignored` stretches are neither an action nor background. `seconds` and `digest` are known
    once it has been read.
    """

    path: Path
    name: str
    spans: tuple[Span, ...]
    ignored: tuple[tuple[float, float], ...] = ()
    sightings: tuple[Sighting, ...] = ()
    group: str | None = None
    split: str | None = None
    seconds: float = 0.0
    digest: str | None = None

    @property
    def actors(self) -> list[str | None]:
        """Each actor that has boxes, or else None for the whole view."""
        return [*dict.fromkeys(sighting.actor for sighting in self.sightings)] or [None]

    def spans_of(self, actor: str | None) -> list[Span]:
        """One actor's spans."""
        return [span for span in self.spans if span.actor == actor]

    def classes(self, labels: Sequence[str], actor: str | None) -> NDArray[np.int16]:
        """Each tick's class among `labels`, from 1, with 0 for background, or else IGNORED."""
        classes = np.zeros(ticks_before(self.seconds), np.int16)
        for start, end in self.ignored:
            classes[_ticks(start, end)] = IGNORED
        for span in self.spans_of(actor):
            if span.label in labels:
                classes[_ticks(span.start, span.end)] = labels.index(span.label) + 1
        return classes


def joined(spans: Iterable[Span]) -> tuple[Span, ...]:
    """The spans in order, with those of one label and actor made one where they meet."""
    runs: dict[tuple[str, str | None], list[Span]] = defaultdict(list)
    for span in sorted(spans, key=lambda span: span.start):
        run = runs[span.label, span.actor]
        if run and span.start <= run[-1].end:
            run[-1] = replace(run[-1], end=max(run[-1].end, span.end))
        else:
            run.append(span)
    return tuple(sorted((span for run in runs.values() for span in run), key=lambda s: s.start))


def learn_tiers(recordings: Sequence[Recording]) -> tuple[Tier, ...]:
    """Share the labels among as few tiers as keep apart those that overlap, and time them."""
    totals: dict[str, float] = defaultdict(float)
    for recording in recordings:
        for span in recording.spans:
            totals[span.label] += span.end - span.start
    overlaps = {
        pair
        for recording in recordings
        for actor in recording.actors
        for pair in _overlapping(recording.spans_of(actor))
    }
    shares: list[list[str]] = []
    for label in sorted(totals, key=lambda label: (-totals[label], label)):
        free = (own for own in shares if all({label, other} not in overlaps for other in own))
        if share := next(free, None):
            share.append(label)
        else:
            shares.append([label])
    return tuple(_timed(tuple(sorted(labels)), recordings) for labels in shares)


def _overlapping(spans: Sequence[Span]) -> Iterator[frozenset[str]]:
    going_on: list[Span] = []
    for span in spans:
        going_on = [other for other in going_on if other.end > span.start]
        for other in going_on:
            shorter = min(own.end - own.start for own in (span, other))
            if min(span.end, other.end) - span.start >= min(
                _OVERLAP_SECONDS, _OVERLAP_SHARE * shorter
            ):
                yield frozenset((span.label, other.label))
        going_on.append(span)


def _timed(labels: tuple[str, ...], recordings: Sequence[Recording]) -> Tier:
    size = len(labels) + 1
    ticks, counts, successions = np.zeros(size), np.zeros(size), np.zeros((size, size), np.float32)
    for recording in recordings:
        for actor in recording.actors:
            classes = recording.classes(labels, actor).tolist()
            runs = [(kind, len(list(run))) for kind, run in groupby(classes)]
            for kind, length in runs:
                if kind != IGNORED:
                    ticks[kind] += length
                    counts[kind] += 1
            for (earlier, _), (later, _) in pairwise(runs):
                if IGNORED not in (earlier, later):
                    successions[earlier, later] += 1
    return Tier(labels, (TICK * ticks / np.maximum(counts, 1)).astype(np.float32), successions)


def _ticks(start: float, end: float) -> slice:
    """The ticks whose middles lie between two times, and at least one."""
    first = round(start / TICK)
    return slice(first, max(round(end / TICK), first + 1))
