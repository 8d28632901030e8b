"""The region of interest, and the histogram of the directions in which it moves (HOIRM)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from motionwords.records import Box

DIRECTIONS = 9


class Region(NamedTuple):
    """A circle, in pixels."""

    x: float
    y: float
    radius: float

    @property
    def square(self) -> Box:
        """The square around the circle."""
        x, y, radius = self
        return Box(x - radius, y - radius, x + radius, y + radius)


def region_of_interest(points: ArrayLike) -> Region:
    """The circle around the centroid of `points`, (n, 2) as x, y, through the farthest one."""
    positions = np.asarray(points, np.float64)
    x, y = positions.mean(axis=0).tolist()
    return Region(x, y, float(np.hypot(*(positions - (x, y)).T).max()))


def step_vote(before: Region | None, after: Region | None) -> NDArray[np.float32]:
    """One frame's part of HOIRM: 1 in the bin of arctan(Δy/Δx) of the centroid's step.

    Bins are 20° wide and cover 0–180°, from +x towards +y. A frame without a step gives zeros.
    """
    vote = np.zeros(DIRECTIONS, np.float32)
    if before and after and before[:2] != after[:2]:
        degrees = math.degrees(math.atan2(after.y - before.y, after.x - before.x))
        vote[int(degrees // 20) % DIRECTIONS] = 1
    return vote
