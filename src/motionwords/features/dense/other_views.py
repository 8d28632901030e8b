"""The blocks of a wider and of a closer view than the square."""

from typing import cast

import cv2
import numpy as np

from motionwords.features.dense import CHANNELS, UPPER, VIEW, Dense
from motionwords.features.dense.cells import POINTS, add_step
from motionwords.features.dense.follower import DenseDescriber
from motionwords.features.dense.pairs import Pairing
from motionwords.features.dense.scaling import Plane
from motionwords.features.dense.slices import Slices
from motionwords.features.descriptors import Describer, Description
from motionwords.video.frames import Frame

_WHOLE = (0.5, 0.5, 0.5, 0.5)
_NOT_CARRIED = np.zeros((2, POINTS, POINTS), np.float32)


class ViewMotionDescriber(Describer):
    """Stretches the flow of the whole view to a square. Finding the camera's motion has left it."""

    def __init__(self) -> None:
        self._pairing, self._slices = Pairing(), Slices(Dense(interleave=True))

    def push(self, frame: Frame) -> list[Description]:
        if pair := self._pairing.push(frame):
            complete, current = self._slices.open(pair.time), self._slices.count(pair.time)
            current.square = _WHOLE
            planes = _squared(*pair.field, pair.trust, *pair.products[:3])
            add_step(current.votes, planes[:2], planes[2], planes[3:], _NOT_CARRIED, pair.pace)
            ready = _named(VIEW, complete)
        else:
            ready = self.finish()
        self.complete_until = min(self._slices.complete_until, frame.time)
        return ready

    def finish(self) -> list[Description]:
        return _named(VIEW, [self._slices.finish()])


class UpperMotionDescriber(Describer):
    """Follows the motion as `settings` say, and describes the upper half of the square."""

    def __init__(self, settings: Dense) -> None:
        self._describer = DenseDescriber(settings, is_upper=True)

    def push(self, frame: Frame) -> list[Description]:
        ready = self._describer.push(frame)
        self.complete_until = self._describer.complete_until
        return _named(UPPER, ready)

    def finish(self) -> list[Description]:
        return _named(UPPER, self._describer.finish())


def _squared(*planes: Plane) -> Plane:
    return cast(Plane, np.array([cv2.resize(plane, (POINTS, POINTS)) for plane in planes]))


def _named(prefix: str, descriptions: list[Description]) -> list[Description]:
    return [{f"{prefix} {name}": each[name] for name in CHANNELS} for each in descriptions]
