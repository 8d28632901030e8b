"""What every method makes of frames: local descriptors, each with its place and time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from motionwords.video.frames import Frame, Sampling

TIME, X, Y, RADIUS = range(4)


@dataclass(frozen=True)
class Descriptors:
    """Descriptors of one kind, a row each, in order of time.

    `values` has shape (n, width) and any numeric type. `places` has shape (n, 4): TIME in seconds
    on the video's clock, the centre's X and Y in fractions of the frame's width and height, and
    the RADIUS described, as a fraction of its height.
    """

    values: NDArray[Any]
    places: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Self:
        return type(self)(self.values[rows], self.places[rows])

    def between(self, start: float, end: float) -> Self:
        """The rows with start <= time < end."""
        first, last = np.searchsorted(self.places[:, TIME], (start, end))
        return self[first:last]


Description = Mapping[str, Descriptors]
"""Descriptors by channel. Every description from one extractor has the same channels."""


def join(parts: Sequence[Description]) -> Description:
    """One description from those of successive stretches; there must be at least one."""
    return {
        channel: Descriptors(
            np.concatenate([part[channel].values for part in parts]),
            np.concatenate([part[channel].places for part in parts]),
        )
        for channel in parts[0]
    }


class Extractor(Protocol):
    """A way to describe frames: a frozen dataclass whose fields are JSON values.

    Its `repr` is its key in the cache, so it has a `revision` field, raised whenever the same
    settings come to give other descriptors.
    """

    @property
    def sampling(self) -> Sampling:
        """The frames that it wants."""

    @property
    def reach(self) -> float:
        """No descriptor depends on a frame more than this many seconds from its own time."""

    def describe(self, frames: Iterable[Frame]) -> Iterator[Description]:
        """Describe frames as they come, in bounded memory.

        Yields every fraction of a second, in order of time, and at least once. Channels may be
        empty.
        """
