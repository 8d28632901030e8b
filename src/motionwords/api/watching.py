"""Watching a camera or a stream."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Self

import numpy as np
from threadpoolctl import threadpool_limits

from motionwords.model.trained import Model
from motionwords.timeline.events import Event
from motionwords.timeline.live import live_events
from motionwords.timeline.rules import Rules
from motionwords.video.frames import FrameArray
from motionwords.video.live import LiveSource, Outage, Resumed
from motionwords.video.reader import Video


@dataclass(frozen=True)
class LiveEvent:
    """`time` is when it happened, in seconds from the first frame; `clock` is the same moment."""

    event: Literal["start", "end", "outage", "resumed"]
    time: float
    clock: datetime
    label: str | None = None
    confidence: float | None = None
    actor: str | None = None
    reason: str | None = None


class Watcher:
    """Iterate over it, once, for events as they happen. `name` is the source without a password."""

    def __init__(self, model: Model, source: str, rules: Rules, *, actors: bool = False) -> None:
        self._model = model
        self._rules = rules
        self._actors = actors
        self._source = LiveSource(source, model.extractor.sampling)
        self.name = self._source.name

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[LiveEvent]:
        with self, threadpool_limits(1):  # the sums are small, and the other cores have uses
            self._warm_up()
            events = live_events(self._model, self._source, self._rules, actors=self._actors)
            yield from map(self._stamped, events)

    @property
    def dropped(self) -> int:
        """How many frames were skipped to keep up."""
        return self._source.dropped

    def close(self) -> None:
        """Stop reading. The iteration gives the ends of what was going on, and is over."""
        self._source.close()

    def _warm_up(self) -> None:
        """Load all the compiled code on a sliding square, so that no first event comes late."""
        pixels = np.full((30, 72, 96), 200, np.uint8)
        for number, picture in enumerate(pixels):
            picture[20:50, 2 * number : 2 * number + 20] = 50
        with Video(FrameArray(pixels)) as video:
            frames = video.frames(self._model.extractor.sampling)
            list(live_events(self._model, frames, self._rules, actors=self._actors))

    def _stamped(self, event: Event | Outage | Resumed) -> LiveEvent:
        if isinstance(event, Event):
            kind, span = event
            time = span.start if kind == "start" else span.end
            clock = self._source.clock(time)
            return LiveEvent(kind, time, clock, span.label, span.confidence, span.actor)
        time, clock = round(event.time, 3), self._source.clock(event.time)
        if isinstance(event, Outage):
            return LiveEvent("outage", time, clock, reason=event.reason)
        return LiveEvent("resumed", time, clock)
