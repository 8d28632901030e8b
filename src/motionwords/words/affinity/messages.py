"""Responsibilities r and availabilities a, kept only for the pairs that matter.

With similarities s, each round damps the messages towards

    r(i,k) = s(i,k) - max over j != k of (a(i,j) + s(i,j))
    a(i,k) = min(0, support(k) - max(0, r(i,k))),    a(k,k) = support(k) - r(k,k)

where support(k) = r(k,k) + the sum over i != k of max(0, r(i,k)).

Because a(i,k) <= 0, a candidate whose s(i,k) is no more than the second largest a + s of its row
changes neither of the row's two maxima, and gets no positive responsibility. While that has held
in every round, its messages follow from one number a row and one a column:

    r(i,k) = weight * s(i,k) - (the row's damped maximum)
    a(i,k) = the column's damped min(0, support(k))

So each row walks down its ranking only as far as it has to, and wakes a candidate from those
formulas when it first gets there. The result is that of updating every pair.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from motionwords.compiling import kernel
from motionwords.words.similarities import Candidates, Ranking

Vector = NDArray[np.float64]

_R, _A = range(2)
_WINDOW = 30  # rounds over which oscillation is judged
_RESTLESS_FLIPS = 4  # in and out of the exemplars twice
_MOST_DAMPING = 0.95


class Outcome(NamedTuple):
    """Where the messages ended. `evidence` is a(k,k) + r(k,k): positive for an exemplar."""

    evidence: Vector
    rounds: int
    converged: bool
    damping: float


class Messages:
    """The messages between points and their ranked candidates, all zero at first."""

    def __init__(self, ranking: Ranking, preferences: Vector) -> None:
        size = len(preferences)
        self._ranking = ranking
        self._preferences = preferences
        self._pairs = np.empty((size, 1, 2), np.float32)  # r and a by place in the ranking
        self._awake = np.ones(size, np.intp)
        self._damping = 1.0  # of the last round, whose availabilities `_offer` finishes
        self._weight = 0.0
        self._row_maximum = np.zeros(size)
        self._column_availability = np.zeros(size)
        self._own_responsibility = np.zeros(size)
        self._own_availability = np.zeros(size)
        self._support = np.zeros(size)

    def exchange(self, damping: float) -> Vector:
        """Do one round, and return each point's evidence of being an exemplar."""

        def damp(old: Any, new: Any) -> Any:
            return damping * old + (1 - damping) * new

        column = self._column_availability
        own = self._own_availability + self._preferences
        best, second, winner, depth = _offer(
            *self._ranking, self._pairs, self._awake, own, self._support, column, self._damping
        )
        self._make_room(depth.max())
        _wake(
            *self._ranking, self._pairs, self._awake, depth, self._weight, self._row_maximum, column
        )
        votes = _respond(*self._ranking, self._pairs, depth, best, second, winner, damping)

        self._awake, self._damping = depth, damping
        self._weight = damp(self._weight, 1.0)
        self._row_maximum = damp(self._row_maximum, best)
        own_rival = np.where(winner == 0, second, best)
        self._own_responsibility = damp(self._own_responsibility, self._preferences - own_rival)
        self._own_availability = damp(self._own_availability, votes)
        self._support = self._own_responsibility + votes
        self._column_availability = damp(column, np.minimum(self._support, 0))
        return self._own_responsibility + self._own_availability

    def _make_room(self, depth: int) -> None:
        room, width = self._pairs.shape[1], self._ranking.candidates.shape[1]
        if depth > room:
            extra = min(depth + depth // 4, width) - room
            self._pairs = np.pad(self._pairs, [(0, 0), (0, extra), (0, 0)])


def propagate(
    messages: Messages, *, damping: float, adaptive: bool, max_iter: int, convergence_iter: int
) -> Outcome:
    """Exchange messages until the exemplars have stood for `convergence_iter` rounds.

    If `adaptive`, the damping moves halfway to 1 after each window of rounds in which some point
    kept entering and leaving the exemplars, unless such changes were dying away.
    """
    exemplars: Any = False
    flips: Any = 0
    earlier_flips, steady = np.inf, 0
    for rounds in range(1, max_iter + 1):
        evidence = messages.exchange(damping)
        changed, exemplars = exemplars != (evidence > 0), evidence > 0
        steady = 1 if changed.any() else steady + 1
        if rounds > convergence_iter and steady >= convergence_iter and exemplars.any():
            return Outcome(evidence, rounds, True, damping)
        flips = flips + changed
        if rounds % _WINDOW == 0:
            if adaptive and flips.max() >= _RESTLESS_FLIPS and flips.sum() > earlier_flips / 2:
                damping = max(damping, min((1 + damping) / 2, _MOST_DAMPING))
            earlier_flips, flips = flips.sum(), 0
    return Outcome(evidence, max_iter, False, damping)


@kernel
def _offer(
    candidates: Candidates,
    similarities: NDArray[np.float32],
    pairs: NDArray[np.float32],
    awake: NDArray[np.intp],
    own: Vector,
    support: Vector,
    column_availability: Vector,
    damping: float,
) -> tuple[Vector, Vector, NDArray[np.intp], NDArray[np.intp]]:
    """Update the availabilities from the last round's support.

    Returns each row's two largest a + s, the place of the largest, and how far down it looked.
    """
    size, width = candidates.shape
    bests, seconds = np.empty(size), np.empty(size)
    winners, depths = np.empty(size, np.intp), np.empty(size, np.intp)
    for point in range(size):
        others, similarity, pair = candidates[point], similarities[point], pairs[point]
        best, second, winner, place = own[point], -np.inf, 0, 1
        while place < awake[point] or (place < width and similarity[place] > second):
            if place < awake[point]:
                target = min(0.0, support[others[place]] - max(0.0, pair[place, _R]))
                availability = damping * pair[place, _A] + (1 - damping) * target
                pair[place, _A] = availability
            else:
                availability = column_availability[others[place]]
            value = availability + similarity[place]
            if value > best:
                best, second, winner = value, best, place
            elif value > second:
                second = value
            place += 1
        bests[point], seconds[point], winners[point], depths[point] = best, second, winner, place
    return bests, seconds, winners, depths


@kernel
def _wake(
    candidates: Candidates,
    similarities: NDArray[np.float32],
    pairs: NDArray[np.float32],
    awake: NDArray[np.intp],
    depth: NDArray[np.intp],
    weight: float,
    row_maximum: Vector,
    column_availability: Vector,
) -> None:
    """Write out the messages of the candidates that were reached for the first time."""
    for point in range(len(candidates)):
        for place in range(awake[point], depth[point]):
            pairs[point, place, _R] = weight * similarities[point, place] - row_maximum[point]
            pairs[point, place, _A] = column_availability[candidates[point, place]]


@kernel
def _respond(
    candidates: Candidates,
    similarities: NDArray[np.float32],
    pairs: NDArray[np.float32],
    depth: NDArray[np.intp],
    best: Vector,
    second: Vector,
    winner: NDArray[np.intp],
    damping: float,
) -> Vector:
    """Update the responsibilities, and return the sum of the positive ones in each column."""
    votes = np.zeros(len(candidates))
    for point in range(len(candidates)):
        others, similarity, pair = candidates[point], similarities[point], pairs[point]
        for place in range(1, depth[point]):
            target = similarity[place] - (second[point] if place == winner[point] else best[point])
            responsibility = damping * pair[place, _R] + (1 - damping) * target
            pair[place, _R] = responsibility
            if responsibility > 0:
                votes[others[place]] += responsibility
    return votes
