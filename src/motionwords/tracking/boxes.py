"""The geometry of boxes, as arrays of left, top, right and bottom."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from motionwords.records import Box

Corners = NDArray[np.float64]

_MARGIN = 0.2  # of a box's size; a limb may reach past it


class Motion(Protocol):
    """How surely each point of a grid over the frame moves, from `time` for some `seconds`."""

    @property
    def time(self) -> float: ...
    @property
    def seconds(self) -> float: ...
    @property
    def activity(self) -> NDArray[np.float32]: ...


def size(box: Corners) -> float:
    """The longer side."""
    return float(max(box[2] - box[0], box[3] - box[1]))


def centre(box: Corners) -> NDArray[np.float64]:
    """The x and y of the middle."""
    return (box[:2] + box[2:]) / 2


def gap(one: Corners, other: Corners) -> float:
    """How far apart two boxes are along the axis that parts them most; below 0 if they overlap."""
    return float(max(one[0] - other[2], one[1] - other[3], other[0] - one[2], other[1] - one[3]))


def around(boxes: Iterable[Corners]) -> Corners:
    """The least box that holds them all."""
    left, top, right, bottom = zip(*(box.tolist() for box in boxes), strict=True)
    return np.array([min(left), min(top), max(right), max(bottom)], np.float64)


def owners(boxes: Sequence[Corners], x: NDArray[Any], y: NDArray[Any]) -> NDArray[np.intp]:
    """For each point, the number of the box that it is deepest in or nearest to, or -1 if far."""
    beyond = np.array(
        [
            np.maximum(np.maximum(box[0] - x, x - box[2]), np.maximum(box[1] - y, y - box[3]))
            / max(size(box), 1e-6)
            for box in boxes
        ]
    )
    return np.where(beyond.min(axis=0) <= _MARGIN, beyond.argmin(axis=0), -1)


def origin_and_extent(picture: Box) -> tuple[Corners, Corners]:
    """A box in fractions of `picture` is `origin + box * extent` in those of the whole frame."""
    left, top, right, bottom = picture
    return np.tile((left, top), 2), np.tile((right - left, bottom - top), 2)
