"""Whether more labels would help, and whether one method is really ahead of another."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from motionwords.errors import LabelError
from motionwords.evaluation.clips import Evaluation, cross_validate
from motionwords.evaluation.protocol import Protocol
from motionwords.extraction import Extraction
from motionwords.model.examples import Example, ties
from motionwords.model.settings import Settings
from motionwords.splits import Fold, Indices

_SHARES = (1 / 2, 1 / 4, 1 / 8)


class Step(NamedTuple):
    """A point of the learning curve: the mean number of clips learned from, and the result."""

    clips: float
    evaluation: Evaluation


class Duel(NamedTuple):
    """How many of the same clips only one of two evaluations got right."""

    won: int
    lost: int

    @property
    def is_clear(self) -> bool:
        """Whether a fair coin would split so unevenly less than one time in twenty (McNemar)."""
        total = self.won + self.lost
        tail = sum(math.comb(total, count) for count in range(min(self) + 1))
        return 20 * 2 * tail < 2**total


def duel(one: Evaluation, other: Evaluation) -> Duel:
    """Compare two evaluations of the same clips, from the side of the first."""
    pairs = [(own.right, rival.right) for own, rival in zip(one.clips, other.clips, strict=True)]
    return Duel(pairs.count((True, False)), pairs.count((False, True)))


def learning_curve(
    extraction: Extraction,
    settings: Settings,
    examples: Sequence[Example],
    protocol: Protocol,
    whole: Evaluation,
) -> list[Step]:
    """Evaluate again on ever less of each fold's training side. The `whole` is the last step."""
    steps = [Step(_mean_size(protocol.folds), whole)]
    for share in _SHARES:
        folds = [
            Fold(thin_out(examples, train, share, (settings.seed, number)), test)
            for number, (train, test) in enumerate(protocol.folds)
        ]
        if _mean_size(folds) > 0.8 * steps[0].clips:  # most classes are down to one clip
            break
        fewer = Protocol(protocol.description, folds)
        try:
            result = cross_validate(extraction, settings, settings.resolve(), examples, fewer)
        except LabelError:  # so few clips may show no motion at all
            break
        steps.insert(0, Step(_mean_size(folds), result))
    return steps


def thin_out(
    examples: Sequence[Example], rows: Indices, share: float, seed: Sequence[int]
) -> Indices:
    """A share of each class's rows, from as few groups as it takes, as if fewer had been filmed.

    With one seed, a smaller share is part of a larger one.
    """
    random = np.random.default_rng(seed)
    turns = random.permutation(len(examples))[ties(examples)]
    by_class = defaultdict(list)
    for row in sorted(random.permutation(rows), key=lambda row: turns[row]):
        by_class[examples[row].label].append(row)
    return np.sort([row for own in by_class.values() for row in own[: math.ceil(share * len(own))]])


def _mean_size(folds: Sequence[Fold]) -> float:
    return sum(len(fold.train) for fold in folds) / len(folds)
