"""In-group proportion (Kapp and Tibshirani, 2007): how well clusters keep neighbours together.

IGP tends to fall as clusters get more numerous, so compare vocabularies of equal size.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array

from motionwords.words.similarities import euclidean, rank_nearest


def nearest_others(points: ArrayLike) -> NDArray[np.intp]:
    """For each row of `points`, the index of the nearest other row."""
    rows = check_array(points, dtype=[np.float64, np.float32], ensure_min_samples=2)
    return rank_nearest(euclidean(rows), len(rows), 1).candidates[:, 1].astype(np.intp)


def in_group_proportions(labels: ArrayLike, nearest: ArrayLike) -> NDArray[np.float64]:
    """For each cluster, the share of its points whose nearest neighbour is in it too.

    `labels` gives each point's cluster and `nearest` comes from `nearest_others`, so that one
    search serves many clusterings. Clusters are in the order of their sorted labels.
    """
    clusters = np.unique(np.asarray(labels), return_inverse=True)[1]
    neighbours = np.asarray(nearest)
    if neighbours.shape != clusters.shape:
        raise ValueError(f"got {clusters.size} labels for {neighbours.size} points")
    return np.bincount(clusters, clusters[neighbours] == clusters) / np.bincount(clusters)


def mean_igp(labels: ArrayLike, nearest: ArrayLike) -> float:
    """The mean of `in_group_proportions`: every cluster counts once, whatever its size."""
    return float(in_group_proportions(labels, nearest).mean())
