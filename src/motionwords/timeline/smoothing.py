"""Which class holds at each tick, given the evidence until a fixed time later."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from motionwords.model.spans import Tier
from motionwords.timeline.windows import TICK
from motionwords.words.arrays import Floats

_TICKS_A_PHASE = 3
_UNSEEN_SUCCESSION = 1.0  # counted for every pair, so that no order is ruled out
_LEAST_CHANGE = 1e-5


class Chain:
    """A hidden Markov model of a tier. Class 0 is the background.

    An action passes through a few states in turn, which makes lengths near its usual one likelier
    than very short ones. `classes` gives each state's class, and `moves` the chance of going from
    one state to another in a tick. `opening_odds` are those of a recording that begins amid an
    action.
    """

    def __init__(self, tier: Tier, most_phases: int = 5, opening_odds: float = 0.01) -> None:
        ticks = tier.mean_seconds.astype(np.float64) / TICK
        phases = np.clip(ticks // _TICKS_A_PHASE, 1, most_phases).astype(int)
        phases[0] = 1
        self.classes = np.repeat(np.arange(tier.size), phases)
        lasts = np.cumsum(phases) - 1

        onward = np.eye(len(self.classes), k=1)
        successions = (tier.successions + _UNSEEN_SUCCESSION) * (1 - np.eye(tier.size))
        onward[lasts] = 0
        onward[np.ix_(lasts, lasts - phases + 1)] = successions / successions.sum(1, keepdims=True)
        leaving = np.clip(phases / np.maximum(ticks, 1), _LEAST_CHANGE, 0.5)[self.classes]
        self.moves = np.diag(1 - leaving) + leaving[:, None] * onward
        self.opening = np.where(self.classes == 0, 1, opening_odds)
        self.moves_without_starts = np.vstack([np.eye(1, len(self.classes)), self.moves[1:]])


class Smoother:
    """The forward-backward algorithm with a lag, in ticks. A file has a long one."""

    def __init__(self, chain: Chain, lag: int) -> None:
        self._chain = chain
        self._lag = lag
        self._belief = chain.opening
        self._undecided: deque[tuple[NDArray[np.float64], ...]] = deque()

    def push(self, evidence: Floats, *, may_start: bool = True) -> list[int]:
        """Take each class's log-likelihood at one more tick. Returns the newly decided classes."""
        likelihood = np.exp(evidence.astype(np.float64) - evidence.max())[self._chain.classes]
        moves = self._chain.moves if may_start else self._chain.moves_without_starts
        self._belief = self._belief @ moves * likelihood
        self._belief /= self._belief.sum()
        self._undecided.append((self._belief, likelihood, moves))
        # Looking back costs the lag's length, so it is done for that many ticks at once.
        is_due = len(self._undecided) > 2 * self._lag
        return self._decide(len(self._undecided) - self._lag) if is_due else []

    def finish(self) -> list[int]:
        """Decide the rest."""
        return self._decide(len(self._undecided))

    def _decide(self, count: int) -> list[int]:
        later, likeliest = np.ones(len(self._belief)), []
        for belief, likelihood, moves in reversed(self._undecided):
            likeliest.append(int(np.bincount(self._chain.classes, belief * later).argmax()))
            later = moves @ (later * likelihood)
            later /= later.sum()
        for _ in range(count):
            self._undecided.popleft()
        return likeliest[::-1][:count]
