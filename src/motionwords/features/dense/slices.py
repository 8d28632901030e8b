"""Summing the votes of successive pairs in slices of time, and describing their blocks."""

import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from motionwords.features.dense import (
    CHANNELS,
    N_PLACE_COLUMNS,
    SLICE_SECONDS,
    SLICES_A_BLOCK,
    Dense,
)
from motionwords.features.dense.blocks import BLOCK, NO_ROWS, describe_blocks, merge_cells
from motionwords.features.dense.cells import N_BINS, N_CELLS
from motionwords.features.dense.scaling import Plane
from motionwords.features.descriptors import MIRRORED, Description, Descriptors, no_descriptors

_WIDTH = SLICES_A_BLOCK * BLOCK * BLOCK * N_BINS + N_PLACE_COLUMNS
_VOTES_SHAPE = len(CHANNELS), N_CELLS, N_CELLS, N_BINS
_NOTHING = dict.fromkeys(CHANNELS, no_descriptors(_WIDTH, np.uint8)) | {
    MIRRORED: no_descriptors(1, np.bool_)
}


@dataclass
class Slice:
    """The summed votes of the pairs in one slice of time, up to `time`.

    `square` is the last one's centre, half width and half height, in fractions of the frame.
    """

    number: int
    time: float
    square: tuple[float, float, float, float] | None = None
    n_pairs: int = 0
    votes: Plane = field(default_factory=lambda: np.zeros(_VOTES_SHAPE, np.float32))


class Slices:
    """The latest slices, as many as a block covers."""

    def __init__(self, settings: Dense) -> None:
        self._settings = settings
        self._slices: deque[Slice] = deque(maxlen=SLICES_A_BLOCK)

    @property
    def complete_until(self) -> float:
        """No description that is still to come of these has an earlier time."""
        return self._slices[len(self._slices) // 2].time if self._slices else math.inf

    def open(self, time: float) -> list[Description]:
        """Say when the next pair is. Returns what is complete before it."""
        number = math.floor((time + 1e-3) / SLICE_SECONDS)
        if self._slices and self._slices[-1].number == number:
            return []
        ready = [self._describe()] if len(self._slices) == SLICES_A_BLOCK else []
        self._slices.append(Slice(number, time))
        return ready

    def count(self, time: float) -> Slice:
        """Count the pair that was opened for. Returns the slice for its votes."""
        current = self._slices[-1]
        current.time, current.n_pairs = time, current.n_pairs + 1
        return current

    def finish(self) -> Description:
        """Describe what is left, and be ready to start afresh."""
        rest = self._describe()
        self._slices.clear()
        return rest

    def _describe(self) -> Description:
        slices = list(self._slices)
        squares = [layer.square for layer in slices if layer.square]
        if not squares:
            return _NOTHING
        where = slices[len(slices) // 2].time, *squares[len(squares) // 2]
        slices += slices[-1:] * (SLICES_A_BLOCK - len(slices))  # a very short clip
        fine = np.empty((SLICES_A_BLOCK, *_VOTES_SHAPE), np.float32)
        for layer, mean in zip(slices, fine, strict=True):
            np.multiply(layer.votes, 1 / layer.n_pairs, out=mean)
        keep_direction = self._settings.keep_direction
        skipped = slices[-1].number % 2 if self._settings.interleave else NO_ROWS
        small = describe_blocks(fine, where, keep_direction, skipped)
        large = describe_blocks(merge_cells(fine), where, keep_direction, NO_ROWS)
        values = np.concatenate([small[0], large[0]], axis=1)
        places, mirrored = (
            np.concatenate([small[1], large[1]]),
            np.concatenate([small[2], large[2]]),
        )
        channels = zip((*CHANNELS, MIRRORED), (*values, mirrored[:, None]), strict=True)
        return {name: Descriptors(rows, places) for name, rows in channels}
