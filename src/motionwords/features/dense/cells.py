"""Histograms of direction in a grid of cells over the square.

Bin k is centred on k x 45 degrees, turning from +x (right) towards +y (down).
"""

import numpy as np

from motionwords.compiling import kernel
from motionwords.features.dense.scaling import Plane

f32 = np.float32

SIDE = 96  # pixels across the square
N_CELLS = 12  # cells across the square
N_BINS = 8
HOG, HOF, MBHX, MBHY = range(4)


@kernel
def add_step(
    histograms: Plane, picture: Plane, field: Plane, trust: Plane, carried: Plane, pace: float
) -> None:
    """Add one step to `histograms` (4, cells, cells, bins).

    `field` is the flow that was measured, and `carried` the motion that the square itself took
    out of it. `pace` brings both to pixels in a standard step.
    """
    across, down = gradients(picture, f32(1))
    vote(across, down, histograms[HOG])
    for axis in range(2):
        across, down = gradients(field[axis], f32(pace))
        vote(across, down, histograms[MBHX + axis])
    whole, weights = np.empty_like(field), trust.ravel()
    for axis in range(2):
        measured, added, out = field[axis].ravel(), carried[axis].ravel(), whole[axis].ravel()
        for i in range(len(out)):
            out[i] = (measured[i] + added[i]) * weights[i] * f32(pace)
    vote(whole[0], whole[1], histograms[HOF])


@kernel
def gradients(plane: Plane, gain: np.float32) -> tuple[Plane, Plane]:
    """Central differences along x and y, times `gain`. They are 0 on the edges."""
    height, width = plane.shape
    across, down = np.zeros_like(plane), np.zeros_like(plane)
    values, half = plane.ravel(), f32(0.5) * gain
    left, right, below = values[width - 1 :], values[width + 1 :], values[2 * width :]
    inner_across, inner_down = across.ravel()[width:], down.ravel()[width:]
    for i in range((height - 2) * width):
        inner_across[i], inner_down[i] = half * (right[i] - left[i]), half * (below[i] - values[i])
    for y in range(height):
        across[y, 0] = across[y, width - 1] = down[y, 0] = down[y, width - 1] = 0
    return across, down


@kernel
def vote(xs: Plane, ys: Plane, histograms: Plane) -> None:
    """Add each cell's mean vote. The planes are square, and at most SIDE wide.

    A vector is the sum of one along the nearest axis and one along the nearest diagonal, and
    their lengths are its two votes. That needs no angle, so it runs on the vector unit.
    """
    width = len(xs)
    cell, zero = width // N_CELLS, f32(0)
    sums = np.empty(N_BINS * SIDE, f32)
    for band in range(N_CELLS):
        sums[:] = 0
        for row in range(band * cell, (band + 1) * cell):
            row_x, row_y = xs[row], ys[row]
            for i in range(width):
                x, y = row_x[i], row_y[i]
                sums[i] += max(x - abs(y), zero)
                sums[i + SIDE] += max(min(x, y), zero)
                sums[i + 2 * SIDE] += max(y - abs(x), zero)
                sums[i + 3 * SIDE] += max(min(-x, y), zero)
                sums[i + 4 * SIDE] += max(-x - abs(y), zero)
                sums[i + 5 * SIDE] += max(min(-x, -y), zero)
                sums[i + 6 * SIDE] += max(-y - abs(x), zero)
                sums[i + 7 * SIDE] += max(min(x, -y), zero)
        for direction in range(N_BINS):
            scale = f32((2**0.5 if direction % 2 else 1.0) / (cell * cell))
            for column in range(N_CELLS):
                total, first = zero, np.uint64(direction * SIDE + column * cell)
                for i in range(cell):
                    total += sums[first + np.uint64(i)]
                histograms[band, column, direction] += scale * total
