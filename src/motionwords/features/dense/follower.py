"""Following one actor, or one knot of motion, from steps to descriptors."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from motionwords.features.dense import (
    CHANNELS,
    LOOK_AHEAD,
    LOOK_BACK,
    N_PLACE_COLUMNS,
    SLICE_SECONDS,
    SLICES_A_BLOCK,
    Dense,
)
from motionwords.features.dense.blocks import BLOCK, describe_blocks, merge_cells
from motionwords.features.dense.camera import affine_field
from motionwords.features.dense.cells import N_BINS, N_CELLS, SIDE, add_step
from motionwords.features.dense.flow import optical_flow
from motionwords.features.dense.scaling import Plane, pyramid_of
from motionwords.features.dense.square import DX, DY, TIME, Square, measure, place_square
from motionwords.features.dense.steps import STEP_SECONDS, Step
from motionwords.features.descriptors import Description, Descriptors
from motionwords.records import Box

_WIDTH = SLICES_A_BLOCK * BLOCK * BLOCK * N_BINS + N_PLACE_COLUMNS
_NOTHING = dict.fromkeys(
    CHANNELS, Descriptors(np.empty((0, _WIDTH), np.uint8), np.empty((0, 4), np.float32))
)


@dataclass
class _Slice:
    """The votes of the steps in one slice of time. `place` is its square, as in `Descriptors`."""

    number: int
    place: tuple[float, float, float, float] = (0, 0, 0, 0)
    aspect: float = 1.0
    n_steps: int = 0
    votes: Plane = field(
        default_factory=lambda: np.zeros((len(CHANNELS), N_CELLS, N_CELLS, N_BINS), np.float32)
    )


class Follower:
    """Takes steps in order, and gives each slice's description once enough has followed it.

    It follows all of a step's `activity`: to follow one actor of several, blank the rest.
    """

    def __init__(self, settings: Dense) -> None:
        self._settings = settings
        self._waiting: deque[tuple[Step, float, float]] = deque()
        self._history = np.empty((0, 8))
        self._slices: deque[_Slice] = deque(maxlen=SLICES_A_BLOCK)

    def push(self, step: Step) -> list[Description]:
        """Take the next step."""
        ready = self.finish() if step.fresh else []
        height, width = step.before.shape
        moments = measure(step.time, step.activity, step.field, width, height)
        oldest = (self._waiting[0][0] if self._waiting else step).time - LOOK_BACK
        first = self._history[:, TIME].searchsorted(oldest)
        self._history = np.concatenate([self._history[first:], moments[None]])
        self._waiting.append((step, moments[DX], moments[DY]))
        while self._waiting and step.time - self._waiting[0][0].time > LOOK_AHEAD - 1e-3:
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
        self._history = self._history[:0]
        return ready

    def _vote(self, step: Step, dx: float, dy: float) -> Iterator[Description]:
        number = math.floor((step.time + 1e-3) / SLICE_SECONDS)
        if not self._slices or self._slices[-1].number != number:
            if len(self._slices) == SLICES_A_BLOCK:
                yield self._describe()
            self._slices.append(_Slice(number))
        current = self._slices[-1]
        current.n_steps += 1
        height, width = step.before.shape
        square = Square(
            *place_square(self._history, step.time, LOOK_BACK, LOOK_AHEAD, width, height)
        )
        if not square.radius:
            current.place = (step.time, *current.place[1:])
            return
        if not self._settings.follow:
            square = Square(width / 2, height / 2, math.sqrt(width * height) / 2)
        current.place = step.time, square.x / width, square.y / height, square.radius / height
        current.aspect = width / height
        _add_votes(current.votes, step, square, dx, dy)

    def _describe(self) -> Description:
        slices = list(self._slices)
        seen = [own for own in slices if own.place[3]]
        if not seen:
            return _NOTHING
        time = slices[len(slices) // 2].place[0]
        _, x, y, radius = seen[len(seen) // 2].place
        slices += slices[-1:] * (SLICES_A_BLOCK - len(slices))  # a very short clip
        fine = np.stack([own.votes / own.n_steps for own in slices])
        values, places = [], []
        for votes in (fine, merge_cells(fine)):
            described, centres = describe_blocks(votes, self._settings.keep_direction)
            place = np.empty((len(centres), 4), np.float32)
            place[:] = time, x, y, radius * BLOCK / votes.shape[2]
            place[:, 1:3] += centres * (2 * radius / seen[0].aspect, 2 * radius)
            values.append(described)
            places.append(place)
        all_places = np.concatenate(places)
        by_channel = zip(CHANNELS, np.concatenate(values, axis=1), strict=True)
        return {name: Descriptors(own, all_places) for name, own in by_channel}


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
    flow, trust = optical_flow(before, pyramid_of(step.after, moved, SIDE, SIDE))
    scale = SIDE / (2 * radius)
    own = np.array([(dx * scale, -zoom_x, -turn_x), (dy * scale, -turn_y, -zoom_y)], np.float32)
    carried = affine_field(own, SIDE // 2, SIDE // 2)
    add_step(votes, before[0], flow, trust, carried, STEP_SECONDS / step.seconds)
