"""Putting decoded pictures in time: a clock that only goes forward, and the sampling grid."""

import math
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

import av

_SHORTEST_GAP = 0.5  # seconds; a shorter hole is a few dropped frames, which motion survives


class Flaw(Enum):
    """Why a picture does not follow from the one before it."""

    DAMAGE = "damage"
    NEW_CLOCK = "new clock"


class Picture(NamedTuple):
    """A frame as it is stored, at its seconds from the first one."""

    time: float
    stored: av.VideoFrame
    flaw: Flaw | None = None


class Grid:
    """Keeps the picture nearest to each multiple of 1 / `rate`, from `start` on.

    The choice depends only on a picture's time and on the one before it. So a reading that begins
    anywhere before `run_up` keeps the same pictures as one from the beginning.
    """

    def __init__(self, rate: float, source_period: float, start: float = 0.0) -> None:
        self._rate = rate
        # Just under half a frame, so that no usual pair of rates puts frames on a slot's edge.
        self._lead = 0.47 * min(source_period, 1 / rate)
        self._longest_step = 1 / rate + longest_pause(source_period)
        self._start = start
        self.run_up_seconds = 2 / rate
        self.run_up = start - self.run_up_seconds

    def follows(self, earlier: "Grid") -> bool:
        """Say whether every picture that is spare to an `earlier` grid is spare to this one."""
        return self._rate == earlier._rate and self._start >= earlier._start

    def is_spare(self, time: float, earlier: float) -> bool:
        """Say whether a picture at `time` will not be kept, given that an `earlier` one exists."""
        return time < self.run_up or self._slot(time) == self._slot(earlier)

    def keep(self, pictures: Iterable[Picture]) -> Iterator[tuple[Picture, bool]]:
        """Yield the chosen pictures, each with whether a break lies before it."""
        last_slot, last_time, flawed = -1, math.inf, False
        for picture in pictures:
            flawed = flawed or picture.flaw is not None
            slot = self._slot(picture.time)
            if slot > last_slot:
                if picture.time >= self._start:
                    yield picture, flawed or picture.time - last_time > self._longest_step
                last_slot, last_time, flawed = slot, picture.time, False

    def _slot(self, time: float) -> int:
        return math.floor((time + self._lead) * self._rate)


class Clock:
    """Mends times that are missing (NaN), stray, or that start again. It never reorders."""

    def __init__(self, period: float) -> None:
        self._period = period
        self._pause = longest_pause(period)
        self.shift = 0.0  # what restarts have added to the stated times

    def mend(self, pictures: Iterable[Picture]) -> Iterator[Picture]:
        """Yield the pictures with times that always increase. Forward gaps stay."""
        last = -math.inf
        counted_from, count = -self._period, 0
        for stated, stored, flaw in self._without_strays(pictures):
            time = stated + self.shift
            if math.isnan(time):
                count += 1
                time = round(counted_from + count * self._period, 9)
            else:
                if time < last - self._pause:
                    self.shift += last + self._period - time
                    time, flaw = last + self._period, flaw or Flaw.NEW_CLOCK
                elif time <= last:
                    time = last + self._period / 2  # lets the stated times catch up
                counted_from, count = time, 0
            last = time
            yield Picture(time, stored, flaw)

    def _without_strays(self, pictures: Iterable[Picture]) -> Iterator[Picture]:
        """Hold a picture whose time leaps until the next one shows whether the leap is real."""
        last, held = math.nan, None
        for picture in pictures:
            if held is not None:
                is_stray = 0 < picture.time - last <= self._pause
                yield held._replace(time=math.nan) if is_stray else held
                last, held = last if is_stray else held.time, None
            if abs(picture.time - last) > self._pause:
                held = picture
            else:
                last = picture.time
                yield picture
        if held is not None:
            yield held


def longest_pause(period: float) -> float:
    """Return the most seconds between two pictures that still count as unbroken video."""
    return max(_SHORTEST_GAP, 3 * period)
