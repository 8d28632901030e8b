"""What a run of glimpses shows: what moves, what has changed of late, and what is not the room."""

from collections import deque
from typing import NamedTuple

import numpy as np

from motionwords.features.glimpses import COLUMNS, ROWS
from motionwords.words.arrays import Floats

CHANGE_TICKS = (4, 10, 24)

# Differences between glimpses count from nothing at the first value to fully at the second.
_MOTION, _CHANGE, _FOREGROUND = (0.1, 0.5), (0.2, 0.8), (0.4, 1.0)
_LOW, _HIGH = np.array([_FOREGROUND, _MOTION, _CHANGE, _CHANGE, _CHANGE], np.float32).T[..., None]

# How far the room may move towards a glimpse in a tick, and the share of that in stillness.
_ROOM_STEP, _FIRST_STEP, _STILL_SHARE = 0.01, 2.0, 0.02
_HALF_MOTION = 10.0  # pixels of motion at which the room's clock runs at half speed
_CELL = 4

_Y, _X = (
    ((index + 0.5) / size - 0.5).ravel()
    for index, size in zip(np.indices((ROWS, COLUMNS)), (ROWS, COLUMNS), strict=True)
)
_POWERS = np.column_stack(
    [np.ones_like(_X), _X, _Y, np.maximum(abs(_X), abs(_Y)), _X * _X, _Y * _Y, _X * _Y]
).astype(np.float32)


class Sight(NamedTuple):
    """One tick's measures. `stir` is the moving area, in a glimpse's pixels.

    `motion`, `foreground` and `changes` (a row for each of CHANGE_TICKS) are `shapes`. The rest
    are coarse maps.
    """

    stir: float
    motion: Floats
    foreground: Floats
    changes: Floats
    motion_map: Floats
    foreground_map: Floats
    picture: Floats


class Scene:
    """Takes a glimpse a tick. NaN hides a pixel, as where another actor is.

    The room is a running median whose clock nearly stops while nothing moves, so that someone
    who lies still for minutes does not become a part of it.
    """

    def __init__(self) -> None:
        self._recent: deque[Floats] = deque(maxlen=max(CHANGE_TICKS) + 1)
        self._room = np.full(ROWS * COLUMNS, np.nan, np.float32)
        self._age = 0

    def look(self, glimpse: Floats) -> Sight:
        """Measure the next tick."""
        now = glimpse.astype(np.float32)
        self._recent.appendleft(now)
        earlier = [self._recent[min(ago, len(self._recent) - 1)] for ago in (1, *CHANGE_TICKS)]
        self._room = np.where(np.isnan(self._room), now, self._room)
        differences = now - np.stack([self._room, *earlier])
        differences[np.isnan(differences)] = 0
        maps = np.clip((abs(differences) - _LOW) / (_HIGH - _LOW), 0, 1)

        stir = float(maps[1].sum())
        self._age += 1
        step = _ROOM_STEP * max(stir / (stir + _HALF_MOTION), _STILL_SHARE)
        step += _FIRST_STEP / self._age**2  # a camera settles in its first moments
        self._room += differences[0].clip(-step, step)

        foreground, motion, *changes = shapes(maps)
        coarse = _coarse(np.stack([maps[1], maps[0], np.where(np.isnan(now), 0, now)]))
        motion_map, foreground_map = np.sqrt(coarse[:2])
        return Sight(
            stir, motion, foreground, np.array(changes), motion_map, foreground_map, coarse[2]
        )


def shapes(maps: Floats) -> Floats:
    """A row for each map: its area (as a logarithm and a root), its centre, how near the edge it
    lies, its spread along its longest and shortest axes, and how much wider it is than tall.
    """
    sums = maps @ _POWERS
    area = sums[:, 0] + 1
    x, y, edge, xx, yy, xy = sums[:, 1:].T / area
    xx, yy, xy = np.maximum(xx - x * x, 0), np.maximum(yy - y * y, 0), xy - x * y
    mean, reach = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    longest, shortest = np.sqrt(mean + reach), np.sqrt(np.maximum(mean - reach, 0))
    wide = np.sqrt(xx) - np.sqrt(yy)
    return np.array([np.log(area), np.sqrt(area), x, y, edge, longest, shortest, wide]).T


def _coarse(maps: Floats) -> Floats:
    cells = maps.reshape(len(maps), ROWS // _CELL, _CELL, COLUMNS // _CELL, _CELL)
    return cells.mean(axis=(2, 4)).reshape(len(maps), -1)
