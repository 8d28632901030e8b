"""Descriptors: blocks of 3 x 3 cells over a few slices of time, where there is motion."""

import numpy as np
from numpy.typing import NDArray

from motionwords.compiling import kernel
from motionwords.features.dense import N_PLACE_COLUMNS
from motionwords.features.dense.scaling import Plane

f32 = np.float32

BLOCK = 3  # cells across a block
_HOF = 1
_LEAST_SPEED, _SHARE_OF_FASTEST = f32(0.15), f32(0.3)
_MOST_BLOCKS = 48  # of one size at one time, so that a crowd does not outvote a gesture
FAINT = (0.1, 0.2, 0.01, 0.01)  # a channel's votes in a cell, below which a block fades out
BYTE_SCALE = f32(400)

# Where each bin goes in a mirror. The x flow changes sign too, which turns its gradient over.
_MIRRORED_BINS = np.array([(turn - np.arange(8)) % 8 for turn in (4, 4, 8, 4)])


@kernel
def describe_blocks(slices: Plane, keep_direction: bool) -> tuple[NDArray[np.uint8], Plane]:
    """Describe the moving blocks of `slices` (time, channel, cells, cells, bins).

    Returns the descriptors, (channel, n, width), and each block's centre x and y, from -0.5 to
    0.5 of the square. A descriptor is the square root of the block's share of each vote, then its
    speed and centre, all as bytes.
    """
    n_slices, n_channels, n_cells, _, n_bins = slices.shape
    speeds, drifts = _block_motion(slices[:, _HOF])
    rows, columns = np.nonzero(speeds >= _least_speed(speeds))
    roots = _roots_both_ways(slices)
    run = BLOCK * n_bins
    width = n_slices * BLOCK * run
    values = np.empty((n_channels, len(rows), width + N_PLACE_COLUMNS), np.uint8)
    centres, block = np.empty((len(rows), 2), f32), np.empty(width, f32)
    for i, (row, column) in enumerate(zip(rows, columns)):  # noqa: B905 - numba has no `strict`
        x, y = (column + BLOCK / 2) / n_cells, (row + BLOCK / 2) / n_cells
        centres[i, 0], centres[i, 1] = x - 0.5, y - 0.5
        mirror = not keep_direction and drifts[row, column] < 0
        left = n_cells - BLOCK - column if mirror else column
        speed = min(max(128 + 32 * np.log(speeds[row, column]), 0), 255)
        for channel in range(n_channels):
            for part in range(n_slices * BLOCK):
                source = roots[
                    int(mirror), part // BLOCK, channel, row + part % BLOCK, left * n_bins :
                ]
                target = block[part * run :]
                for k in range(BLOCK * 8):
                    target[k] = source[k]
            total = f32(FAINT[channel] * n_slices * BLOCK * BLOCK)
            for k in range(width):
                total += block[k] * block[k]
            scale, out = BYTE_SCALE / np.sqrt(total), values[channel, i]
            for k in range(width):
                out[k] = np.int32(min(block[k] * scale + f32(0.5), f32(255)))
            out[width] = round(speed)
            out[width + 1], out[width + 2] = round(240 * (1 - x if mirror else x)), round(240 * y)
    return values, centres


@kernel
def merge_cells(slices: Plane) -> Plane:
    """The same slices with cells of twice the side."""
    n_slices, n_channels, n_cells, _, n_bins = slices.shape
    merged = np.zeros((n_slices, n_channels, n_cells // 2, n_cells // 2, n_bins), f32)
    rows = slices.reshape(-1, 2, n_cells // 2, 2, n_bins)
    for pair, out in zip(rows, merged.reshape(-1, n_cells // 2, n_bins)):  # noqa: B905
        for x in range(n_cells // 2):
            for k in range(8):
                upper, lower = (
                    pair[0, x, 0, k] + pair[0, x, 1, k],
                    pair[1, x, 0, k] + pair[1, x, 1, k],
                )
                out[x, k] = f32(0.25) * (upper + lower)
    return merged


@kernel
def _block_motion(flow: Plane) -> tuple[Plane, Plane]:
    """Each block's mean speed and mean motion to the right."""
    n_slices, n_cells, _, n_bins = flow.shape
    cells = np.zeros((2, n_cells, n_cells), f32)
    for time in range(n_slices):
        for y in range(n_cells):
            for x in range(n_cells):
                votes = flow[time, y, x]
                slanted = (votes[1] + votes[7]) - (votes[3] + votes[5])
                cells[1, y, x] += votes[0] - votes[4] + f32(0.5**0.5) * slanted
                for k in range(n_bins):
                    cells[0, y, x] += votes[k]
    blocks = np.zeros((2, n_cells - BLOCK + 1, n_cells - BLOCK + 1), f32)
    for kind, y, x in np.ndindex(blocks.shape):
        for down, across in np.ndindex(BLOCK, BLOCK):
            blocks[kind, y, x] += cells[kind, y + down, x + across] / f32(n_slices * BLOCK * BLOCK)
    return blocks[0], blocks[1]


@kernel
def _least_speed(speeds: Plane) -> np.float32:
    ranked = np.sort(speeds.ravel())
    crowded = ranked[-_MOST_BLOCKS] if len(ranked) > _MOST_BLOCKS else f32(0)
    return max(_LEAST_SPEED, _SHARE_OF_FASTEST * ranked[-1], crowded)


@kernel
def _roots_both_ways(slices: Plane) -> Plane:
    """Square roots, plain and mirrored: (2, time, channel, cells, cells x bins)."""
    n_slices, n_channels, n_cells, _, n_bins = slices.shape
    roots = np.empty((2, n_slices, n_channels, n_cells, n_cells * n_bins), f32)
    votes, plain = slices.ravel(), roots[0].ravel()
    for i in range(len(votes)):
        plain[i] = np.sqrt(votes[i])
    sources = np.empty(n_cells * n_bins, np.uint32)
    for channel in range(n_channels):
        for x, k in np.ndindex(n_cells, n_bins):
            sources[x * n_bins + k] = (n_cells - 1 - x) * n_bins + _MIRRORED_BINS[channel, k]
        for time, y in np.ndindex(n_slices, n_cells):
            row, mirrored = roots[0, time, channel, y], roots[1, time, channel, y]
            for i in range(len(sources)):
                mirrored[i] = row[sources[i]]
    return roots
