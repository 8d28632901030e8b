"""Where anything moves, beside descriptors that cannot tell motion from stillness or noise."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from motionwords.features.descriptors import TIME, Description, Descriptors, Extractor, X, Y, join
from motionwords.video.frames import Frame, Sampling

STIRRING = "stirring"

_LEAST_ACTIVITY = 0.1
_MOST_POINTS = 16
_NOWHERE = Descriptors(np.empty((0, 1), np.uint8), np.empty((0, 4), np.float32))


@dataclass(frozen=True)
class WithStirring:
    """The `inner` extractor's channels, and one of moving points, which have only their places."""

    inner: Extractor
    revision: int = 1

    @property
    def sampling(self) -> Sampling:
        return self.inner.sampling

    @property
    def reach(self) -> float:
        return self.inner.reach

    def describe(self, frames: Iterable[Frame]) -> Iterator[Description]:
        """The inner descriptions, each with the points of the frames read since the last."""
        found = [{STIRRING: _NOWHERE}]

        def noting() -> Iterator[Frame]:
            previous = None
            for frame in frames:
                found.append({STIRRING: _moving_points(previous or frame, frame)})
                previous = frame
                yield frame

        for description in self.inner.describe(noting()):
            yield {**description, **join(found)}
            del found[1:]


def _moving_points(before: Frame, after: Frame) -> Descriptors:
    from motionwords.features.dense.steps import steps_between

    for step in steps_between([before, after]):
        points = np.argwhere(step.activity > _LEAST_ACTIVITY)
        points = points[:: len(points) // _MOST_POINTS + 1]
        places = np.zeros((len(points), 4), np.float32)
        places[:, TIME], places[:, [Y, X]] = step.time, (points + 0.5) / step.activity.shape
        return Descriptors(np.ones((len(points), 1), np.uint8), places)
    return _NOWHERE
