"""A hidden Markov model over a group's classes, and the forward-backward algorithm.

Likelihoods have shape (steps, ..., classes), so that many sequences can be decoded at once.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from motionwords.words.arrays import Flags, Floats

Beliefs = NDArray[np.float64]


@dataclass(frozen=True)
class Hmm:
    """Class 0 is the background and has the one state 0. The others are the `labels`.

    `states` gives each state's class, `transitions` the odds of going from a row's state to a
    column's in a step, and `opening` the odds of each state before the first step.
    """

    labels: tuple[str, ...]
    states: tuple[int, ...]
    transitions: Floats
    opening: Floats

    def __post_init__(self) -> None:
        if sorted(set(self.states)) != list(range(self.n_classes)) or self.transitions.min() < 0:
            raise ValueError("its states do not fit its labels")

    @property
    def n_classes(self) -> int:
        return len(self.labels) + 1

    def likelihoods(self, evidence: Floats) -> Beliefs:
        """Each state's likelihood, from each class's log-likelihood."""
        relative = (evidence - evidence.max(axis=-1, keepdims=True)).astype(np.float64)
        return np.exp(relative.clip(-300))[..., self.states]

    def forward(self, belief: Beliefs | None, likelihoods: Beliefs, may_start: Flags) -> Beliefs:
        """The belief at each step, given the steps so far and the `belief` before them.

        Where no action `may_start`, the background goes on.
        """
        beliefs = np.empty_like(likelihoods)
        belief = np.broadcast_to(self.opening, beliefs.shape[1:]) if belief is None else belief
        for out, likelihood, held in zip(beliefs, likelihoods, ~may_start[..., None], strict=True):
            np.matmul(belief, self._transitions, out=out)
            if held.any():
                out += held * belief[..., :1] * self._holding
            out *= likelihood
            np.maximum(out, 1e-300, out=out)
            belief = np.divide(out, out.sum(axis=-1, keepdims=True), out=out)
        return beliefs

    def smoothed(self, beliefs: Beliefs, likelihoods: Beliefs, may_start: Flags) -> Beliefs:
        """The `forward` beliefs once the later steps are known too, not normalised."""
        smoothed, later = beliefs.copy(), np.ones(beliefs.shape[1:])
        for step in range(len(beliefs) - 1, 0, -1):
            later *= likelihoods[step]
            going_on, later = later[..., 0], later @ self._transitions.T
            later[..., 0] = np.where(may_start[step], later[..., 0], going_on)
            later /= later.sum(axis=-1, keepdims=True) + 1e-300
            smoothed[step - 1] *= later
        return smoothed

    def posterior(self, beliefs: Beliefs) -> Beliefs:
        """Each class's share of the belief."""
        by_class = beliefs @ np.eye(self.n_classes)[self.states, :]
        return by_class / (by_class.sum(axis=-1, keepdims=True) + 1e-300)

    @cached_property
    def _transitions(self) -> Beliefs:
        return self.transitions.astype(np.float64)

    @cached_property
    def _holding(self) -> Beliefs:
        """What turns the background's row of transitions into staying for certain."""
        return np.eye(1, len(self.states))[0] - self._transitions[0]


def build_hmm(
    labels: tuple[str, ...],
    mean_steps: NDArray[np.float64],
    successions: NDArray[np.float64],
    phases: NDArray[np.intp],
    opening_odds: float,
) -> Hmm:
    """The model in which each class lasts `mean_steps`, and b follows a as `successions[a, b]`.

    A class passes through its number of `phases` in turn, which makes lengths near its usual one
    likelier than very short ones. `opening_odds` are those of beginning amid an action.
    """
    states = np.repeat(np.arange(len(phases)), phases)
    lasts = np.cumsum(phases) - 1
    counts = successions * (1 - np.eye(len(phases)))
    onward = np.eye(len(states), k=1)
    onward[lasts] = 0
    onward[np.ix_(lasts, lasts - phases + 1)] = counts / counts.sum(axis=1, keepdims=True)
    leaving = np.clip(phases / np.maximum(mean_steps, 1), 1e-5, 0.5)[states]
    transitions = np.diag(1 - leaving) + leaving[:, None] * onward
    opening = np.where(states == 0, 1, opening_odds)
    return Hmm(
        labels, tuple(states.tolist()), *(x.astype(np.float32) for x in (transitions, opening))
    )


class Smoother:
    """Decides steps in turn. Until a step is decided, its evidence may be revised."""

    def __init__(self, hmm: Hmm, sure: float | None) -> None:
        self._hmm, self._sure = hmm, np.inf if sure is None else sure
        self._belief: Beliefs | None = None

    def decide(self, evidence: Floats, may_start: Flags, due: int) -> NDArray[np.intp]:
        """Take the log-likelihoods of all undecided steps, and return the classes of the first.

        Those are the `due` ones, and any more up to the last step that is sure.
        """
        likelihoods = self._hmm.likelihoods(evidence)
        beliefs = self._hmm.forward(self._belief, likelihoods, may_start)
        posterior = self._hmm.posterior(self._hmm.smoothed(beliefs, likelihoods, may_start))
        sure = np.flatnonzero(posterior.max(axis=1) >= self._sure)
        if count := max(due, sure.max(initial=-1) + 1):
            self._belief = beliefs[count - 1]
        return posterior[:count].argmax(axis=1)
