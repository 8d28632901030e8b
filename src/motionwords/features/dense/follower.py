"""Following one actor, or one motion region, from pairs to descriptors."""

import math
from collections import deque
from functools import reduce
from typing import NamedTuple

import numpy as np

from motionwords.features.dense import FOCUS_SECONDS, LOOK_BACK, Dense
from motionwords.features.dense.camera import affine_field
from motionwords.features.dense.cells import POINTS, SIDE, add_step
from motionwords.features.dense.close_up import CloseUp, Zoom
from motionwords.features.dense.flow import optical_flow
from motionwords.features.dense.pairs import FramePair, Pairing
from motionwords.features.dense.scaling import Plane, pyramid_of
from motionwords.features.dense.slices import Slices
from motionwords.features.dense.square import (
    DX,
    DY,
    N_MOMENTS,
    TIME,
    Moments,
    Square,
    focus_on_the_main_region,
    measure,
    place_square,
)
from motionwords.features.descriptors import Describer, Description
from motionwords.records import Box
from motionwords.video.frames import Frame


class _Waiting(NamedTuple):
    """A pair, and the actor's motion in it."""

    pair: FramePair
    close_up: CloseUp | None
    dx: float
    dy: float


class DenseDescriber(Describer):
    """Follows the motion of the whole view."""

    def __init__(self, settings: Dense, *, is_upper: bool = False) -> None:
        self._pairing = Pairing(steady=settings.steady)
        self._follower = Follower(settings, is_upper=is_upper)
        self._zoom = Zoom() if settings.zoom else None

    def push(self, frame: Frame) -> list[Description]:
        pair = self._pairing.push(frame)
        close_up = self._zoom.push(frame, pair) if self._zoom else None
        ready = self._follower.push(pair, close_up) if pair else self._follower.finish()
        self.complete_until = min(self._follower.complete_until, frame.time)
        return ready

    def finish(self) -> list[Description]:
        return self._follower.finish()


class Follower:
    """Takes pairs in order, and gives each slice's description once enough has followed it.

    It follows all of a pair's `activity`: to follow one actor of several, blank the rest. If it
    `is_upper`, it describes only the middle of its square's upper half.
    """

    def __init__(self, settings: Dense, *, is_upper: bool = False) -> None:
        self._settings, self._is_upper = settings, is_upper
        self._waiting: deque[_Waiting] = deque()
        self._history = np.empty((0, N_MOMENTS))
        self._recent: deque[FramePair] = deque()
        self._slices = Slices(settings)

    @property
    def complete_until(self) -> float:
        """Nothing that it holds back has an earlier time."""
        waiting = self._waiting[0].pair.time if self._waiting else math.inf
        return min(self._slices.complete_until, waiting)

    def push(self, pair: FramePair, close_up: CloseUp | None = None) -> list[Description]:
        """Take the next pair."""
        self._recent.append(pair)
        while pair.time - self._recent[0].time > FOCUS_SECONDS:
            self._recent.popleft()
        moments = close_up.moments if close_up else self._measure(pair)
        self._waiting.append(_Waiting(pair, close_up, moments[DX], moments[DY]))
        first = self._history[:, TIME].searchsorted(self._waiting[0].pair.time - LOOK_BACK)
        self._history = np.concatenate([self._history[first:], moments[None]])
        return self._vote_until(pair.time - self._settings.look_ahead + 1e-3)

    def finish(self) -> list[Description]:
        """Describe what is left, and be ready to start afresh."""
        ready = [*self._vote_until(math.inf), self._slices.finish()]
        self._recent.clear()
        self._history = self._history[:0]
        return ready

    def _measure(self, pair: FramePair) -> Moments:
        activity, (height, width) = pair.activity, pair.before.shape
        if self._settings.focus:
            lately = reduce(np.add, (earlier.activity for earlier in self._recent))
            activity = focus_on_the_main_region(activity, lately)
        return measure(pair.time, activity, pair.field, float(width), float(height))

    def _vote_until(self, time: float) -> list[Description]:
        ready: list[Description] = []
        while self._waiting:
            # A block is complete once the next pair is known to lie past it, before that one votes.
            ready += self._slices.open(self._waiting[0].pair.time)
            if self._waiting[0].pair.time >= time:
                break
            waiting, ahead = self._waiting.popleft(), self._settings.look_ahead
            now, (height, width) = waiting.pair.time, waiting.pair.before.shape
            current = self._slices.count(now)
            x, y, radius = place_square(self._history, now, LOOK_BACK, ahead, width, height)
            if radius:
                if not self._settings.follow:
                    x, y, radius = width / 2, height / 2, math.sqrt(width * height) / 2
                if self._is_upper:
                    y, radius = y - radius / 2, radius / 2
                current.square = x / width, y / height, radius / width, radius / height
                _add_votes(current.votes, Square(x, y, radius), *waiting)
        return ready


def _add_votes(
    votes: Plane, square: Square, pair: FramePair, close_up: CloseUp | None, dx: float, dy: float
) -> None:
    """Measure flow in a square that moves with the camera and by the actor's (dx, dy).

    The limbs then move little, however fast the body does, and flow is at its most exact.
    """
    x, y, radius = square
    (height, width), (rows, columns) = pair.before.shape, pair.activity.shape
    across, down = (x / width - 0.5) * columns, (y / height - 0.5) * rows
    (pan, zoom_x, turn_x), (tilt, turn_y, zoom_y) = pair.camera.tolist()
    to_x = x + dx + (pan + zoom_x * across + turn_x * down) * width / columns / 2
    to_y = y + dy + (tilt + turn_y * across + zoom_y * down) * height / rows / 2
    box = Box(x - radius, y - radius, x + radius, y + radius)
    moved = Box(to_x - radius, to_y - radius, to_x + radius, to_y + radius)
    if close_up:
        before, after = close_up.before.pyramid(box, SIDE), close_up.after.pyramid(moved, SIDE)
    else:
        before = pyramid_of(pair.before, box, SIDE, SIDE)
        after = pyramid_of(pair.after, moved, SIDE, SIDE)
    flow = optical_flow(before, after)
    scale = SIDE / (2 * radius)
    shift = np.array([(dx * scale, -zoom_x, -turn_x), (dy * scale, -turn_y, -zoom_y)], np.float32)
    carried = affine_field(shift, POINTS, POINTS)
    add_step(votes, *flow, carried, pair.pace)
