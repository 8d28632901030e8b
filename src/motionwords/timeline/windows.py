"""A vector for each tick of the clock, from the word statistics of the ticks around it."""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from motionwords.extraction import Piece
from motionwords.features.descriptors import TIME, Description
from motionwords.model.encoder import Encoder, Tally, add_up
from motionwords.words.encoding import ENCODINGS

TICK = 0.2  # seconds; a whole number of them make a piece
SIDE_TICKS = 2  # a window is its own tick, and this many on each side
MARGIN = SIDE_TICKS * TICK

_SLACK = 1e-3  # in ticks; a time that is a tick's start but for rounding belongs to that tick


class Window(NamedTuple):
    """The word statistics around a `tick`, and whether anything `moves` in that tick."""

    tick: int
    tally: Tally
    moves: bool


def tick_at(time: float) -> int:
    """The tick that a time lies in."""
    return math.floor(time / TICK + _SLACK)


def ticks_before(time: float) -> int:
    """How many ticks begin before a time."""
    return math.ceil(time / TICK - _SLACK)


class Windows:
    """Takes descriptions in order of time, and gives the windows from the tick `first` on."""

    def __init__(self, encoder: Encoder, first: int) -> None:
        self._encoder = encoder
        self._blank = [
            ENCODINGS[part.channel.encoding].tally(part.vocabulary, part.vocabulary.means[:0])
            for part in encoder.parts
        ]
        self._first = first
        self._oldest_open = first - SIDE_TICKS
        self._open: dict[int, Tally] = {}
        self._ring: deque[Tally] = deque(maxlen=2 * SIDE_TICKS + 1)

    def add(self, description: Description) -> None:
        """Count some descriptors. Any that come after their tick was closed join the next."""
        for number, part in enumerate(self._encoder.parts):
            found = description.get(part.channel.name)
            if not found:
                continue
            ticks = np.maximum(found.places[:, TIME] / TICK + _SLACK, self._oldest_open) // 1
            for tick in np.unique(ticks):
                tally = self._open.setdefault(int(tick), list(self._blank))
                tally[number] = tally[number] + part.tally(found.values[ticks == tick])

    def close_before(self, tick: int) -> Iterator[Window]:
        """Give the windows that are complete, now that nothing more will come before `tick`."""
        while self._oldest_open < tick:
            self._ring.append(self._open.pop(self._oldest_open, self._blank))
            middle = self._oldest_open - SIDE_TICKS
            self._oldest_open += 1
            if middle >= self._first:
                yield Window(middle, add_up(self._ring), bool(self._ring[SIDE_TICKS][0].any()))

    def finish(self, end: float) -> Iterator[Window]:
        """Give the remaining windows of the ticks that begin before `end`."""
        return self.close_before(ticks_before(end) + SIDE_TICKS)


def windows_of(encoder: Encoder, piece: Piece) -> Iterator[Window]:
    """The windows of a piece that was described with the `MARGIN`."""
    windows = Windows(encoder, tick_at(piece.start))
    windows.add(piece.description)
    return windows.finish(piece.end)
