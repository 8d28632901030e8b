"""What a model of spans knows of a tick: the scene and the words, there and at ticks around it."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from motionwords.timeline.scene import CHANGE_TICKS, Scene, Sight
from motionwords.timeline.summaries import Summary
from motionwords.timeline.windows import LONGEST_HOLD
from motionwords.words.arrays import Floats

REACH = max(CHANGE_TICKS)  # in ticks: the furthest that a context looks
SCENE_WEIGHTS = (0.38, 0.38, 0.35, 0.25, 0.25, 0.1)  # of the parts that `_next` puts together

_WIDE = (-16, -10, -6, -2, 0, 2, 6, 10, 16)
_NEAR = {-6: 0.7, 0: 1.5, 6: 0.7}  # and the weight of the words there
_STILL_STIR = 0.05
_CUT, _CALM = 0.5, 0.1  # mean squared differences between glimpses


class Context(NamedTuple):
    """`scene` has a part for each of `SCENE_WEIGHTS`.

    `stir` is the area that changes around the tick. Something truly `moves`, or it is only light.
    """

    tick: int
    scene: tuple[Floats, ...]
    words: Floats
    stir: float
    moves: bool

    @property
    def is_still(self) -> bool:
        """Whether next to nothing changes."""
        return self.stir < _STILL_STIR


def as_rows(contexts: Sequence[Context]) -> tuple[Floats, Floats]:
    """The contexts' scenes and their words, a row each."""
    scenes = np.array([np.concatenate(context.scene) for context in contexts], np.float32)
    return scenes, np.array([context.words for context in contexts], np.float32)


class Contexts:
    """Takes a summary a tick, and gives each tick's context once `ahead` more have come.

    No context reaches across a cut or a gap, and their own ticks get none.
    """

    _blind: list[Summary]  # the latest ticks without a glimpse
    _last: Floats | None
    _waiting: int
    _was_calm: bool

    def __init__(self, ahead: int) -> None:
        self._ahead = ahead
        self._begin()

    def push(self, summary: Summary) -> Iterator[Context]:
        """Take the next tick."""
        if summary.glimpse is None:
            self._blind.append(summary)
            if len(self._blind) > LONGEST_HOLD:
                yield from self.finish()
        elif self._is_cut(summary.glimpse):
            yield from self.finish()
        else:
            if self._last is not None:  # a slow camera's frame stands for the ticks until its next
                for blind in self._blind:
                    yield from self._see(blind, self._last)
            self._blind, self._last = [], summary.glimpse
            yield from self._see(summary, summary.glimpse)

    def finish(self) -> Iterator[Context]:
        """Give the rest, and be ready to start afresh."""
        while self._waiting:
            yield self._next()
        self._begin()

    def _begin(self) -> None:
        self._scene = Scene()
        self._seen: deque[tuple[Summary, Sight]] = deque(maxlen=REACH + 1 + self._ahead)
        self._waiting = 0
        self._blind = []
        self._last = None
        self._was_calm = False

    def _is_cut(self, glimpse: Floats) -> bool:
        """Whether the whole picture changes at once, after a calm tick."""
        if self._last is None:
            return False
        change = np.nansum(np.square(glimpse - self._last), dtype=np.float32) / len(glimpse)
        was_calm, self._was_calm = self._was_calm, bool(change < _CALM)
        return was_calm and bool(change > _CUT)

    def _see(self, summary: Summary, glimpse: Floats) -> Iterator[Context]:
        self._seen.append((summary, self._scene.look(glimpse)))
        self._waiting += 1
        if self._waiting > self._ahead:
            yield self._next()

    def _next(self) -> Context:
        now = len(self._seen) - self._waiting
        self._waiting -= 1

        def at(offset: int) -> tuple[Summary, Sight]:
            return self._seen[min(max(now + offset, 0), len(self._seen) - 1)]

        summary, sight = at(0)
        wide, near = ([at(offset)[1] for offset in offsets] for offsets in (_WIDE, _NEAR))
        to_come = [at(ticks)[1].changes[row] for row, ticks in enumerate(CHANGE_TICKS)]
        scene = (
            np.concatenate([own.motion for own in wide]),
            np.concatenate([own.foreground for own in wide]),
            np.concatenate([*sight.changes, *to_come]),
            np.concatenate([own.motion_map for own in near]),
            sight.foreground_map,
            sight.picture,
        )
        words = np.concatenate([weight * at(offset)[0].values for offset, weight in _NEAR.items()])
        stir = sum(at(offset)[1].stir for offset in (-2, 0, 2)) / 3
        nearby = islice(self._seen, max(now + min(_NEAR), 0), now + max(_NEAR) + 1)
        moves = sum(own.moves for own, _ in nearby) > 1  # a lamp is switched in a single tick
        return Context(summary.tick, scene, words, stir, moves)
