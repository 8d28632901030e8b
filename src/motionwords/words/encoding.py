"""From many points to one vector.

Every encoding has two steps. `tally` gives statistics that add up over any division of the
points, so that pieces of a video can be tallied apart; `finish` turns their sum into the vector.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from motionwords.words.arrays import Floats
from motionwords.words.vocabulary import Vocabulary, split_moments, sum_by_word


@dataclass(frozen=True)
class Encoding:
    """A tally has a row a word, and its first column counts that word's points."""

    _tally: Callable[[Vocabulary, Floats, Floats], Floats]
    finish: Callable[[Vocabulary, Floats], Floats]

    def tally(self, vocabulary: Vocabulary, points: Floats, counts: Floats | None = None) -> Floats:
        """The statistics of `points`, each counted once or as often as `counts` says."""
        counts = np.ones(len(points), np.float32) if counts is None else counts
        return self._tally(vocabulary, points, counts)

    def __call__(self, vocabulary: Vocabulary, points: Floats) -> Floats:
        """The vector of `points`, which have shape (n, width). No points give zeros."""
        return self.finish(vocabulary, self.tally(vocabulary, points))


def _count_words(vocabulary: Vocabulary, points: Floats, counts: Floats) -> Floats:
    by_word = np.bincount(vocabulary.nearest(points), counts, len(vocabulary))
    return by_word.astype(np.float32)[:, None]


def _sum_points(vocabulary: Vocabulary, points: Floats, counts: Floats) -> Floats:
    counted = np.column_stack([counts, points * counts[:, None]])
    return sum_by_word(counted, vocabulary.nearest(points), len(vocabulary))


def _fisher_vector(vocabulary: Vocabulary, tally: Floats) -> Floats:
    """With z = (x - mean) / deviation and shares q, over n points, each word gives

    sum(q z) / (n sqrt(weight)), then sum(q (z² - 1)) / (n sqrt(2 weight)).
    """
    counts, sums, squares = split_moments(tally)
    means, variances = vocabulary.means, vocabulary.variances
    residuals = sums - counts * means
    by_mean = residuals / np.sqrt(variances)
    by_spread = ((squares - means * (sums + residuals)) / variances - counts) * 0.5**0.5
    scale = _total(tally) * np.sqrt(vocabulary.weights)[:, None]
    return np.divide(np.hstack([by_mean, by_spread]), scale, dtype=np.float32).ravel()


def _broad_fisher_vector(vocabulary: Vocabulary, tally: Floats) -> Floats:
    """The Fisher vector against `broadened` words.

    The plain one measures what the mixture fails to explain, and a mixture learned from a few
    clips explains those very clips. Broad words leave the plain use of a word in the vector.
    """
    return _fisher_vector(vocabulary.broadened, tally)


def _residuals(vocabulary: Vocabulary, tally: Floats) -> Floats:
    return (tally[:, 1:] - tally[:, :1] * vocabulary.means).ravel()


def _counts(_: Vocabulary, tally: Floats) -> Floats:
    return tally[:, 0]


def _presence(_: Vocabulary, tally: Floats) -> Floats:
    return (tally[:, 0] > 0).astype(np.float32)


def _average(_: Vocabulary, tally: Floats) -> Floats:
    return tally[:, 1:].sum(axis=0) / _total(tally)


def _total(tally: Floats) -> float:
    return float(tally[:, 0].sum()) or 1.0


ENCODINGS = {
    "fisher": Encoding(Vocabulary.moments, _fisher_vector),
    "broad-fisher": Encoding(Vocabulary.moments, _broad_fisher_vector),
    "vlad": Encoding(_sum_points, _residuals),
    "counts": Encoding(_count_words, _counts),
    "binary": Encoding(_count_words, _presence),
    "mean": Encoding(_sum_points, _average),  # the same for any vocabulary; one word will do
}
