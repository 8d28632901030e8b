"""What the extractors that find points frame by frame have in common."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from motionwords.features.descriptors import RADIUS, TIME, Descriptors, X, Y
from motionwords.video.frames import Frame, Image, Sampling

# Weizmann's size and rate, and a little over KTH's size: the papers' pixels keep their meaning.
PAPER_SAMPLING = Sampling(rate=25, pixels=180 * 144)
LONGEST_STEP = 1.0  # seconds; frames further apart show no motion, only difference


def with_previous(frames: Iterable[Frame]) -> Iterator[tuple[Frame, Image, float]]:
    """Each frame, the picture before it, and the seconds between them.

    A frame that has nothing to be compared with is paired with itself, so that nothing moves.
    """
    previous = None
    for frame in frames:
        if previous is None or frame.after_break or frame.time - previous.time > LONGEST_STEP:
            previous = frame
        yield frame, previous.grey, frame.time - previous.time
        previous = frame


def placed(
    values: NDArray[Any], time: float, shape: tuple[int, ...], xy: ArrayLike, radius: ArrayLike
) -> Descriptors:
    """Descriptors from one frame of (height, width) `shape`; `xy` and `radius` are in pixels."""
    height, width = shape
    places = np.empty((len(values), 4), np.float32)
    places[:, TIME] = time
    places[:, [X, Y]] = np.add(xy, 0.5) / (width, height)
    places[:, RADIUS] = np.divide(radius, height)
    return Descriptors(values, places)


def no_descriptors(width: int, dtype: type[np.generic]) -> Descriptors:
    """An empty channel."""
    return Descriptors(np.empty((0, width), dtype), np.empty((0, 4), np.float32))
