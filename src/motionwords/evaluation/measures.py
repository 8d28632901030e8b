"""Measures of a classifier's answers."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from motionwords.splits import tie

_Z = 1.96  # 95%


class ConfidenceBin(NamedTuple):
    """Answers of similar confidence: their number, mean confidence and share that was right."""

    size: int
    confidence: float
    accuracy: float


def accuracy_interval(right: Sequence[bool], groups: Sequence[Hashable]) -> tuple[float, float]:
    """Wilson's 95% interval, widened where a group's clips are right or wrong together.

    The number of clips is divided by the design effect: the variance of the mean, estimated over
    groups, against that for independent clips. A group of None is a clip on its own.
    """
    size, rate = float(len(right)), float(np.mean(right))
    surpluses = np.bincount(tie(groups), weights=np.subtract(right, rate))
    if len(surpluses) > 1 and 0 < rate < 1:
        spread = np.square(surpluses).sum() * len(surpluses) / (len(surpluses) - 1)
        size /= max(1.0, float(spread) / (size * rate * (1 - rate)))
    centre = rate + _Z**2 / (2 * size)
    reach = _Z * math.sqrt(rate * (1 - rate) / size + (_Z / (2 * size)) ** 2)
    scale = 1 + _Z**2 / size
    return min(rate, max(0.0, (centre - reach) / scale)), max(
        rate, min(1.0, (centre + reach) / scale)
    )


def confidence_bins(confidences: Sequence[float], right: Sequence[bool]) -> list[ConfidenceBin]:
    """The answers in tenths of confidence, leaving out empty tenths."""
    stated, was_right = np.asarray(confidences), np.asarray(right)
    tenths = np.minimum(stated * 10, 9).astype(int)
    return [
        ConfidenceBin(int(own.sum()), float(stated[own].mean()), float(was_right[own].mean()))
        for own in (tenths == tenth for tenth in np.unique(tenths))
    ]


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """The mean gap between confidence and accuracy over `confidence_bins`, weighted by size."""
    bins = confidence_bins(confidences, right)
    return sum(own.size * abs(own.confidence - own.accuracy) for own in bins) / len(right)
