"""From a class for each step to the starts and ends of actions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from motionwords.models.calibration import Platt
from motionwords.models.decoder import Decoder
from motionwords.models.rules import Rules
from motionwords.records import STEP, Span
from motionwords.words.arrays import Floats, Indices


class Event(NamedTuple):
    """An action's start or end, or a step between. Its `span` is what is known so far."""

    kind: Literal["start", "update", "end"]
    span: Span


@dataclass
class _Run:
    """Steps of one class, and the sum of each class's probability over them."""

    kind: int
    first: int
    end: int
    totals: NDArray[np.float64] | float = 0.0

    def absorb(self, later: "_Run") -> None:
        self.end, self.totals = later.end, self.totals + later.totals


class Segments:
    """Takes a group's classes from the step `first` on. It gives `updates` only if asked to."""

    def __init__(
        self,
        labels: Sequence[str],
        decoder: Decoder,
        rules: Rules,
        first: int,
        *,
        updates: bool = False,
    ) -> None:
        self._updates = updates
        self._labels, self._decoder, self._rules = labels, decoder, rules
        self._run = _Run(0, first, first)
        self._doubted: _Run | None = None
        self._is_announced = False

    @property
    def end(self) -> int:
        """The first step that it has not been given."""
        return (self._doubted or self._run).end

    def push(self, classes: Indices, probabilities: Floats) -> Iterator[Event]:
        """Take more steps' classes, 0 being the background, and each class's probability."""
        origin = self.end
        for first, end in runs(classes).tolist():
            totals = probabilities[first:end].sum(axis=0, dtype=np.float64)
            yield from self._take(_Run(int(classes[first]), origin + first, origin + end, totals))

    def finish(self) -> Iterator[Event]:
        """End the action that is going on."""
        if self._is_announced:
            self._is_announced = False
            yield Event("end", self._span(self._decoder.calibration))

    def _take(self, run: _Run) -> Iterator[Event]:
        doubted, self._doubted = self._doubted, None
        if doubted and doubted.kind == run.kind:
            doubted.absorb(run)
            run = doubted
        elif doubted:
            self._run.absorb(doubted)
        if run.kind == self._run.kind:
            self._run.absorb(run)
        elif run.end - run.first < self._decoder.least_steps:
            self._doubted = run
            return
        else:
            yield from self.finish()
            self._run = run
        if self._run.kind and (self._updates or not self._is_announced):
            span = self._span(self._decoder.start_calibration)
            if not self._is_announced and self._rules.allow(span):
                self._is_announced = True
                yield Event("start", span)
            if self._updates:
                yield Event("update", span)

    def _span(self, calibration: Platt) -> Span:
        run = self._run
        mean = float(np.take(run.totals, run.kind)) / (run.end - run.first)
        start, end = round(run.first * STEP, 3), round(run.end * STEP, 3)
        return Span(self._labels[run.kind - 1], start, end, calibration(mean))


def runs(values: NDArray[np.integer]) -> Indices:
    """The first and the end of each run of equal values, a row a run."""
    firsts = np.flatnonzero(np.r_[True, values[1:] != values[:-1]][: len(values)])
    return np.column_stack([firsts, np.r_[firsts[1:], len(values)][: len(firsts)]])
