"""Fitting the head that names clips, on their pooled vectors.

Vectors are far longer than clips are many, so both classifiers work on their inner products.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from motionwords.models.calibration import expected_mistakes, fit_temperature
from motionwords.models.context import Tap
from motionwords.models.head import Head, LinearTerm, Novelty
from motionwords.models.selection import PENALTY, Choices, Options, choose
from motionwords.models.shots import MOTION
from motionwords.models.splits import Fold, inner_folds
from motionwords.words.arrays import Flags, Floats, Indices
from motionwords.words.normalisation import unit_length

Matrix = NDArray[np.float64]
Vectors = Callable[[Indices, Iterable[str]], Mapping[str, Floats]]
"""Gives some clips' vectors of some streams, so that not all need be in memory at once."""

MOST_AT_ONCE = 3000  # clips; past this, their products cost more than several passes over shards

_PASSES = 3
_PRIOR_TAKEN_BACK = 0.75
_EVEN_RARITY = 1e-4  # classes that differ less in size than this need no offsets
_UNFAMILIAR_SHARE = 0.05  # of held-out clips of known actions


def ridge(products: Matrix, signs: Matrix) -> tuple[Matrix, Matrix]:
    """Least squares, for centred vectors and classes of equal weight: coefficients and biases."""
    from scipy.linalg import solve

    biases = np.full(signs.shape[1], 2 / signs.shape[1] - 1)
    return solve(products, signs - biases, assume_a="pos", check_finite=False), biases


def svm(products: Matrix, signs: Matrix) -> tuple[Matrix, Matrix]:
    """An SVM a class. With the penalty on the diagonal, a hard margin is the squared hinge loss."""
    from sklearn.svm import SVC

    coefficients, biases = np.zeros(signs.shape), np.full(signs.shape[1], -1.0)
    for label in np.flatnonzero(np.ptp(signs, axis=0)):
        fitted = SVC(C=1e9, kernel="precomputed").fit(products, signs[:, label])
        coefficients[fitted.support_, label] = fitted.dual_coef_[0]
        biases[label] = fitted.intercept_[0]
    # A new clip scores far nearer to the average than a training clip does, so what one class
    # gains on average would outvote the evidence. Most of it is taken back.
    seen = coefficients.any(axis=0)
    biases[seen] -= _PRIOR_TAKEN_BACK * (biases[seen] - biases[seen].sum() / max(seen.sum(), 1))
    return coefficients, biases


CLASSIFIERS = {"ridge": ridge, "svm": svm}


@dataclass(frozen=True)
class _Problem:
    """Clips in which nothing moves stay out of the classifier, where one would set the biases."""

    classes: Indices
    moving: Flags
    classifier: Literal["ridge", "svm"]

    def signs(self, rows: Indices) -> Matrix:
        return np.where(self.classes[rows, None] == np.arange(self.classes.max() + 1), 1.0, -1.0)

    def balance(self, rows: Indices) -> Matrix:
        """Weights that average 1, and make every class weigh the same."""
        weights = 1 / np.bincount(self.classes[rows])[self.classes[rows]]
        return weights * len(rows) / weights.sum() if len(rows) else weights

    def still_scores(self, rows: Indices) -> Floats:
        still = rows[~self.moving[rows]]
        return (self.signs(still).sum(axis=0) / max(len(still), 1)).astype(np.float32)

    def held_out(self, products: Matrix, penalty: float, fold: Fold) -> Floats:
        """The scores of a fold's test clips, by the classifier of its others."""
        train = fold.train[self.moving[fold.train]]
        scores = np.tile(self.still_scores(fold.train), (len(fold.test), 1))
        if len(train):
            balance = self.balance(train)
            to_centre = products[:, train] @ balance / len(train)
            centred = products[:, train] - to_centre[:, None] - to_centre[train]
            centred += to_centre[train] @ balance / len(train)
            system = centred[train] + np.diag(penalty / balance + 1e-6 * centred.max())
            coefficients, biases = CLASSIFIERS[self.classifier](system, self.signs(train))
            moving = self.moving[fold.test]
            scores[moving] = centred[fold.test[moving]] @ coefficients + biases
        return scores


def fit_clip_head(
    vectors: Vectors,
    classes: Indices,
    moving: Flags,
    groups: Indices,
    options: Options,
    classifier: Literal["ridge", "svm"],
    seed: int,
) -> tuple[Head, Choices]:
    """`options` has the penalty and each stream's weight. `classes` count from 0; none is empty.

    The choices, the temperature and the bar for novelty come from folds that keep `groups` apart.
    """
    order = _in_turns(classes, seed)
    sample = np.sort(order[:MOST_AT_ONCE])
    problem = _Problem(classes[sample], moving[sample], classifier)
    folds = inner_folds(problem.classes, groups[sample], seed)
    truth = np.concatenate([classes[:0], *(problem.classes[fold.test] for fold in folds)])
    known: dict[tuple[float, ...], Floats] = {}
    products = {}
    for name in (name for name in options if name != PENALTY and max(options[name])):
        block = vectors(sample, [name])[name]
        products[name] = block @ block.T
        if name == MOTION:
            novelty = fit_novelty(Tap(MOTION), block, problem.classes, folds)
        del block

    def held_out(choices: Choices) -> Floats:
        if (key := tuple(choices.values())) not in known:
            mixed = np.zeros((len(sample), len(sample)))
            for name, each in products.items():
                mixed += np.float64(choices[name]) * each
            scores = (problem.held_out(mixed, choices[PENALTY], fold) for fold in folds)
            known[key] = np.concatenate([np.empty((0, classes.max() + 1), np.float32), *scores])
        return known[key]

    def offsets(choices: Choices) -> Floats:
        return _offsets(held_out(choices), truth, np.bincount(classes)) * (classifier == "ridge")

    def mistakes(choices: Choices) -> Matrix:
        scores = held_out(choices) - offsets(choices)
        return expected_mistakes(scores, truth, fit_temperature(scores, truth))

    choices = choose(options, mistakes)
    used = {name: choices[name] for name in products if choices[name]}
    whole = _Problem(classes, moving, classifier)
    terms, biases = _fit_terms(vectors, whole, order[moving[order]], used, choices[PENALTY])
    biases -= offsets(choices)
    temperature = fit_temperature(held_out(choices) - offsets(choices), truth)
    return Head(terms, biases, temperature, None, novelty, whole.still_scores(order)), choices


