"""Tiny pictures of the view, beside any other descriptors. They show what does not move."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from motionwords.features.descriptors import Description, Descriptors, Extractor
from motionwords.records import Box
from motionwords.video.frames import Frame, Sampling

GLIMPSE = "glimpse"
GLIMPSE_SECONDS = 0.2
ROWS, COLUMNS = 24, 32

_DARK, _FLAT = 2.0, 0.5  # keep noise small in a black picture, and in one of a single grey
_LEAST_CHANGE, _SURE_CHANGE, _NOISE_FACTOR = 0.08, 0.3, 8


@dataclass(frozen=True)
class WithGlimpses:
    """The `inner` extractor's channels, and one more with a glimpse every GLIMPSE_SECONDS."""

    inner: Extractor
    revision: int = 1

    @property
    def sampling(self) -> Sampling:
        return self.inner.sampling

    @property
    def reach(self) -> float:
        return self.inner.reach

    def describe(self, frames: Iterable[Frame]) -> Iterator[Description]:
        """The inner descriptions, each with the glimpses of the frames read since the last."""
        values, places = [], []

        def glimpsing() -> Iterator[Frame]:
            latest = -1
            for frame in frames:
                if (number := math.floor(frame.time / GLIMPSE_SECONDS + 1e-3)) != latest:
                    latest = number
                    values.append(glimpse_of(frame))
                    # The middle of its interval, which float32 cannot round into another.
                    places.append(((number + 0.5) * GLIMPSE_SECONDS, 0.5, 0.5, 0.5))
                yield frame

        for description in self.inner.describe(glimpsing()):
            glimpses = Descriptors(
                np.array(values, np.float16).reshape(-1, ROWS * COLUMNS),
                np.array(places, np.float32).reshape(-1, 4),
            )
            values.clear()
            places.clear()
            yield {**description, GLIMPSE: glimpses}


def differ(one: NDArray[Any], other: NDArray[Any]) -> bool:
    """Whether some part of two glimpses differs by more than noise. NaN is left out."""
    change = np.abs(np.subtract(one, other, dtype=np.float32))
    change = np.sort(change[~np.isnan(change)])
    if not len(change):
        return False
    noise = _NOISE_FACTOR * change[len(change) // 2]
    return bool(change[-1] > min(max(noise, _LEAST_CHANGE), _SURE_CHANGE))


def glimpse_of(frame: Frame) -> NDArray[np.float32]:
    """ROWS x COLUMNS values with mean 0 and deviation 1, so that brightness hardly matters."""
    from motionwords.features.dense.scaling import pyramid_of

    height, width = frame.grey.shape
    *_, small = pyramid_of(frame.grey, Box(0, 0, width, height), 4 * COLUMNS, 4 * ROWS)
    roots = np.sqrt(small + _DARK)
    return (roots - roots.mean()) / (roots.std() + _FLAT)
