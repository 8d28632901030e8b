"""The square that follows what moves, and so evens out where the actor is and how large."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from motionwords.compiling import kernel
from motionwords.features.dense.scaling import Plane

TIME, MASS, X, Y, X_VARIANCE, Y_VARIANCE, DX, DY = range(8)

DEVIATIONS = 2.0  # of the motion's spread, from the centre to a side
_LEAST_SIDE = 0.25  # of the side of a square as large as the frame
_QUICK_SECONDS = 0.3  # people cross a frame quickly, but keep their height and size
_LEAST_MASS = 0.01  # in grid points, on average; less than this is an empty scene
_OVERHANG = 0.3  # of half a side


class Square(NamedTuple):
    """A centre and half a side, in pixels. A `radius` of 0 says that nothing moves."""

    x: float
    y: float
    radius: float


@kernel
def measure(
    time: float, activity: Plane, field: Plane, width: int, height: int
) -> NDArray[np.float64]:
    """The moments of a step's activity, in the frame's pixels, as the columns above name them."""
    rows, columns = activity.shape
    sums = np.zeros(8)
    for row in range(rows):
        mass = by_x = by_xx = dx = dy = np.float32(0)
        for column in range(columns):
            weight, x = activity[row, column], np.float32(column) + np.float32(0.5)
            mass, by_x, by_xx = mass + weight, by_x + weight * x, by_xx + weight * x * x
            dx, dy = dx + weight * field[0, row, column], dy + weight * field[1, row, column]
        y = row + 0.5
        for place, value in enumerate(
            (0.0, mass * 1.0, by_x * 1.0, mass * y, by_xx * 1.0, mass * y * y, dx * 1.0, dy * 1.0)
        ):
            sums[place] += value
    mass = sums[MASS]
    moments = sums / max(mass, 1e-9)
    moments[TIME], moments[MASS] = time, mass
    for axis, spacing in enumerate((width / columns, height / rows)):
        spread = moments[X_VARIANCE + axis] - moments[X + axis] ** 2
        moments[X_VARIANCE + axis] = max(spread, 0.0) * spacing**2
        moments[X + axis] *= spacing
        moments[DX + axis] *= spacing / 2 * min(mass / 2, 1.0)  # a faint trace has no speed
    return moments


@kernel
def place_square(
    history: NDArray[np.float64], time: float, back: float, ahead: float, width: int, height: int
) -> tuple[float, float, float]:
    """The `Square` at `time`, from the moments of the steps around it, the nearer counting more."""
    slow, quick = np.empty(len(history)), np.empty(len(history))
    for i, moments in enumerate(history):
        offset = moments[TIME] - time
        slow[i] = moments[MASS] * max(0.0, 1 - max(-offset / back, offset / (2 * ahead)))
        quick[i] = moments[MASS] * max(0.0, 1 - abs(offset) / _QUICK_SECONDS) + 0.02 * slow[i]
    if slow.sum() < _LEAST_MASS * len(history):
        return width / 2, height / 2, 0.0
    x = (quick * history[:, X]).sum() / quick.sum()
    y = (slow * history[:, Y]).sum() / slow.sum()
    across = (slow * history[:, X_VARIANCE]).sum()
    down = (slow * (history[:, Y_VARIANCE] + (history[:, Y] - y) ** 2)).sum()
    largest = np.sqrt(width * height) / 2
    radius = DEVIATIONS * np.sqrt(max(across, down) / slow.sum())
    radius = min(max(radius, _LEAST_SIDE * largest), largest)
    return _keep_inside(x, radius, width), _keep_inside(y, radius, height), radius


@kernel
def _keep_inside(centre: float, radius: float, size: int) -> float:
    margin = min((1 - _OVERHANG) * radius, size / 2)
    return min(max(centre, margin), size - margin)
