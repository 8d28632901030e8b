"""The scikit-learn estimator."""

import warnings
from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import cluster
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import validate_data

from motionwords.words import similarities
from motionwords.words.affinity.messages import Messages, propagate
from motionwords.words.affinity.preference import Clustering, best_by_igp, closest_in_size
from motionwords.words.similarities import Ranking, Similarity, map_blocks

_MEDIAN_SAMPLE = 1000  # points whose pairs stand for all pairs in the sparse form
_JITTER = 1e-6  # of the preference: enough to part identical points in float32
_LARGEST_EXACT = 3000
_NEIGHBOURS = (200, 2000)  # the fewest and the most


class AffinityPropagation(cluster.AffinityPropagation):  # type: ignore[misc]
    """Affinity propagation with scikit-learn's arguments, attributes and results, only faster.

    It differs in three ways. There is always at least one cluster, so no label is -1. The input
    is never written to, whatever `copy` says. `affinity_matrix_` is float32.

    Further parameters
    ------------------
    preference : also "search"
        Try six preferences around the median, and keep the clustering with the highest mean
        in-group proportion; among equals, the one with most clusters.
    n_clusters : int or None
        Search for the preference that gives about this many clusters, ignoring `preference`.
    n_neighbors : int or None
        The sparse form: messages pass only between a point and this many of its nearest others,
        so memory grows with the points and not with their square. The default preference is then
        the median over a sample, and `affinity_matrix_` is a sparse array.
    adaptive_damping : bool
        Raise the damping, up to 0.95, while the exemplars oscillate.

    Further attributes
    ------------------
    preference_, damping_ : the preference that was used, and the damping at the end.

    Examples
    --------
    >>> points = [[1, 2], [1, 4], [1, 0], [4, 2], [4, 4], [4, 0]]
    >>> AffinityPropagation(random_state=0).fit(points).labels_.tolist()
    [0, 0, 0, 1, 1, 1]
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **cluster.AffinityPropagation._parameter_constraints,
        "preference": [
            "array-like",
            Interval(Real, None, None, closed="neither"),
            StrOptions({"search"}),
            None,
        ],
        "n_clusters": [Interval(Integral, 1, None, closed="left"), None],
        "n_neighbors": [Interval(Integral, 1, None, closed="left"), None],
        "adaptive_damping": ["boolean"],
    }

    def __init__(
        self,
        *,
        damping: float = 0.5,
        max_iter: int = 200,
        convergence_iter: int = 15,
        copy: bool = True,
        preference: ArrayLike | None = None,
        affinity: str = "euclidean",
        verbose: bool = False,
        random_state: int | np.random.RandomState | None = None,
        n_clusters: int | None = None,
        n_neighbors: int | None = None,
        adaptive_damping: bool = True,
    ) -> None:
        super().__init__(
            damping=damping,
            max_iter=max_iter,
            convergence_iter=convergence_iter,
            copy=copy,
            preference=preference,
            affinity=affinity,
            verbose=verbose,
            random_state=random_state,
        )
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.adaptive_damping = adaptive_damping

    def fit(self, X: Any, y: object = None) -> Self:
        """Cluster the rows of `X`: points, or similarities if `affinity` is "precomputed"."""
        self._validate_params()
        on_points = self.affinity == "euclidean"
        sparse_format = "csr" if on_points else False
        points = validate_data(self, X, accept_sparse=sparse_format, dtype=[np.float64, np.float32])
        size = points.shape[0]
        if not on_points and points.shape[1] != size:
            raise ValueError(
                f"The matrix of similarities must be a square array. Got {points.shape} instead."
            )
        similarity = (similarities.euclidean if on_points else similarities.precomputed)(points)
        if self.n_neighbors is None:
            ranking = similarities.rank_all(similarity, size, symmetric=on_points)
        else:
            ranking = similarities.rank_nearest(similarity, size, self.n_neighbors)
        found = self._choose(similarity, ranking)
        self._report(found)

        ranking.similarities[:, 0] = found.preference
        self.affinity_matrix_ = ranking.into_matrix()
        self.cluster_centers_indices_, self.labels_ = found.exemplars, found.labels
        self.n_iter_, self.damping_ = found.outcome.rounds, found.outcome.damping
        self.preference_ = found.preference
        if on_points:
            self.cluster_centers_ = points[found.exemplars]
        return self

    def _choose(self, similarity: Similarity, ranking: Ranking) -> Clustering:
        size, width = ranking.candidates.shape
        random = check_random_state(self.random_state)
        solve = partial(self._solve, similarity, ranking, _JITTER * random.uniform(-1, 0, size))
        searching = self.n_clusters is not None or isinstance(self.preference, str)
        if self.preference is not None and not searching:
            return solve(_checked_preference(self.preference, size))

        if width == size:
            median = float(np.median(ranking.similarities))
        else:
            median = _sampled_median(similarity, size, random)
        if not searching or size == 1:
            return solve(median)

        top = float(ranking.similarities.max())

        def at_multiple(multiple: float) -> Clustering:
            return solve(top - multiple * (top - median))

        if self.n_clusters is not None:
            return closest_in_size(at_multiple, self.n_clusters)
        return best_by_igp(at_multiple, ranking.candidates[:, 1].astype(np.intp))

    def _solve(
        self,
        similarity: Similarity,
        ranking: Ranking,
        jitter: NDArray[np.float64],
        preference: float | NDArray[np.float64],
    ) -> Clustering:
        preferences = np.broadcast_to(preference, jitter.shape)
        outcome = propagate(
            Messages(ranking, preferences + jitter * np.maximum(np.abs(preferences), 1e-20)),
            damping=float(self.damping),
            adaptive=self.adaptive_damping,
            max_iter=self.max_iter,
            convergence_iter=self.convergence_iter,
        )
        exemplars = np.flatnonzero(outcome.evidence > 0)
        if not len(exemplars):
            exemplars = np.array([outcome.evidence.argmax()])
        labels = _assign(similarity, exemplars, len(jitter))
        exemplars = np.sort(_medoids(similarity, labels, preferences))
        return Clustering(
            exemplars, _assign(similarity, exemplars, len(jitter)), preference, outcome
        )

    def _report(self, found: Clustering) -> None:
        rounds = found.outcome.rounds
        if not found.outcome.converged:
            warnings.warn(
                f"Affinity propagation did not converge in {rounds} rounds, so the clusters may "
                "be poor. Raise max_iter or damping.",
                ConvergenceWarning,
                stacklevel=3,
            )
        if self.verbose:
            converged = found.outcome.converged
            print(f"Converged after {rounds} iterations." if converged else "Did not converge")


def find_exemplars(
    points: NDArray[Any], n_words: int | None, seed: int, multiple: float = 1.0
) -> NDArray[np.intp]:
    """The rows of `points` to use as a vocabulary.

    They are about `n_words`, or else as many as emerge at `multiple` times the median similarity.
    Damping is high from the start, and large samples take the sparse form.
    """
    distinct = np.sort(np.unique(points, axis=0, return_index=True)[1])
    size, rows = len(distinct), points[distinct]
    if size <= (n_words or 1):
        return distinct
    median = _sampled_median(similarities.euclidean(rows), size, np.random.RandomState(seed))
    # A point must be able to reach beyond its own cluster.
    neighbours = int(np.clip(8 * size // (n_words or size), *_NEIGHBOURS))
    estimator = AffinityPropagation(
        damping=0.9,
        max_iter=600,
        convergence_iter=30,
        preference=multiple * median,
        n_clusters=n_words,
        n_neighbors=neighbours if size > _LARGEST_EXACT else None,
        random_state=seed,
    )
    with warnings.catch_warnings():  # a few undecided exemplars make no worse a vocabulary
        warnings.simplefilter("ignore", ConvergenceWarning)
        return distinct[estimator.fit(rows).cluster_centers_indices_]


def _sampled_median(similarity: Similarity, size: int, random: np.random.RandomState) -> float:
    sample = random.permutation(size)[:_MEDIAN_SAMPLE]
    return float(np.median(similarity(sample, sample)))


def _checked_preference(preference: ArrayLike, size: int) -> float | NDArray[np.float64]:
    values = np.array(preference, np.float64).ravel()
    if len(values) not in (1, size) or not np.isfinite(values).all():
        raise ValueError(f"preference must be one finite number, or one for each of {size} points")
    return values.item() if len(values) == 1 else values


def _assign(similarity: Similarity, exemplars: NDArray[np.intp], size: int) -> NDArray[np.intp]:
    """Each point's most similar exemplar; an exemplar's is itself."""
    labels = np.concatenate(map_blocks(lambda rows: similarity(rows, exemplars).argmax(1), size))
    labels[exemplars] = np.arange(len(exemplars))
    return labels


def _medoids(
    similarity: Similarity, labels: NDArray[np.intp], preferences: NDArray[np.float64]
) -> list[int]:
    """In each cluster, the member that would serve best as its exemplar."""

    def medoid(members: NDArray[np.intp]) -> int:
        scores = preferences[members]
        for rows in similarities.blocks(len(members)):
            block = similarity(members[rows], members)
            np.fill_diagonal(block[:, rows], 0)
            scores += block.sum(axis=0)
        return members[scores.argmax()]

    ends = np.cumsum(np.bincount(labels))
    return [medoid(members) for members in np.split(labels.argsort(kind="stable"), ends[:-1])]
