"""HOG and HOF in nine space-time patches around a point.

Votes are whole numbers, summed over x, y and time into tables that may wrap around. A cell's
histogram is then eight look-ups, and is exact wherever in a video the sums began. The tables
have an entry for every second row and column, which still puts one on a corner of every pixel.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from motionwords.compiling import kernel
from motionwords.video.frames import Image

Table = NDArray[np.uint32]

HOG_BINS, HOF_BINS = 4, 5
_BINS = HOG_BINS + HOF_BINS
_TAN_22_5 = np.float32(math.tan(math.pi / 8))
# In half patches along t, y and x: the patch on the point, then those on its eight corners.
_PATCHES = np.array([(0, 0, 0)] + [(t, y, x) for t in (-1, 1) for y in (-1, 1) for x in (-1, 1)])
_MIRROR = np.arange(9 * 18 * _BINS).reshape(9, 6, 3, _BINS)[
    np.ix_([0, 2, 1, 4, 3, 6, 5, 8, 7], range(6), [2, 1, 0], [0, 3, 2, 1, 6, 5, 4, 7, 8])
]


def empty_table(shape: tuple[int, ...]) -> Table:
    """The table before any frame of this (height, width) has voted."""
    return np.zeros(_table_shape(shape), np.uint32)


def add_frame(table: Table, grey: Image, flow: NDArray[np.float32], still: float) -> Table:
    """A new table, with the votes of one more frame.

    HOG: the gradient's length goes to the nearest of 0°, 45°, 90° and 135°, from +x towards +y.
    HOF: a pixel counts for right, down, left or up, or for the fifth bin if its flow, (height,
    width, 2) as dx and dy, is shorter than `still`.
    """
    if flow.shape != (*grey.shape, 2) or table.shape != _table_shape(grey.shape):
        raise ValueError(f"shapes differ: frame {grey.shape}, {flow.shape}, table {table.shape}")
    added = np.empty_like(table)
    _add_frame(
        table, np.pad(grey, 1, "edge"), np.ascontiguousarray(flow, np.float32), float(still), added
    )
    return added


def patch_votes(
    tables: Sequence[Table], points: NDArray[np.intp], cell: int
) -> NDArray[np.float32]:
    """The votes around `points`, (n, 2) as x, y: shape (n, 9 patches, 18 cells, 9 bins).

    `tables` stand two cells and one cell before the points' time, at it, and one and two after.
    A patch is 2×3×3 cells in the order t, y, x. A cell is `cell` pixels wide, a multiple of 4;
    what lies outside the picture has no votes.
    """
    if cell <= 0 or cell % 4:
        raise ValueError(f"cell must be a positive multiple of 4, got {cell}")
    if len(tables) != 5 or len({table.shape for table in tables}) != 1:
        raise ValueError("expected five tables of one shape")
    votes = np.empty((len(points), len(_PATCHES), 18, _BINS), np.float32)
    _patch_votes(tuple(tables), (np.asarray(points, np.intp) + 1) // 2, cell // 2, votes)
    return votes


def mirror(votes: NDArray[np.float32]) -> NDArray[np.float32]:
    """The `patch_votes` that the same points would have in the mirrored video."""
    return votes.reshape(len(votes), _MIRROR.size)[:, _MIRROR.ravel()].reshape(votes.shape)


def _table_shape(shape: tuple[int, ...]) -> tuple[int, int, int]:
    return (shape[0] + 3) // 2, (shape[1] + 3) // 2, _BINS


@kernel
def _add_frame(
    table: Table, padded: Image, flow: NDArray[np.float32], still: float, added: Table
) -> None:
    height, width, _ = flow.shape
    slope, heading = np.empty(width, np.uint32), np.empty(width, np.uint32)
    length = np.empty(width, np.uint32)
    columns = np.zeros(table.shape[1:], np.uint32)  # this frame's votes, summed down to row y
    added[0] = 0
    for y in range(height):
        above, row, below, moves = padded[y], padded[y + 1], padded[y + 2], flow[y].ravel()
        for x in range(width):
            gx = np.float32(row[x + 2]) - np.float32(row[x])
            gy = np.float32(below[x + 1]) - np.float32(above[x + 1])
            steep = 2 if abs(gx) <= _TAN_22_5 * abs(gy) else (1 if gx * gy > 0 else 3)
            slope[x] = 0 if abs(gy) <= _TAN_22_5 * abs(gx) else steep
            length[x] = np.int32(np.sqrt(gx * gx + gy * gy) + np.float32(0.5))
        for x in range(width):
            dx, dy = moves[2 * x], moves[2 * x + 1]
            moving = (0 if dx > 0 else 2) if abs(dx) >= abs(dy) else (1 if dy > 0 else 3)
            heading[x] = HOG_BINS + (4 if dx * dx + dy * dy < still * still else moving)
        for x in range(width):
            columns[x // 2 + 1, slope[x]] += length[x]
            columns[x // 2 + 1, heading[x]] += 1
        if y % 2 or y == height - 1:
            _add_running_sums(table[y // 2 + 1], columns, added[y // 2 + 1])


@kernel
def _add_running_sums(before: Table, columns: Table, after: Table) -> None:
    for k in range(_BINS):
        total = 0
        for x in range(len(columns)):
            total += columns[x, k]
            after[x, k] = before[x, k] + total


@kernel
def _patch_votes(
    tables: tuple[Table, ...],
    points: NDArray[np.intp],
    cell: int,
    votes: NDArray[np.float32],
) -> None:
    height, width = tables[0].shape[0] - 1, tables[0].shape[1] - 1
    half = 3 * cell // 2
    for point in range(len(points)):
        for patch in range(len(_PATCHES)):
            shift_t, shift_y, shift_x = _PATCHES[patch]
            for place in range(18):
                start = tables[1 + shift_t + place // 9]
                end = tables[2 + shift_t + place // 9]
                y = points[point, 1] + (shift_y - 1) * half + place // 3 % 3 * cell
                x = points[point, 0] + (shift_x - 1) * half + place % 3 * cell
                top, bottom = min(max(y, 0), height), min(max(y + cell, 0), height)
                left, right = min(max(x, 0), width), min(max(x + cell, 0), width)
                for k in range(_BINS):
                    added = end[bottom, right, k] + end[top, left, k]
                    added += start[top, right, k] + start[bottom, left, k]
                    taken = start[bottom, right, k] + start[top, left, k]
                    taken += end[top, right, k] + end[bottom, left, k]
                    votes[point, patch, place, k] = np.uint32(added - taken)
