"""Following one actor, or one knot of motion, from steps to descriptors."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from motionwords.features.dense import (
    CHANNELS,
    FOCUS_SECONDS,
    LOOK_BACK,
    N_PLACE_COLUMNS,
    SLICE_SECONDS,
    SLICES_A_BLOCK,
    Dense,
)
from motionwords.features.dense.blocks import BLOCK, describe_blocks, merge_cells
from motionwords.features.dense.camera import affine_field
from motionwords.features.dense.cells import N_BINS, N_CELLS, POINTS, SIDE, add_step
from motionwords.features.dense.flow import optical_flow
from motionwords.features.dense.scaling import Plane, pyramid_of
from motionwords.features.dense.square import (
    DX,
    DY,
    N_MOMENTS,
    TIME,
    Square,
    focus_on_the_main_knot,
    measure,
    place_square,
)
from motionwords.features.dense.steps import STEP_SECONDS, Step
from motionwords.features.descriptors import Description, Descriptors
from motionwords.records import Box

_WIDTH = SLICES_A_BLOCK * BLOCK * BLOCK * N_BINS + N_PLACE_COLUMNS
_VOTES_SHAPE = len(CHANNELS), N_CELLS, N_CELLS, N_BINS
_NOTHING = dict.fromkeys(
    CHANNELS, Descriptors(np.empty((0, _WIDTH), np.uint8), np.empty((0, 4), np.float32))
)


@dataclass
class _Slice:
    """The summed votes of the steps in one slice of time, up to `time`.

    `square` is the last one's centre, half width and half height, in fractions of the frame.
    """

    number: int
    time: float = 0.0
    square: tuple[float, float, float, float] | None = None
    n_steps: int = 0
    votes: Plane = field(default_factory=lambda: np.zeros(_VOTES_SHAPE, np.float32))


class Follower:
    """Takes steps in order, and gives each slice's description once enough has followed it.

    It follows all of a step's `activity`: to follow one actor of several, blank the rest.
    """

    def __init__(self, settings: Dense) -> None:
        self._settings = settings
        self._waiting: deque[tuple[Step, float, float]] = deque()
        self._history = np.empty((0, N_MOMENTS))
        self._recent: deque[Step] = deque()
        self._slices: deque[_Slice] = deque(maxlen=SLICES_A_BLOCK)

    def push(self, step: Step) -> list[Description]:
        """Take the next step."""
        ready = self.finish() if step.fresh else []
        height, width = step.before.shape
        self._recent.append(step)
        while step.time - self._recent[0].time > FOCUS_SECONDS:
            self._recent.popleft()
        lately = reduce(np.add, (own.activity for own in self._recent))
        activity = step.activity
        if self._settings.focus:
            activity = focus_on_the_main_knot(activity, lately)
        moments = measure(step.time, activity, step.field, width, height)
        oldest = (self._waiting[0][0] if self._waiting else step).time - LOOK_BACK
        first = self._history[:, TIME].searchsorted(oldest)
        self._history = np.concatenate([self._history[first:], moments[None]])
        self._waiting.append((step, moments[DX], moments[DY]))
        while (
            self._waiting
            and step.time - self._waiting[0][0].time > self._settings.look_ahead - 1e-3
        ):
            ready += self._vote(*self._waiting.popleft())
        return ready

    def finish(self) -> list[Description]:
        """Describe what is left, and be ready to start afresh."""
        ready: list[Description] = [_NOTHING]
        while self._waiting:
            ready += self._vote(*self._waiting.popleft())
        if self._slices:
            ready.append(self._describe())
        self._slices.clear()
        self._recent.clear()
        self._history = self._history[:0]
        return ready

    def _vote(self, step: Step, dx: float, dy: float) -> Iterator[Description]:
        number = math.floor((step.time + 1e-3) / SLICE_SECONDS)
        if not self._slices or self._slices[-1].number != number:
            if len(self._slices) == SLICES_A_BLOCK:
                yield self._describe()
            self._slices.append(_Slice(number))
        current = self._slices[-1]
        current.time, current.n_steps = step.time, current.n_steps + 1
        height, width = step.before.shape
        ahead = self._settings.look_ahead
        x, y, radius = place_square(self._history, step.time, LOOK_BACK, ahead, width, height)
        if radius:
            if not self._settings.follow:
                x, y, radius = width / 2, height / 2, math.sqrt(width * height) / 2
            current.square = x / width, y / height, radius / width, radius / height
            _add_votes(current.votes, step, Square(x, y, radius), dx, dy)

    def _describe(self) -> Description:
        slices = list(self._slices)
        squares = [own.square for own in slices if own.square]
        if not squares:
            return _NOTHING
        where = slices[len(slices) // 2].time, *squares[len(squares) // 2]
        slices += slices[-1:] * (SLICES_A_BLOCK - len(slices))  # a very short clip
        fine = np.empty((SLICES_A_BLOCK, *_VOTES_SHAPE), np.float32)
        for own, mean in zip(slices, fine, strict=True):
            np.multiply(own.votes, 1 / own.n_steps, out=mean)
        small = describe_blocks(fine, where, self._settings.keep_direction)
        large = describe_blocks(merge_cells(fine), where, self._settings.keep_direction)
        values = np.concatenate([small[0], large[0]], axis=1)
        places = np.concatenate([small[1], large[1]])
        return {name: Descriptors(own, places) for name, own in zip(CHANNELS, values, strict=True)}


def _add_votes(votes: Plane, step: Step, square: Square, dx: float, dy: float) -> None:
    """Measure flow in a square that moves with the camera and by the actor's (dx, dy).

    The limbs then move little, however fast the body does, and flow is at its most exact.
    """
    x, y, radius = square
    (height, width), (rows, columns) = step.before.shape, step.activity.shape
    across, down = (x / width - 0.5) * columns, (y / height - 0.5) * rows
    (pan, zoom_x, turn_x), (tilt, turn_y, zoom_y) = step.camera.tolist()
    to_x = x + dx + (pan + zoom_x * across + turn_x * down) * width / columns / 2
    to_y = y + dy + (tilt + turn_y * across + zoom_y * down) * height / rows / 2
    before = pyramid_of(
        step.before, Box(x - radius, y - radius, x + radius, y + radius), SIDE, SIDE
    )
    moved = Box(to_x - radius, to_y - radius, to_x + radius, to_y + radius)
    flow = optical_flow(before, pyramid_of(step.after, moved, SIDE, SIDE))
    scale = SIDE / (2 * radius)
    own = np.array([(dx * scale, -zoom_x, -turn_x), (dy * scale, -turn_y, -zoom_y)], np.float32)
    carried = affine_field(own, POINTS, POINTS)
    add_step(votes, *flow, carried, STEP_SECONDS / step.seconds)
