"""The likeliest sequence of states, decided a fixed time behind the newest evidence."""

from collections import deque

import numpy as np

from motionwords.words.arrays import Floats


class Smoother:
    """Viterbi's algorithm with a lag, in ticks. A long lag gives what the whole sequence would.

    `moves[a, b]` is the log-probability of going from state a to b, and `opening` that of each
    state at the start.
    """

    def __init__(self, opening: Floats, moves: Floats, lag: int) -> None:
        self._best = opening.astype(np.float64)
        self._moves = moves
        self._lag = lag
        self._origins: deque[list[int]] = deque()

    def push(self, evidence: Floats) -> list[int]:
        """Take each state's log-likelihood for one more tick. Returns the newly decided states."""
        paths = self._best[:, None] + self._moves
        self._origins.append(paths.argmax(axis=0).tolist())
        self._best = paths.max(axis=0) + evidence
        self._best -= self._best.max()
        # Tracing back costs the lag's length, so a long lag is traced only now and then.
        is_due = len(self._origins) > self._lag + self._lag // 4
        return self._decide(len(self._origins) - self._lag) if is_due else []

    def finish(self) -> list[int]:
        """Decide the rest."""
        return self._decide(len(self._origins))

    def _decide(self, count: int) -> list[int]:
        state, path = int(self._best.argmax()), []
        for origins in reversed(self._origins):
            path.append(state)
            state = origins[state]
        for _ in range(count):
            self._origins.popleft()
        return path[::-1][:count]
