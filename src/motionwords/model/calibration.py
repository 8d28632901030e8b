"""From an SVM's scores to probabilities, by one temperature fitted on held-out scores."""

import numpy as np
from numpy.typing import NDArray

from motionwords.words.arrays import Floats

_SHARPNESSES = np.geomspace(0.05, 50, 200)
UNCALIBRATED = 1.0  # a modest guess, for when no clip could be held out


def softmax(scores: Floats, sharpness: float) -> NDArray[np.float64]:
    """Probabilities along the last axis, in the same order as the scores."""
    odds = np.exp(sharpness * (scores - scores.max(axis=-1, keepdims=True)).astype(np.float64))
    return odds / odds.sum(axis=-1, keepdims=True)


def fit_sharpness(scores: Floats, truth: NDArray[np.intp]) -> float:
    """The inverse temperature with the least cross-entropy on held-out `scores` (n, classes).

    Half a mistake is spread over the n clips, so that a few clips, all right, do not make the
    model certain.
    """
    if not len(scores):
        return UNCALIBRATED
    doubt = 0.5 / (len(scores) + 1)
    rows = np.arange(len(scores))
    rivals = scores.copy()
    rivals[rows, truth] = -np.inf
    runner_up = rivals.argmax(axis=1)

    def loss(sharpness: float) -> float:
        logs = np.log(softmax(scores, sharpness) + 1e-300)
        return -((1 - doubt) * logs[rows, truth] + doubt * logs[rows, runner_up]).sum()

    return float(min(_SHARPNESSES, key=loss))
