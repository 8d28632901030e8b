"""Fitting the regression from a tick's context to its classes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from motionwords.model.spans import Ridge, gaussians
from motionwords.timeline.contexts import SCENE_WEIGHTS, Context, as_rows
from motionwords.timeline.truth import IGNORED
from motionwords.words.arrays import Floats

_SCENE_KERNEL, _WORDS_KERNEL = 3.0, 2.0
_PENALTY = 1.5
_LEAST_SPREAD = 0.02  # a measure that never varied in training must not decide everything later


def fit_ridge(
    contexts: Sequence[Context],
    classes: Sequence[NDArray[np.intp]],
    weights: Sequence[Floats],
    sizes: Sequence[int],
) -> Ridge:
    """For each tier there are the contexts' `classes` and `weights`, and its number of classes."""
    from scipy.linalg import cho_factor, cho_solve

    scenes, words = as_rows(contexts)
    widths = np.array([len(part) for part in contexts[0].scene])
    importance = np.repeat(SCENE_WEIGHTS / np.sqrt(widths), widths)
    centre = scenes.mean(axis=0)
    scale = (importance / np.maximum(scenes.std(axis=0), _LEAST_SPREAD)).astype(np.float32)
    landmarks = (scenes - centre) * scale
    kernel = _SCENE_KERNEL * gaussians(landmarks, landmarks)
    kernel += _WORDS_KERNEL * words @ words.T
    kernel += 1  # for the biases

    solutions = []
    for own, weight, size in zip(classes, weights, sizes, strict=True):
        rows = np.flatnonzero(own != IGNORED)
        system = kernel[np.ix_(rows, rows)]
        system[np.diag_indices(len(rows))] += _PENALTY / weight[rows]
        factor = cho_factor(system.T, overwrite_a=True, check_finite=False)
        solution = np.zeros((len(own), size), np.float32)
        solution[rows] = cho_solve(factor, np.eye(size, dtype=np.float32)[own[rows]])
        solutions.append(solution)
    duals = np.hstack(solutions)
    linear = _WORDS_KERNEL * words.T @ duals
    return Ridge(centre, scale, landmarks, _SCENE_KERNEL * duals, linear, duals.sum(axis=0))
