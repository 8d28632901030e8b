"""The linear classifier over clip vectors: its scores, probabilities and sense of the familiar."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from motionwords.model.calibration import fit_sharpness, softmax
from motionwords.splits import Fold, Indices, stratified_folds
from motionwords.words.arrays import Floats
from motionwords.words.normalisation import unit_length

_MOST_FOR_GRAM = 3000  # clips; past this, their matrix of products costs more than it saves
_ENOUGH_HELD_OUT = 1000
_PRIOR_TAKEN_BACK = 0.75
_UNFAMILIAR_SHARE = 0.05  # of held-out clips of known actions


@dataclass(frozen=True)
class Classifier:
    """`weights` and `prototypes` have a row a class.

    A prototype is the direction from the `centre` of the training vectors to its class's mean.

    A vector of zeros, from a clip in which nothing moves, gets the `still_scores`: they say which
    classes such clips had in training, and are zeros if there were none.
    """

    weights: Floats
    biases: Floats
    still_scores: Floats
    sharpness: float
    centre: Floats
    prototypes: Floats
    least_familiarity: float

    def scores(self, vectors: Floats) -> Floats:
        """The SVM's scores: about 1 for a class's members and -1 for the others."""
        moving = vectors.any(axis=-1, keepdims=True)
        return np.where(moving, vectors @ self.weights.T + self.biases, self.still_scores)

    def probabilities(self, vectors: Floats) -> NDArray[np.float64]:
        """Calibrated probabilities, which sum to 1."""
        return softmax(self.scores(vectors), self.sharpness)

    def familiarity(self, vectors: Floats) -> Floats:
        """The cosine, seen from the centre, between each vector and the likest prototype."""
        cosines = (unit_length(vectors - self.centre) @ self.prototypes.T).max(axis=-1)
        return np.where(vectors.any(axis=-1), cosines, np.float32(self.still_scores.any()))


def fit_classifier(
    vectors: Floats, classes: Indices, groups: Indices, *, c: float, seed: int
) -> Classifier:
    """Fit on `vectors`, which this overwrites. `classes` count from 0, and none is empty.

    Probabilities and the bar for familiarity come from folds that keep `groups` apart.
    """
    with threadpool_limits(1):  # the last digit of a sum must not depend on the number of cores
        members = classes[:, None] == np.arange(classes.max() + 1)
        moving = np.asarray(vectors.any(axis=1))
        folds = _held_out_folds(classes, groups, seed)
        centre = vectors.mean(axis=0)
        vectors -= centre
        prototypes = unit_length(_class_sums(vectors, members))
        least_familiarity = _least_familiarity(vectors, members, moving, folds)

        compact = _same_products(vectors)
        scores, truth = [np.empty((0, members.shape[1]), np.float32)], [classes[:0]]
        for train, test in folds:
            coefficients, biases, still_scores = _separate(compact, members, moving, train, c)
            separated = compact[test] @ (compact.T @ coefficients) + biases
            scores.append(np.where(moving[test, None], separated, still_scores))
            truth.append(classes[test])
        sharpness = fit_sharpness(np.concatenate(scores), np.concatenate(truth))

        everything = np.arange(len(classes))
        coefficients, biases, still_scores = _separate(compact, members, moving, everything, c)
        weights = coefficients.T @ vectors
        biases -= weights @ centre
        return Classifier(
            weights, biases, still_scores, sharpness, centre, prototypes, least_familiarity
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
    vectors: Floats, members: NDArray[np.bool_], moving: NDArray[np.bool_], rows: Indices, c: float
) -> tuple[Floats, Floats, Floats]:
    """Learn from `rows`: the SVM's coefficients and biases, and the scores for stillness.

    Still clips stay out of the SVM, where a single one would dictate the biases.
    """
    from motionwords.model.svm import solve

    signs = np.zeros(members.shape, np.float32)
    signs[rows] = np.where(members[rows], 1, -1)
    still_scores = signs[~moving].sum(axis=0) / max(int((~moving[rows]).sum()), 1)
    signs[~moving] = 0
    sizes = np.maximum((signs > 0).sum(axis=0), 1)
    coefficients, biases = solve(vectors, signs, c * sizes.mean() / (members @ sizes))

    # A new clip scores far nearer to the average than a training clip does, so what a large class
    # gains on average would outvote the evidence. Most of it is taken back.
    used = np.abs(signs[:, 0])
    average = (used @ vectors / max(used.sum(), 1)) @ (vectors.T @ coefficients) + biases
    seen = (signs > 0).any(axis=0)
    if seen.any():
        biases[seen] -= _PRIOR_TAKEN_BACK * (average[seen] - average[seen].mean())
    return coefficients, biases, still_scores


def _same_products(vectors: Floats) -> Floats:
    """Shorter vectors with the same inner products, which is all that an SVM sees."""
    if len(vectors) > min(_MOST_FOR_GRAM, vectors.shape[1]):
        return vectors
    products = (vectors @ vectors.T).astype(np.float64)
    jitter = 1e-6 * products.trace() + 1e-12  # rounding must not make the matrix indefinite
    return np.linalg.cholesky(products + jitter * np.eye(len(products))).astype(np.float32)


def _class_sums(vectors: Floats, members: NDArray[np.bool_]) -> Floats:
    return members.T.astype(np.float32) @ vectors


def _least_familiarity(
    vectors: Floats, members: NDArray[np.bool_], moving: NDArray[np.bool_], folds: list[Fold]
) -> float:
    """The familiarity that nearly all held-out clips reach."""
    cosines: list[float] = []
    for train, test in folds:
        taught = members & np.isin(np.arange(len(members)), train)[:, None]
        sums = _class_sums(vectors, taught)
        centre = sums.sum(axis=0) / len(train)
        prototypes = unit_length(sums - taught.sum(axis=0, dtype=np.float32)[:, None] * centre)
        held_out = unit_length(vectors[test[moving[test]]] - centre)
        cosines += (held_out @ prototypes.T).max(axis=1).tolist()
    return max(float(np.quantile(cosines, _UNFAMILIAR_SHARE)), 0.0) if cosines else 0.0
