"""From a class for each tick to the starts and ends of actions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from motionwords.records import Span
from motionwords.timeline.rules import Rules
from motionwords.timeline.windows import TICK
from motionwords.words.arrays import Floats

_ROUNDING = 1e-6


class Event(NamedTuple):
    """An action's start or end. At the start, its `span` is what is known so far."""

    kind: Literal["start", "end"]
    span: Span


@dataclass
class _Run:
    kind: int
    first: int
    ticks: int = 0
    total_confidence: float = 0.0
    is_announced: bool = False


class Announcer:
    """Takes a tier's classes from the tick `first` on. A change counts once it holds two ticks."""

    def __init__(self, labels: Sequence[str], rules: Rules, first: int) -> None:
        self._labels = labels
        self._rules = rules
        self._run = _Run(0, first)
        self._doubted: tuple[int, Floats] | None = None

    def push(self, kind: int, probabilities: Floats) -> Iterator[Event]:
        """Take the next tick's class, 0 being the background, and each class's probability."""
        if self._doubted:
            (earlier_kind, earlier), self._doubted = self._doubted, None
            if earlier_kind == kind:
                yield from self._end()
                self._run = _Run(kind, self._run.first + self._run.ticks)
            self._extend(earlier)
        if kind != self._run.kind:
            self._doubted = kind, probabilities
            return
        self._extend(probabilities)
        if kind and not self._run.is_announced and meets(self._rules, span := self._span()):
            self._run.is_announced = True
            yield Event("start", span)

    def finish(self) -> Iterator[Event]:
        """End the action that is going on."""
        return self._end()

    def _extend(self, probabilities: Floats) -> None:
        self._run.ticks += 1
        self._run.total_confidence += float(probabilities[self._run.kind])

    def _end(self) -> Iterator[Event]:
        if self._run.is_announced:
            yield Event("end", self._span())

    def _span(self) -> Span:
        run = self._run
        start, end = (round(tick * TICK, 3) for tick in (run.first, run.first + run.ticks))
        return Span(self._labels[run.kind - 1], start, end, run.total_confidence / run.ticks)


def meets(rules: Rules, span: Span) -> bool:
    """Whether a span is sure enough and long enough."""
    is_sure = (span.confidence or 0) >= rules.min_confidence
    return is_sure and span.end - span.start >= rules.min_seconds - _ROUNDING
