"""Searches for the preference, which sets how many clusters there are.

Both move along one scale. The preference lies below the `top` similarity by some multiple of the
median's distance from it: 1 gives the median itself, and more gives fewer clusters.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from motionwords.words.affinity.messages import Outcome
from motionwords.words.igp import mean_igp

_MULTIPLES = (8, 4, 2, 1, 1 / 2, 1 / 4)
_EQUAL_IGP = 0.01
_MOST_TRIALS = 20


class Clustering(NamedTuple):
    """What one preference gave. `labels` index `exemplars`, which are sorted."""

    exemplars: NDArray[np.intp]
    labels: NDArray[np.intp]
    preference: float | NDArray[np.float64]
    outcome: Outcome


def best_by_igp(cluster: Callable[[float], Clustering], nearest: NDArray[np.intp]) -> Clustering:
    """The clustering with the highest mean IGP; among equals, the one with most clusters."""
    trials = [cluster(multiple) for multiple in _MULTIPLES]
    trials = [trial for trial in trials if trial.outcome.converged] or trials
    scores = [mean_igp(trial.labels, nearest) for trial in trials]
    equals = (t for t, igp in zip(trials, scores, strict=True) if igp >= max(scores) - _EQUAL_IGP)
    return max(equals, key=lambda trial: len(trial.exemplars))


def closest_in_size(cluster: Callable[[float], Clustering], n_clusters: int) -> Clustering:
    """Bisect the multiple until the number of clusters is within 1% of `n_clusters`."""

    def miss(trial: Clustering) -> int:
        return abs(len(trial.exemplars) - n_clusters)

    too_small, too_large, multiple = 0.0, math.inf, 1.0
    trials = []
    for _ in range(_MOST_TRIALS):
        trials.append(cluster(multiple))
        if miss(trials[-1]) <= n_clusters // 100:
            break
        if len(trials[-1].exemplars) > n_clusters:
            too_small = multiple
        else:
            too_large = multiple
        multiple = min(4 * multiple, (too_small + too_large) / 2)
    return min(trials, key=miss)
