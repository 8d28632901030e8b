"""Three ways to learn a vocabulary from a sample of points."""

from collections.abc import Callable
from functools import partial

import numpy as np

from motionwords.words.arrays import Floats
from motionwords.words.vocabulary import (
    Vocabulary,
    nearest_centre,
    powers_of,
    split_moments,
    sum_by_word,
)

_EM_ROUNDS = 10  # more rounds fit the sample better, and classify no better
_VARIANCE_FLOOR = 0.02  # of the sample's own variance; keeps a word from closing on one point


def gaussian_mixture(points: Floats, n_words: int | None, seed: int) -> Vocabulary:
    """Fit a mixture by expectation-maximisation, from randomly chosen points.

    A round is the same two matrix products that encode a clip, which makes this many times
    quicker than scikit-learn's general `GaussianMixture`.
    """
    starts = np.random.default_rng(seed).permutation(len(points))[: n_words or 64]
    vocabulary = around_centres(points, points[starts])
    powers, floor = powers_of(points), _variance_floor(points)
    for _ in range(_EM_ROUNDS):
        vocabulary = _from_moments(vocabulary.posteriors(powers) @ powers, floor)
    return vocabulary


def k_means(points: Floats, n_words: int | None, seed: int) -> Vocabulary:
    """Lloyd's k-means, with no more words than there are different points."""
    from sklearn.cluster import KMeans

    distinct = np.unique(points, axis=0)
    n_words = min(n_words or 200, len(distinct))
    starts = np.random.default_rng(seed).permutation(distinct)[:n_words]
    fitted = KMeans(n_words, init=starts, n_init=1, max_iter=30).fit(points)
    return around_centres(points, fitted.cluster_centers_)


def affinity_propagation(
    points: Floats, n_words: int | None, seed: int, *, multiple: float = 1.0
) -> Vocabulary:
    """Exemplars by affinity propagation, which finds their number itself unless it is given."""
    from motionwords.words.affinity import find_exemplars

    return around_centres(points, points[find_exemplars(points, n_words, seed, multiple)])


CLUSTERINGS: dict[str, Callable[[Floats, int | None, int], Vocabulary]] = {
    "gmm": gaussian_mixture,
    "kmeans": k_means,
    "affinity": affinity_propagation,
    "fine-affinity": partial(affinity_propagation, multiple=1 / 3),  # some three times the words
}


def around_centres(points: Floats, centres: Floats) -> Vocabulary:
    """Give each centre the spread and the share of the points that are nearest to it."""
    moments = sum_by_word(powers_of(points), nearest_centre(points, centres), len(centres))
    clusters = _from_moments(moments, _variance_floor(points))
    return Vocabulary(centres.astype(np.float32), clusters.variances, clusters.weights)


def _variance_floor(points: Floats) -> Floats:
    variances = points.var(axis=0)
    return np.multiply(_VARIANCE_FLOOR, np.where(variances > 1e-12, variances, 1), dtype=np.float32)


def _from_moments(moments: Floats, floor: Floats) -> Vocabulary:
    counts, sums, squares = split_moments(moments)
    counts = np.maximum(counts, 1e-3)
    means = sums / counts
    variances = np.maximum(squares / counts - means**2, 0) + floor
    return Vocabulary(means, variances, counts[:, 0] / counts.sum())
