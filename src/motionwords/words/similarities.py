"""How alike the points are, worked out a block of rows at a time."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot
from threadpoolctl import ThreadpoolController

Candidates = NDArray[np.unsignedinteger[Any]]
Index = slice | NDArray[np.intp]
Similarity = Callable[[Index, Index], NDArray[Any]]
"""Gives a new array of the similarities of some points (rows) to some others (columns)."""

Result = TypeVar("Result")

EVERY = slice(None)
_BLOCK_ROWS = 128  # fixed, so that no result depends on the number of threads
_MOST_THREADS = 8  # each holds a block, and memory must not grow with the machine


def euclidean(points: Any) -> Similarity:
    """Negative squared distances between the rows of a dense or sparse matrix."""
    if not sparse.issparse(points):
        points = points - points.mean(axis=0)  # a far origin would cost digits
    squares = row_norms(points, squared=True)

    def similarity(rows: Index, columns: Index) -> NDArray[Any]:
        block = safe_sparse_dot(2 * points[rows], points[columns].T, dense_output=True)
        block -= squares[rows, None]
        block -= squares[columns]
        return np.minimum(block, 0, out=block)

    return similarity


def precomputed(matrix: NDArray[Any]) -> Similarity:
    """The entries of a square matrix."""
    return lambda rows, columns: matrix[rows][:, columns].copy()


class Ranking(NamedTuple):
    """A row a point: itself, then the others from the most similar down."""

    candidates: Candidates
    similarities: NDArray[np.float32]

    def matrix(self) -> Any:
        """The similarities in the points' own order: sparse unless every pair is ranked."""
        size, width = self.candidates.shape
        if width < size:
            starts = np.arange(size + 1) * width
            rows = (self.similarities.ravel(), self.candidates.ravel(), starts)
            return sparse.csr_array(rows, shape=(size, size))
        matrix = np.empty_like(self.similarities)
        np.put_along_axis(matrix, self.candidates, self.similarities, axis=1)
        return matrix


def rank(similarity: Similarity, size: int, n_neighbors: int) -> Ranking:
    """Rank the `n_neighbors` most similar others of each of `size` points."""
    width = min(n_neighbors + 1, size)
    candidates = np.empty((size, width), np.min_scalar_type(max(size, 256)))
    similarities = np.empty((size, width), np.float32)

    def fill(rows: slice) -> None:
        costs = np.negative(similarity(rows, EVERY), dtype=np.float32)
        if not np.isfinite(costs).all():
            raise ValueError("The similarities overflow float32. Scale the input down.")
        for point, row in enumerate(costs, rows.start):
            own, row[point] = row[point], -np.inf
            if width < size:
                nearest = row.argpartition(width - 1)[:width]
                order = nearest[row[nearest].argsort()]
            else:
                order = row.argsort()
            row[point] = own
            candidates[point], similarities[point] = order, -row[order]

    map_blocks(fill, size)
    return Ranking(candidates, similarities)


def blocks(size: int) -> list[slice]:
    """Cut `size` rows into blocks."""
    return [slice(start, start + _BLOCK_ROWS) for start in range(0, size, _BLOCK_ROWS)]


def map_blocks(work: Callable[[slice], Result], size: int) -> list[Result]:
    """Apply `work` to each block of rows, on as many threads as BLAS is allowed."""
    blas = ThreadpoolController().select(user_api="blas")
    threads = min([_MOST_THREADS, *(library["num_threads"] for library in blas.info())])
    with blas.limit(limits=1), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, blocks(size)))
