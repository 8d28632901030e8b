"""How alike the points are, worked out a block of rows at a time."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot
from threadpoolctl import ThreadpoolController

from motionwords.compiling import kernel

Candidates = NDArray[np.unsignedinteger[Any]]
Index = slice | NDArray[np.intp]
Similarity = Callable[[Index, Index], NDArray[Any]]
"""Gives a new array of the similarities of some points (rows) to some others (columns)."""

Result = TypeVar("Result")

EVERY = slice(None)
_BLOCK_ROWS = 128  # fixed, so that no result depends on the number of threads
_SORTED_ROWS = 16  # few enough to stay in the processor's cache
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

    def into_matrix(self) -> Any:
        """The similarities in the points' own order: sparse unless every pair is ranked.

        This takes over the ranking's memory.
        """
        size, width = self.candidates.shape
        if width < size:
            starts = np.arange(size + 1) * width
            parts = (self.similarities.ravel(), self.candidates.ravel(), starts)
            return sparse.csr_array(parts, shape=(size, size))
        map_blocks(lambda rows: _unsort(self.candidates[rows], self.similarities[rows]), size)
        return self.similarities


def rank_nearest(similarity: Similarity, size: int, n_neighbors: int) -> Ranking:
    """Rank the `n_neighbors` most similar others of each point, never holding all the pairs."""
    ranking = _empty_ranking(size, min(n_neighbors + 1, size))
    map_blocks(lambda rows: _rank_rows(similarity(rows, EVERY), rows.start, ranking), size)
    return ranking


def rank_all(similarity: Similarity, size: int, *, symmetric: bool) -> Ranking:
    """Rank every pair. If `symmetric`, only half of them are worked out."""
    if not symmetric:
        return rank_nearest(similarity, size, size)
    ranking = _empty_ranking(size, size)
    matrix = ranking.similarities

    def fill(rows: slice) -> None:
        onward = slice(rows.start, None)
        matrix[rows, onward] = block = similarity(rows, onward)
        matrix[onward, rows] = block.T

    map_blocks(fill, size)
    map_blocks(lambda rows: _rank_rows(matrix[rows], rows.start, ranking), size)
    return ranking


def blocks(size: int) -> list[slice]:
    """Cut `size` rows into blocks."""
    return [slice(start, start + _BLOCK_ROWS) for start in range(0, size, _BLOCK_ROWS)]


def map_blocks(work: Callable[[slice], Result], size: int) -> list[Result]:
    """Apply `work` to each block of rows, on as many threads as BLAS is allowed."""
    blas = _blas()
    threads = min([_MOST_THREADS, *(library["num_threads"] for library in blas.info())])
    with blas.limit(limits=1), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, blocks(size)))


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def _empty_ranking(size: int, width: int) -> Ranking:
    index_type = np.uint16 if size <= 2**16 else np.uint32
    return Ranking(np.empty((size, width), index_type), np.empty((size, width), np.float32))


def _rank_rows(block: NDArray[Any], first: int, ranking: Ranking) -> None:
    """Fill in the ranking from point `first` on, given those points' similarities to all."""
    size, width = ranking.candidates.shape
    values = block.astype(np.float32, order="C")
    if not np.isfinite(values).all():
        raise ValueError("The similarities overflow float32. Scale the input down.")
    for start in range(0, len(values), _SORTED_ROWS):
        part = values[start : start + _SORTED_ROWS]
        keys = _sort_keys(part.view(np.int32), first + start)
        if width < size:
            keys.partition(width - 1)
        rows = slice(first + start, first + start + len(part))
        _unpack(
            np.sort(keys[:, :width]), part, ranking.candidates[rows], ranking.similarities[rows]
        )


@kernel
def _sort_keys(bits: NDArray[np.int32], first: int) -> NDArray[np.int64]:
    """Integers that rise as the float32 similarities fall, with the column in their low half.

    NumPy sorts these several times faster than `argsort` orders the floats, and ties fall the same
    way on every machine. A row's own point comes first.
    """
    keys = np.empty(bits.shape, np.int64)
    for row in range(len(bits)):
        for column in range(bits.shape[1]):
            value = np.int64(bits[row, column])
            rising = value ^ ((value >> 31) & 0x7FFFFFFF)  # negative floats count backwards
            keys[row, column] = (~rising << 32) | column
        keys[row, first + row] = (-(2**31) << 32) | (first + row)
    return keys


@kernel
def _unpack(
    keys: NDArray[np.int64],
    values: NDArray[np.float32],
    candidates: Candidates,
    similarities: NDArray[np.float32],
) -> None:
    for row in range(len(keys)):
        for place in range(keys.shape[1]):
            column = np.uint32(keys[row, place])
            candidates[row, place], similarities[row, place] = column, values[row, column]


@kernel
def _unsort(candidates: Candidates, similarities: NDArray[np.float32]) -> None:
    for point in range(len(candidates)):
        ranked = similarities[point].copy()
        for place in range(len(ranked)):
            similarities[point, candidates[point, place]] = ranked[place]
