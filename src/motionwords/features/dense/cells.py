"""Histograms of direction in a grid of cells over the square.

Bin k is centred on k x 45 degrees, turning from +x (right) towards +y (down).
"""

import numpy as np

from motionwords.compiling import kernel
from motionwords.features.dense.scaling import Plane

f32 = np.float32

SIDE = 96  # pixels across the square
POINTS = SIDE // 2  # flow vectors across the square
N_CELLS = 12  # cells across the square
N_BINS = 8
HOG, HOF, MBHX, MBHY = range(4)

_FULL_SPEED = f32(0.5)  # pixels a step; slower edges count for less, and still ones for nothing


@kernel
def add_step(
    histograms: Plane, field: Plane, trust: Plane, products: Plane, carried: Plane, pace: float
) -> None:
    """Add one step's `Flow` to `histograms`, of shape (4, cells, cells, bins).

    `carried` is the motion that the square itself took out of the `field`. `pace` brings both to
    pixels in a standard step. Edges vote with twice their angle, so that a dark actor on a light
    ground looks like a light one on a dark ground.
    """
    for axis in range(2):
        across, down = gradients(field[axis], f32(pace))
        vote(across, down, histograms[MBHX + axis])

    xs, ys, weights = across.ravel(), down.ravel(), trust.ravel()
    dx, dy, more_x, more_y = (
        field[0].ravel(),
        field[1].ravel(),
        carried[0].ravel(),
        carried[1].ravel(),
    )
    for i in range(len(xs)):
        xs[i] = (dx[i] + more_x[i]) * weights[i] * f32(pace)
        ys[i] = (dy[i] + more_y[i]) * weights[i] * f32(pace)
    vote(across, down, histograms[HOF])

    xx, xy, yy = products[0].ravel(), products[1].ravel(), products[2].ravel()
    for i in range(len(xs)):
        moving = min(np.sqrt(xs[i] * xs[i] + ys[i] * ys[i]) / _FULL_SPEED, f32(1))
        weight = moving / (np.sqrt(xx[i] + yy[i]) + f32(1))
        xs[i], ys[i] = weight * (xx[i] - yy[i]), weight * f32(2) * xy[i]
    vote(across, down, histograms[HOG])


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
    """Add each cell's mean vote. The planes are POINTS square.

    A vector is the sum of one along the nearest axis and one along the nearest diagonal, and
    their lengths are its two votes. That needs no angle, so it runs on the vector unit.
    """
    cell, zero = POINTS // N_CELLS, f32(0)
    sums = np.empty(N_BINS * POINTS, f32)
    for band in range(N_CELLS):
        sums[:] = 0
        for row in range(band * cell, (band + 1) * cell):
            row_x, row_y = xs[row], ys[row]
            for i in range(POINTS):
                x, y = row_x[i], row_y[i]
                sums[i] += max(x - abs(y), zero)
                sums[i + POINTS] += max(min(x, y), zero)
                sums[i + 2 * POINTS] += max(y - abs(x), zero)
                sums[i + 3 * POINTS] += max(min(-x, y), zero)
                sums[i + 4 * POINTS] += max(-x - abs(y), zero)
                sums[i + 5 * POINTS] += max(min(-x, -y), zero)
                sums[i + 6 * POINTS] += max(-y - abs(x), zero)
                sums[i + 7 * POINTS] += max(min(x, -y), zero)
        for direction in range(N_BINS):
            scale = f32((2**0.5 if direction % 2 else 1.0) / (cell * cell))
            for column in range(N_CELLS):
                total, first = zero, np.uint64(direction * POINTS + column * cell)
                for i in range(cell):
                    total += sums[first + np.uint64(i)]
                histograms[band, column, direction] += scale * total
