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

_WINDOW = 30  # rounds over which oscillation is judged
_RESTLESS_FLIPS = 4  # in and out of the exemplars twice
_MOST_DAMPING = 0.95


class Outcome(NamedTuple):
    """Where the messages ended. `evidence` is a(k,k) + r(k,k): positive for an exemplar."""

    evidence: Vector
    rounds: int
    converged: bool
    damping: float


class _Awake(NamedTuple):
    """The leading places of every row of a ranking, end to end, with their messages."""

    starts: NDArray[np.intp]
    candidates: Candidates
    similarities: NDArray[np.float32]
    responsibilities: NDArray[np.float32]
    availabilities: NDArray[np.float32]


class Messages:
    """The messages between points and their ranked candidates, all zero at first."""

    def __init__(self, ranking: Ranking, preferences: Vector) -> None:
        size = len(preferences)
        self._ranking = ranking
        self._preferences = preferences
        self._awake = self._room_for(np.zeros(size, np.intp))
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
            self._ranking, self._awake, own, self._support, column, self._damping
        )
        if depth.sum() > self._awake.starts[-1]:
            self._wake(depth)
        votes = _respond(self._awake, best, second, winner, damping)

        self._damping = damping
        self._weight = damp(self._weight, 1.0)
        self._row_maximum = damp(self._row_maximum, best)
        own_rival = np.where(winner == 0, second, best)
        self._own_responsibility = damp(self._own_responsibility, self._preferences - own_rival)
        self._own_availability = damp(self._own_availability, votes)
        self._support = self._own_responsibility + votes
        self._column_availability = damp(column, np.minimum(self._support, 0))
        return self._own_responsibility + self._own_availability

    def _wake(self, depth: NDArray[np.intp]) -> None:
        old, self._awake = self._awake, self._room_for(depth)
        asleep = (self._weight, self._row_maximum, self._column_availability)
        _extend(self._ranking, old, self._awake, *asleep)

    def _room_for(self, depth: NDArray[np.intp]) -> _Awake:
        total = depth.sum()
        candidates = np.empty(total, self._ranking.candidates.dtype)
        return _Awake(np.r_[0, depth.cumsum()], candidates, *np.empty((3, total), np.float32))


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
def _row(awake: _Awake, point: int) -> tuple[Any, Any, Any, Any]:
    """A point's awake candidates, s, r and a. Place 0 is the point itself, and is not used."""
    own = slice(awake.starts[point], awake.starts[point + 1])
    return (
        awake.candidates[own],
        awake.similarities[own],
        awake.responsibilities[own],
        awake.availabilities[own],
    )


@kernel
def _offer(
    ranking: Ranking,
    awake: _Awake,
    own: Vector,
    support: Vector,
    column_availability: Vector,
    damping: float,
) -> tuple[Vector, Vector, NDArray[np.intp], NDArray[np.intp]]:
    """Update the availabilities from the last round's support.

    Returns each row's two largest a + s, the place of the largest, and how many must be awake.
    """
    size, width = ranking.candidates.shape
    bests, seconds = np.empty(size), np.empty(size)
    winners, depths = np.empty(size, np.intp), np.empty(size, np.intp)
    for point in range(size):
        others, s, r, a = _row(awake, point)
        for place in range(len(others)):
            target = support[others[place]] - (r[place] if r[place] > 0 else 0.0)
            a[place] = damping * a[place] + (1 - damping) * (target if target < 0 else 0.0)
        best, second, winner, place = own[point], -np.inf, 0, 1
        while place < width:
            is_awake = place < len(others)
            value = np.float64(s[place] if is_awake else ranking.similarities[point, place])
            if value <= second:
                break
            value += a[place] if is_awake else column_availability[ranking.candidates[point, place]]
            if value > best:
                best, second, winner = value, best, place
            elif value > second:
                second = value
            place += 1
        bests[point], seconds[point], winners[point] = best, second, winner
        depths[point] = max(place, len(others))
    return bests, seconds, winners, depths


@kernel
def _extend(
    ranking: Ranking,
    old: _Awake,
    new: _Awake,
    weight: float,
    row_maximum: Vector,
    column_availability: Vector,
) -> None:
    """Copy each row's messages, and write out those of the candidates that it has just reached."""
    for point in range(len(row_maximum)):
        old_others, old_s, old_r, old_a = _row(old, point)
        others, s, r, a = _row(new, point)
        for place in range(len(old_others)):
            others[place], s[place] = old_others[place], old_s[place]
            r[place], a[place] = old_r[place], old_a[place]
        for place in range(len(old_others), len(others)):
            others[place] = ranking.candidates[point, place]
            s[place] = ranking.similarities[point, place]
            r[place] = weight * s[place] - row_maximum[point]
            a[place] = column_availability[others[place]]


@kernel
def _respond(
    awake: _Awake, best: Vector, second: Vector, winner: NDArray[np.intp], damping: float
) -> Vector:
    """Update the responsibilities, and return the sum of the positive ones in each column."""
    votes = np.zeros(len(best))
    for point in range(len(best)):
        others, s, r, _ = _row(awake, point)
        top, runner_up, won = best[point], second[point], winner[point]
        for place in range(len(others)):
            target = s[place] - (runner_up if place == won else top)
            r[place] = damping * r[place] + (1 - damping) * target
        for place in range(1, len(others)):
            if r[place] > 0:
                votes[others[place]] += r[place]
    return votes
