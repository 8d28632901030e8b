"""Word statistics for each tick of the clock, added up over the ticks around it."""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from motionwords.extraction import Piece
from motionwords.features.descriptors import TIME, Description
from motionwords.features.glimpses import GLIMPSE, GLIMPSE_SECONDS, differ
from motionwords.model.encoder import Encoder, Tally, add_up
from motionwords.words.arrays import Floats

TICK = GLIMPSE_SECONDS  # a whole number of them make a piece
SIDE_TICKS = 2  # a window is its own tick, and this many on each side
MARGIN = SIDE_TICKS * TICK
LONGEST_HOLD = 6  # ticks; a slow camera's frame stands for those that follow, and a gap's does not

_SLACK = 1e-3  # in ticks; a time that is a tick's start but for rounding belongs to that tick


class Window(NamedTuple):
    """The word statistics around a `tick`, its glimpse, and whether anything `moves` in it."""

    tick: int
    tally: Tally
    moves: bool
    glimpse: Floats | None


def tick_at(time: float) -> int:
    """The tick that a time lies in."""
    return math.floor(time / TICK + _SLACK)


def ticks_before(time: float) -> int:
    """How many ticks begin before a time."""
    return math.ceil(time / TICK - _SLACK)


class Windows:
    """Takes descriptions in order of time, and gives the windows from the tick `first` on."""

    def __init__(self, encoder: Encoder, first: int, side: int = SIDE_TICKS) -> None:
        self._encoder = encoder
        self._blank = [part.empty_tally() for part in encoder.parts]
        self._first = first
        self._side = side
        self._oldest_open = first - side
        self._open: dict[int, Tally] = {}
        self._glimpses: dict[int, Floats] = {}
        self._latest: tuple[int, Floats] | None = None
        self._changing: set[int] = set()
        self._ring: deque[Tally] = deque(maxlen=2 * side + 1)

    def add(self, description: Description) -> None:
        """Count some descriptors. Any that come after their tick was closed join the next."""
        for number, part in enumerate(self._encoder.parts):
            for tick, values in self._by_tick(description, part.channel.name):
                tally = self._open.setdefault(tick, list(self._blank))
                tally[number] = tally[number] + part.tally(values)
        for tick, values in self._by_tick(description, GLIMPSE):
            self._glimpses[tick] = values[0]
            if self._latest and differ(self._latest[1], values[0]):
                self._changing.update(range(max(self._latest[0], tick - LONGEST_HOLD), tick))
            self._latest = tick, values[0]

    def close_before(self, tick: int) -> Iterator[Window]:
        """Give the windows that are complete, now that nothing more will come before `tick`."""
        while self._oldest_open < tick:
            self._ring.append(self._held(self._open.pop(self._oldest_open, self._blank)))
            middle = self._oldest_open - self._side
            self._oldest_open += 1
            glimpse = self._glimpses.pop(middle, None)
            if middle >= self._first:
                tally = add_up(self._ring)
                # Noise alone may give descriptors, and light alone may change the glimpses.
                moves = middle in self._changing and bool(tally[0].any())
                yield Window(middle, tally, moves, glimpse)
            self._changing = {tick for tick in self._changing if tick > middle}

    def finish(self, end: float) -> Iterator[Window]:
        """Give the remaining windows of the ticks that begin before `end`."""
        return self.close_before(ticks_before(end) + self._side)

    def _held(self, tally: Tally) -> Tally:
        """An averaged channel may come seldom, as a pretrained model's does. Its value holds."""
        latest = self._ring[-1] if self._ring else self._blank
        return [
            earlier if part.channel.encoding == "mean" and not own.any() else own
            for part, own, earlier in zip(self._encoder.parts, tally, latest, strict=True)
        ]

    def _by_tick(self, description: Description, channel: str) -> Iterator[tuple[int, Floats]]:
        if found := description.get(channel):
            ticks = np.floor(found.places[:, TIME].astype(np.float64) / TICK + _SLACK)
            present, firsts = np.unique(np.maximum(ticks, self._oldest_open), return_index=True)
            yield from zip(map(int, present), np.split(found.values, firsts[1:]), strict=True)


def windows_of(encoder: Encoder, piece: Piece, side: int = SIDE_TICKS) -> Iterator[Window]:
    """The windows of a piece that was described with a margin of `side` ticks or more."""
    windows = Windows(encoder, tick_at(piece.start), side)
    windows.add(piece.description)
    return windows.finish(piece.end)
