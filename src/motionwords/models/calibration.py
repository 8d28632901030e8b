"""From scores to probabilities that can be trusted, fitted on what a model had not seen."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from motionwords.words.arrays import Flags, Floats, Indices

UNCALIBRATED = 1.0  # a modest temperature, for when nothing could be held out

_TEMPERATURES = 0.02, 20.0
_PRIOR_SPANS = 1.0  # how many spans' worth of pull keeps a calibration near the identity


@dataclass(frozen=True)
class Platt:
    """Platt scaling of a probability: a straight line between log-odds."""

    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, probability: float) -> float:
        return (1 + math.tanh((self.slope * float(_logit(probability)) + self.intercept) / 2)) / 2


def softmax(scores: Floats, temperature: float) -> NDArray[np.float64]:
    """Probabilities along the last axis, in the same order as the scores."""
    odds = np.exp((scores - scores.max(axis=-1, keepdims=True)).astype(np.float64) / temperature)
    return odds / odds.sum(axis=-1, keepdims=True)


def fit_temperature(scores: Floats, truth: Indices) -> float:
    """The temperature with the least cross-entropy on held-out `scores` (n, classes).

    Half a mistake is spread over the n rows, so that a few, all right, do not make a model certain.
    """
    from scipy.optimize import minimize_scalar

    if not len(scores) or scores.shape[1] < 2:
        return UNCALIBRATED
    doubt, rows, rivals = 0.5 / (len(scores) + 1), np.arange(len(scores)), scores.copy()
    rivals[rows, truth] = -np.inf
    runner_up = rivals.argmax(axis=1)

    def loss(log_temperature: float) -> float:
        logs = np.log(softmax(scores, math.exp(log_temperature)) + 1e-300)
        return -((1 - doubt) * logs[rows, truth] + doubt * logs[rows, runner_up]).sum()

    best = minimize_scalar(loss, bounds=np.log(_TEMPERATURES), options={"xatol": 0.01})
    return math.exp(best.x)


def expected_mistakes(
    scores: Floats, truth: NDArray[np.integer], temperature: float
) -> NDArray[np.float64]:
    """Each row's chance of a wrong class. It varies less than a count of mistakes."""
    return 1 - softmax(scores, temperature)[np.arange(len(truth)), truth]


def fit_platt(probabilities: NDArray[np.float64], right: Flags, least_slope: float = 0.2) -> Platt:
    """The scaling with the least cross-entropy, against Platt's softened targets."""
    from scipy.optimize import minimize

    n_right, n_wrong = np.count_nonzero(right), np.count_nonzero(~right)
    targets = np.where(right, (n_right + 1) / (n_right + 2), 1 / (n_wrong + 2))
    logits = _logit(probabilities)

    def loss(line: NDArray[np.float64]) -> float:
        scaled = line[0] * logits + line[1]
        prior = _PRIOR_SPANS * ((line[0] - 1) ** 2 + line[1] ** 2 / 4) / 2
        return (np.logaddexp(0, scaled) - targets * scaled).sum() + prior

    return Platt(*minimize(loss, (1.0, 0.0), bounds=[(least_slope, 5), (-10, 10)]).x.tolist())


def _logit(probability: float | NDArray[np.float64]) -> NDArray[np.float64]:
    within = np.clip(probability, 1e-6, 1 - 1e-6)
    return np.log(within / (1 - within))