def fit_novelty(
    tap: Tap, vectors: Floats, classes: NDArray[np.integer], folds: Sequence[Fold]
) -> Novelty:
    """Prototypes of the classes, with the similarity that nearly all held-out vectors reach."""

    def from_rows(rows: Indices, threshold: float = 0.0) -> Novelty:
        members = np.zeros((classes.max() + 1, len(classes)), np.float32)
        members[classes[rows], rows] = 1
        sums = members @ vectors
        centre = sums.sum(axis=0) / len(rows)
        prototypes = unit_length(sums - members.sum(axis=1, keepdims=True) * centre)
        return Novelty((tap,), centre, prototypes, threshold)

    moving = np.any(vectors, axis=1)
    held_out = [from_rows(train).similarity(vectors[test[moving[test]]]) for train, test in folds]
    similarities = np.concatenate([np.empty(0), *held_out])
    threshold = np.quantile(similarities, _UNFAMILIAR_SHARE) if len(similarities) else 0.0
    return from_rows(np.arange(len(classes)), max(float(threshold), 0.0))


def _offsets(scores: Floats, truth: Indices, counts: Indices) -> Floats:
    """How much each class gains from its size alone, by held-out clips that are not its own.

    A class of few clips is fitted to their noise, so new clips all score low for it.
    """
    present, rarity = np.unique(truth), 1 / counts - np.mean(1 / counts)
    if len(present) < 2:
        return np.zeros(len(counts), np.float32)
    means = np.array([scores[truth == label].mean(axis=0) for label in present])
    of_others = means.mean(axis=0, where=present[:, None] != np.arange(len(counts)))
    slope = rarity @ of_others / (rarity @ rarity + _EVEN_RARITY)
    return (slope * rarity).astype(np.float32)


def _fit_terms(
    vectors: Vectors, problem: _Problem, rows: Indices, used: Choices, penalty: float
) -> tuple[tuple[LinearTerm, ...], Floats]:
    """Solve a shard at a time: ridge by block Gauss-Seidel, and an SVM as the shards' mean."""
    widths = [vectors(rows[:0], [name])[name].shape[1] for name in used]
    scale, edges = (
        np.sqrt(list(used.values()), dtype=np.float32).repeat(widths),
        np.cumsum(widths)[:-1],
    )
    n_shards = max(-(-len(rows) // MOST_AT_ONCE), 1)
    memory = np.empty((-(-len(rows) // n_shards), len(scale)), np.float32)  # for each shard in turn
    balance, signs = problem.balance(rows), problem.signs(rows)
    coefficients, systems = np.zeros(signs.shape), {}
    is_exact = problem.classifier == "ridge"
    for turn in range(n_shards * (_PASSES if is_exact and n_shards > 1 else 1)):
        shard = slice(turn % n_shards, None, n_shards)
        joined = memory[: len(rows[shard])]
        for name, block in zip(used, np.hsplit(joined, edges), strict=True):
            block[:] = vectors(rows[shard], [name])[name]
        if not turn:  # every shard has its share of each class, so one is enough for the centre
            centre = balance[shard].astype(np.float32) @ joined / max(balance[shard].sum(), 1e-9)
            centre = centre.astype(np.float32)
            weights = np.zeros((len(centre), signs.shape[1]), np.float32)
            biases = np.zeros(signs.shape[1])
        if not len(joined):
            break
        joined -= centre
        joined *= scale
        if turn < n_shards:
            systems[turn] = joined @ joined.T
        products = systems[turn % n_shards].astype(np.float64)
        diagonal = penalty / balance[shard] + 1e-6 * products.max()
        explained = joined @ weights + diagonal[:, None] * coefficients[shard] if is_exact else 0
        solve = CLASSIFIERS[problem.classifier]
        change, found = solve(products + np.diag(diagonal), signs[shard] - explained)
        coefficients[shard] += change
        weights += joined.T @ (change if is_exact else change / n_shards).astype(np.float32)
        biases = found if is_exact else biases + found / n_shards
    weights *= scale[:, None]
    parts = np.split(weights, edges)
    terms = tuple(LinearTerm(Tap(name), part) for name, part in zip(used, parts, strict=True))
    return terms, (biases - centre @ weights).astype(np.float32)


def _in_turns(classes: Indices, seed: int) -> Indices:
    """All rows: a clip of each class, then a second of each, and so on, in a seeded order."""
    order = np.random.default_rng(seed).permutation(len(classes))
    order = order[classes[order].argsort(kind="stable")]
    ranks = np.arange(len(order)) - classes[order].searchsorted(classes[order])
    shuffled = np.random.default_rng(seed).random(len(order))
    return order[np.lexsort((shuffled, ranks))]
