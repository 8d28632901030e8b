"""The linear classifier over clip vectors: its scores, probabilities and sense of the familiar."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from motionwords.model.calibration import fit_sharpness, softmax
from motionwords.splits import Fold, Indices, stratified_folds
from motionwords.words.arrays import Floats
from motionwords.words.normalisation import unit_length

_MOST_FOR_GRAM = 3000  # clips; past this, their matrix of products costs more than it saves
_ENOUGH_HELD_OUT = 1000
_UNFAMILIAR_SHARE = 0.05  # of held-out clips of known actions


@dataclass(frozen=True)
class Classifier:
    """`weights` and `prototypes` have a row a class. A prototype is its mean vector's direction."""

    weights: Floats
    biases: Floats
    sharpness: float
    prototypes: Floats
    least_familiarity: float

    def scores(self, vectors: Floats) -> Floats:
        """The SVM's scores: about 1 for a class's members and -1 for the others."""
        return vectors @ self.weights.T + self.biases

    def probabilities(self, vectors: Floats) -> NDArray[np.float64]:
        """Calibrated probabilities, which sum to 1."""
        return softmax(self.scores(vectors), self.sharpness)

    def familiarity(self, vectors: Floats) -> Floats:
        """The cosine between each vector and the prototype that is most like it."""
        return (unit_length(vectors) @ self.prototypes.T).max(axis=-1)


def fit_classifier(
    vectors: Floats, classes: Indices, groups: Indices, *, c: float, seed: int
) -> Classifier:
    """Fit on `vectors`, which this overwrites. `classes` count from 0, and none is empty.

    Probabilities and the bar for familiarity come from folds that keep `groups` apart.
    """
    with threadpool_limits(1):  # the last digit of a sum must not depend on the number of cores
        members = classes[:, None] == np.arange(classes.max() + 1)
        prototypes = _prototypes(vectors, members)
        folds = _held_out_folds(classes, groups, seed)
        familiar = [_held_out_familiarity(vectors, members, fold) for fold in folds]

        centre = vectors.mean(axis=0)
        vectors -= centre
        compact = _same_products(vectors)
        scores = [np.empty((0, members.shape[1]), np.float32)]
        for fold in folds:
            coefficients, biases = _separate(compact, members, fold.train, c)
            scores.append(compact[fold.test] @ (compact.T @ coefficients) + biases)
        coefficients, biases = _separate(compact, members, np.arange(len(classes)), c)
        weights = coefficients.T @ vectors
        truth = np.concatenate([classes[:0], *(classes[fold.test] for fold in folds)])
        return Classifier(
            weights,
            biases - weights @ centre,
            fit_sharpness(np.concatenate(scores), truth),
            prototypes,
            float(np.quantile(np.concatenate(familiar), _UNFAMILIAR_SHARE)) if folds else 0.0,
        )


def _held_out_folds(classes: Indices, groups: Indices, seed: int) -> list[Fold]:
    """Folds whose test clips all have their class on the training side."""
    for together in (groups, np.arange(len(groups))):  # a class a group leaves nothing to test
        folds: list[Fold] = []
        for train, test in stratified_folds(classes.tolist(), together, seed):
            answerable = test[np.isin(classes[test], classes[train])]
            enough = sum(len(fold.test) for fold in folds) >= _ENOUGH_HELD_OUT
            if len(answerable) and len(np.unique(classes[train])) > 1 and not enough:
                folds.append(Fold(train, answerable[:_ENOUGH_HELD_OUT]))
        if folds:
            break
    return folds


def _separate(
    vectors: Floats, members: NDArray[np.bool_], rows: Indices, c: float
) -> tuple[Floats, Floats]:
    """Solve the SVM on `rows`, with each class weighing the same in all."""
    from motionwords.model.svm import solve

    signs = np.zeros(members.shape, np.float32)
    signs[rows] = np.where(members[rows], 1, -1)
    sizes = np.maximum(members[rows].sum(axis=0), 1)
    return solve(np.asarray(vectors), signs, c * sizes.mean() / (members @ sizes))


def _same_products(vectors: Floats) -> Floats:
    """Shorter vectors with the same inner products, which is all that an SVM sees."""
    if len(vectors) > min(_MOST_FOR_GRAM, vectors.shape[1]):
        return vectors
    products = (vectors @ vectors.T).astype(np.float64)
    jitter = 1e-6 * products.trace() + 1e-12  # rounding must not make the matrix indefinite
    return np.linalg.cholesky(products + jitter * np.eye(len(products))).astype(np.float32)


def _prototypes(vectors: Floats, members: NDArray[Any]) -> Floats:
    return unit_length(members.T.astype(np.float32) @ vectors)


def _held_out_familiarity(vectors: Floats, members: NDArray[np.bool_], fold: Fold) -> Floats:
    training = np.isin(np.arange(len(members)), fold.train)
    prototypes = _prototypes(vectors, members & training[:, None])
    return (unit_length(vectors[fold.test]) @ prototypes.T).max(axis=1)
