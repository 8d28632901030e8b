"""From feature sequences to spans. A file and a camera differ only in how long a decision waits."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from motionwords.features.streams import FeatureSequence, Stream, join_adjacent
from motionwords.models.calibration import softmax
from motionwords.models.context import Inputs
from motionwords.models.decoder import Decoder, OpenSet
from motionwords.models.head import Head
from motionwords.models.hmm import Smoother
from motionwords.models.rules import Rules
from motionwords.models.scene import Scene
from motionwords.models.segments import Event, Segments
from motionwords.models.shots import shot_readers
from motionwords.records import Track
from motionwords.words.arrays import Flags, Floats, Indices


class StepScores(NamedTuple):
    """For each step: the classes' probabilities, their log-likelihoods, and `Onset.allows`."""

    probabilities: Floats
    evidence: Floats
    may_start: Flags


@dataclass(frozen=True)
class Segmenter:
    """Streams, a head and a decoder. With an `open_set`, the head scores no background."""

    streams: tuple[Stream, ...]
    scene: Scene | None
    head: Head
    open_set: OpenSet | None
    decoder: Decoder

    @cached_property
    def memory(self) -> int:
        """How many steps before a step its scores depend on."""
        offsets = [*self.head.offsets, *self.decoder.emission.motion.offsets]
        return max(-min(offsets), self.decoder.onset.before)

    def score(self, inputs: Inputs, rows: Indices) -> StepScores:
        """Score some steps of a shot."""
        similarity = self.head.similarity(inputs, rows) if self.open_set else None
        probabilities, odds = self.classify(self.head.scores(inputs, rows), similarity)
        trust, stillness = self.decoder.emission.trust(inputs, rows)
        evidence = self.decoder.emission.weight * trust * odds + stillness
        return StepScores(probabilities, evidence, self.decoder.onset.allows(inputs, rows))

    def classify(self, scores: Floats, similarity: Floats | None) -> tuple[Floats, Floats]:
        """The classes' probabilities, and what the emission weighs, from the head's answers."""
        groups = [slice(None)] if self.open_set else self.decoder.columns
        by_group = [softmax(scores[:, columns], self.head.temperature) for columns in groups]
        shares = np.hstack(by_group, dtype=np.float32)
        if self.open_set and similarity is not None:
            return self.open_set.weigh(scores, shares, similarity)
        return shares, scores


class Segmenting:
    """Takes the features of any tracks in order of time, and gives their events."""

    def __init__(self, segmenter: Segmenter, rules: Rules, *, updates: bool = False) -> None:
        self._segmenter, self._rules, self._updates = segmenter, rules, updates
        self._readers = shot_readers(segmenter.streams, segmenter.scene)
        self._shots: dict[Track, _Shot] = {}

    def push(self, features: FeatureSequence) -> Iterator[tuple[Track, Event]]:
        """Take a track's next steps."""
        for inputs in self._readers[features.track].push(features):
            yield from self.push_inputs(inputs)

    def push_inputs(self, inputs: FeatureSequence) -> Iterator[tuple[Track, Event]]:
        """Take a track's next steps, as a `ShotReader` has given them."""
        track = inputs.track
        if track in self._shots and self._shots[track].end != inputs.first:
            yield from ((track, event) for event in self._shots.pop(track).finish())
        if track not in self._shots:
            self._shots[track] = _Shot(self._segmenter, self._rules, inputs.first, self._updates)
        yield from ((track, event) for event in self._shots[track].push(inputs))

    def finish(self, *, but: Collection[Track] = ()) -> Iterator[tuple[Track, Event]]:
        """End every action, but those of the tracks that are still there."""
        for track in sorted({*self._readers, *self._shots} - {*but}):
            self._readers.pop(track, None)
            if shot := self._shots.pop(track, None):
                yield from ((track, event) for event in shot.finish())


class _Shot:
    """One track through one unbroken stretch of time.

    Undecided steps are scored anew for each decision, as the head then knows more of what followed.
    """

    def __init__(self, segmenter: Segmenter, rules: Rules, first: int, updates: bool) -> None:
        self._segmenter, decoder = segmenter, segmenter.decoder
        self._inputs: list[FeatureSequence] = []
        self.end = self._known = first
        self._smoothers = [Smoother(hmm, decoder.sure) for hmm in decoder.groups]
        self._segments = [
            Segments(hmm.labels, decoder, rules, first, updates=updates) for hmm in decoder.groups
        ]

    def push(self, inputs: FeatureSequence) -> Iterator[Event]:
        self._inputs.append(inputs)
        self.end, decoder = inputs.end, self._segmenter.decoder
        while self._known + decoder.stride <= self.end:
            self._known += decoder.stride
            yield from self._decide(self._known, due=self._known - decoder.lag)

    def finish(self) -> Iterator[Event]:
        yield from self._decide(self.end, due=self.end)
        for segments in self._segments:
            yield from segments.finish()

    def _decide(self, known: int, due: int) -> Iterator[Event]:
        """Decide at least the steps before `due`, from those before `known`."""
        first = min(segments.end for segments in self._segments)
        if first == known:
            return
        (held,) = join_adjacent(self._inputs) if len(self._inputs) > 1 else self._inputs
        self._inputs = [held := held.between(first - self._segmenter.memory, held.end)]
        seen = held.between(held.first, known)
        scores = self._segmenter.score(seen.values, np.arange(first, known) - seen.first)
        groups = zip(self._smoothers, self._segments, self._segmenter.decoder.columns, strict=True)
        for smoother, segments, columns in groups:
            rows = slice(segments.end - first, None)
            evidence, may_start = scores.evidence[rows, columns], scores.may_start[rows]
            classes = smoother.decide(evidence, may_start, due - segments.end)
            yield from segments.push(classes, scores.probabilities[rows, columns])
