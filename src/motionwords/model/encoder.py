"""From a description to a clip vector, with what was learned for each channel."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from motionwords.features.descriptors import Description
from motionwords.model.method import Channel
from motionwords.words.arrays import Floats
from motionwords.words.clustering import CLUSTERINGS
from motionwords.words.encoding import ENCODINGS
from motionwords.words.normalisation import Columns, learns_columns, measure_columns, normalise
from motionwords.words.projection import Projection, learn_projection
from motionwords.words.vocabulary import Vocabulary

Tally = list[Floats]
"""Word statistics, an array a channel. Those of separate stretches of video add up."""

_ROWS_AT_ONCE = 1024  # keeps the intermediate arrays in the processor's cache


@dataclass(frozen=True)
class ChannelEncoder:
    """One channel's recipe, and what it learned from the training clips."""

    channel: Channel
    projection: Projection | None
    vocabulary: Vocabulary
    columns: Columns | None = None

    @classmethod
    def learn(cls, channel: Channel, sample: NDArray[Any], seed: int) -> Self:
        """Learn the projection and the vocabulary from a sample of descriptors."""
        projection = None
        if channel.components is not None:
            projection = learn_projection(sample, channel.components, channel.kept)
        points = projection(sample) if projection else sample.astype(np.float32)
        return cls(
            channel, projection, CLUSTERINGS[channel.clustering](points, channel.words, seed)
        )

    @cached_property
    def width(self) -> int:
        """The length of this channel's part of the clip vector."""
        return len(self.finish(self.empty_tally()))

    def empty_tally(self) -> Floats:
        """The word statistics of no descriptors."""
        return ENCODINGS[self.channel.encoding].tally(self.vocabulary, self.vocabulary.means[:0])

    def points(self, values: NDArray[Any]) -> Floats:
        """Descriptors as the vocabulary sees them."""
        return self.projection(values) if self.projection else values.astype(np.float32)

    def tally(self, values: NDArray[Any]) -> Floats:
        """The word statistics of these descriptors."""
        total = self._tally(values[:_ROWS_AT_ONCE])
        for first in range(_ROWS_AT_ONCE, len(values), _ROWS_AT_ONCE):
            total += self._tally(values[first : first + _ROWS_AT_ONCE])
        return total

    def _tally(self, values: NDArray[Any]) -> Floats:
        channel, points, counts = self.channel, self.points(values), None
        if channel.emphasis:
            counts = np.exp(channel.emphasis * points[:, -channel.kept].clip(-3, 3))
        return ENCODINGS[channel.encoding].tally(self.vocabulary, points, counts)

    def finish(self, tally: Floats) -> Floats:
        """The encoding of a tally, not yet normalised."""
        return ENCODINGS[self.channel.encoding].finish(self.vocabulary, tally)

    def normalise(self, vectors: Floats) -> Floats:
        """Normalise and weight encodings, along the last axis."""
        return self.channel.weight * normalise(vectors, self.channel.normalisation, self.columns)


@dataclass(frozen=True)
class Encoder:
    """The clip vector is its channels' parts, end to end."""

    parts: tuple[ChannelEncoder, ...]

    @property
    def width(self) -> int:
        """The length of a clip vector."""
        return sum(part.width for part in self.parts)

    def tally(self, description: Description) -> Tally:
        """The word statistics of a stretch of video."""
        return [part.tally(description[part.channel.name].values) for part in self.parts]

    def vector(self, tally: Tally) -> Floats:
        """The clip vector for a tally."""
        counted = zip(self.parts, tally, strict=True)
        return np.concatenate([part.normalise(part.finish(own)) for part, own in counted])

    def unnormalised(self, tally: Tally) -> Floats:
        """The encodings, end to end: a row of what `fit_normalise` takes."""
        counted = zip(self.parts, tally, strict=True)
        return np.concatenate([part.finish(own) for part, own in counted])

    def fit_normalise(self, vectors: Floats) -> Self:
        """Normalise training vectors in place, and return the encoder that does the same."""
        fitted = []
        for part, block in zip(self.parts, self.split(vectors), strict=True):
            if learns_columns(part.channel.normalisation):
                part = replace(part, columns=measure_columns(block))
            for first in range(0, len(block), _ROWS_AT_ONCE):
                rows = block[first : first + _ROWS_AT_ONCE]
                rows[:] = part.normalise(rows)
            fitted.append(part)
        return type(self)(tuple(fitted))

    def split(self, vectors: Floats) -> list[Floats]:
        """Views of each channel's part of the vectors."""
        return np.split(vectors, np.cumsum([part.width for part in self.parts])[:-1], axis=-1)


def add_up(tallies: Iterable[Tally]) -> Tally:
    """The tally of several stretches together."""
    by_channel: Iterable[Sequence[Floats]] = zip(*tallies, strict=True)
    return [sum(rest, first) for first, *rest in by_channel]
