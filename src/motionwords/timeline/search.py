"""Search by example: windows that are like a query, merged into matches."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from motionwords.extraction import Piece
from motionwords.model.encoder import Encoder
from motionwords.model.trained import Model
from motionwords.timeline.windows import TICK, windows_of
from motionwords.words.arrays import Floats
from motionwords.words.normalisation import unit_length

_SIDE_TICKS = 3  # longer windows blur a match's ends, and shorter ones rank worse
MARGIN = _SIDE_TICKS * TICK

_LONGEST_CLIP = 6.0  # seconds; a video this short holds one match at most
_SHARE_OF_PEAK = 0.85  # a neighbouring window that scores this well is the same match

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Query:
    """A clip vector to look for.

    Likeness is a cosine. It needs no class of the model's, only its words. The direction that
    all the training clips have in `common` says nothing of the action, and is left out.
    """

    encoder: Encoder
    common: Floats
    direction: Floats

    @classmethod
    def of(cls, model: Model, vector: Floats) -> Self:
        common = unit_length(model.classifier.centre)
        return cls(model.encoder, common, _apart_from(common, vector))

    def windows(self, piece: Piece) -> tuple[Floats, Flags]:
        """For each tick of a piece with the `MARGIN`: its window's direction, and if it moves."""
        windows = list(windows_of(self.encoder, piece, _SIDE_TICKS))
        directions = [_apart_from(self.common, self.encoder.vector(own.tally)) for own in windows]
        moves = np.array([own.moves for own in windows], bool)
        return np.reshape(directions, (len(windows), len(self.common))), moves

    def score(self, piece: Piece) -> tuple[Floats, Flags]:
        """As `windows`, with each window's likeness to the query."""
        directions, moves = self.windows(piece)
        return directions @ self.direction, moves


def merge_matches(
    scores: Floats,
    moves: Flags,
    seconds: float,
    barred: tuple[float, float] | None = None,
) -> Iterator[tuple[float, float, float]]:
    """The start, end and score of each match in a video, best first.

    No two overlap, and none overlaps the stretch that is `barred`. A window with no motion, or
    no likeness at all, is no match.
    """
    side = min(_SIDE_TICKS, (len(moves) - 1) // 2)
    width = 2 * side + 1
    # From here on, a window is known by its first tick, and lies wholly inside the video.
    scores = scores[side : len(moves) - side].copy()
    scores[np.convolve(moves, np.ones(width), "valid") == 0] = 0

    def take_out(first: int, end: int) -> None:
        scores[max(first - width + 1, 0) : end] = 0

    if barred:
        take_out(math.floor(barred[0] / TICK), math.ceil(min(barred[1], seconds) / TICK))
    for peak in np.argsort(-scores, kind="stable").tolist():
        score = float(scores[peak])
        if score <= 0:
            continue
        first = last = peak
        while first > 0 and scores[first - 1] >= _SHARE_OF_PEAK * score:
            first -= 1
        while last + 1 < len(scores) and scores[last + 1] >= _SHARE_OF_PEAK * score:
            last += 1
        take_out(first, last + width)
        moving = first + np.flatnonzero(moves[first : last + width])
        start, end = int(moving[0]) * TICK, min(int(moving[-1] + 1) * TICK, seconds)
        yield round(start, 3), round(end, 3), min(score, 1.0)
        if seconds <= _LONGEST_CLIP:
            return


def _apart_from(common: Floats, vector: Floats) -> Floats:
    return unit_length(vector - (vector @ common) * common)
