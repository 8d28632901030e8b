"""The decoder's numbers: how scores become evidence, and evidence becomes spans."""

from dataclasses import dataclass

import numpy as np

from motionwords.models.calibration import Platt
from motionwords.models.context import Inputs, Tap
from motionwords.models.hmm import Hmm
from motionwords.models.shots import MOVES
from motionwords.words.arrays import Flags, Floats, Indices


@dataclass(frozen=True)
class OpenSet:
    """The background of a model that was shown none: whatever is like no action.

    A step shows a known action if its similarity reaches `similarity`, or its best score leads the
    mean by `margin`. The odds of that are 7 to 1 at a share `softness` past either bar. No step
    has odds below `least_odds` for any class, nor above `most_odds` for the background: the change
    from one action to another is unfamiliar too, but is short.
    """

    similarity: float
    margin: float
    softness: float
    least_odds: float
    most_odds: float

    def weigh(self, scores: Floats, shares: Floats, similarity: Floats) -> tuple[Floats, Floats]:
        """The probabilities and the log-odds of the classes, from the actions' alone."""
        lead = scores.max(axis=1) - scores.mean(axis=1)
        past_bar = np.maximum(similarity / self.similarity, lead / self.margin) - 1
        known = (1 + np.tanh(past_bar / self.softness).clip(-0.999))[:, None] / 2
        background = ((1 - known) / known).clip(self.least_odds, self.most_odds)
        actions = shares / shares.max(axis=1, keepdims=True) + self.least_odds
        return np.hstack([1 - known, known * shares]), np.log(np.hstack([background, actions]))


@dataclass(frozen=True)
class Emission:
    """A class's log-likelihood is `weight` × trust × its score, plus a term for stillness.

    A still picture is the same evidence over and over, so trust is m / (m + `half_motion`) for the
    measure `motion`, and at least `least_trust`. Below `still_below`, each class gets its value of
    `if_still`, and else that of `if_moving`.
    """

    weight: float
    motion: Tap
    half_motion: float
    least_trust: float
    still_below: float
    if_still: Floats
    if_moving: Floats

    def trust(self, inputs: Inputs, rows: Indices) -> tuple[Floats, Floats]:
        """The trust in each row, as a column, and each class's term for stillness."""
        motion = self.motion.of(inputs[self.motion.source], rows)
        trust = np.maximum(motion / (motion + self.half_motion), self.least_trust)
        return trust, np.where(motion < self.still_below, self.if_still, self.if_moving)


@dataclass(frozen=True)
class Onset:
    """An action can start only if `least` steps move, of the `before` and `after` around it.

    A lamp is switched in a single step.
    """

    before: int
    after: int
    least: int

    def allows(self, inputs: Inputs, rows: Indices) -> Flags:
        """Whether an action may start at each row."""
        so_far = np.r_[0, inputs[MOVES].cumsum()]
        counts = so_far.take(rows + self.after + 1, mode="clip")
        return counts - so_far.take(rows - self.before, mode="clip") >= self.least


@dataclass(frozen=True)
class Decoder:
    """A hidden Markov model for each group of labels that exclude each other.

    The classes are those of each group in turn. A step is decided once `lag` more steps are known.
    Live, it is decided sooner if it, or a later step, has a class whose posterior reaches `sure`.
    A change counts once it has held for `least_steps`. A span's confidence is its `calibration`,
    and while it goes on its `start_calibration`.
    """

    groups: tuple[Hmm, ...]
    emission: Emission
    onset: Onset
    lag: int
    least_steps: int
    calibration: Platt = Platt()  # noqa: RUF009 - frozen
    start_calibration: Platt = Platt()  # noqa: RUF009 - frozen
    sure: float | None = None

    def __post_init__(self) -> None:
        if not (self.groups and 0 <= self.lag <= 10_000 and self.least_steps > 0):
            raise ValueError("its decoder has no labels, or waits too long")

    @property
    def columns(self) -> list[slice]:
        """Where each group's classes lie."""
        ends = np.cumsum([group.n_classes for group in self.groups]).tolist()
        return [slice(end - one.n_classes, end) for one, end in zip(self.groups, ends, strict=True)]

    @property
    def stride(self) -> int:
        """The steps from one decision to the next. A recording is decided in long blocks."""
        return 4 * self.lag + 1 if self.sure is None else 1

    def column_of(self, label: str) -> int:
        """Where a label's class lies."""
        return [name for group in self.groups for name in (None, *group.labels)].index(label)
