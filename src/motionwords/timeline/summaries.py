"""Windows made small: all that a worker need send back of a tick."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from motionwords.features.dense import SLICE_SECONDS
from motionwords.features.descriptors import Extractor
from motionwords.features.extractors import dense_in
from motionwords.features.glimpses import WithGlimpses
from motionwords.model.calibration import softmax
from motionwords.model.classifier import Classifier
from motionwords.model.encoder import Encoder, Tally
from motionwords.model.trained import Model
from motionwords.timeline.windows import SIDE_TICKS, Window
from motionwords.words.arrays import Floats

# A window shows a known action if it is more than half as like a class as clips are, or if the
# SVM is clear about it. There are floors, as a few clips give only a rough idea of either.
_SHARE_OF_FAMILIARITY, _LEAST_FAMILIARITY = 0.6, 0.1
_CLEAR_SCORE = 0.36  # of the way from the mean of the classes' targets up to a member's
_DOUBT = 0.25  # of a bar; this far past it, the odds are 7 to 1
_LEAST_SHARPNESS = 4.0


class Summary(NamedTuple):
    """A window with `values` in place of its word statistics."""

    tick: int
    moves: bool
    glimpse: Floats | None
    values: Floats


@dataclass(frozen=True)
class Lens:
    """How to see a video: the descriptors, the windows' `side`, and how to `shorten` vectors."""

    extractor: Extractor
    encoder: Encoder
    side: int
    shorten: Callable[[Floats], Floats]

    @cached_property
    def spacing(self) -> float:
        """The least time from one moment that has descriptors of motion to the next."""
        return SLICE_SECONDS if dense_in(self.extractor) else 0.0

    def summarise(self, windows: Iterable[Window]) -> list[Summary]:
        """Sum windows up, all at once, which is several times quicker than one by one."""
        facts, vectors = [], []
        for window in windows:
            facts.append((window.tick, window.moves, window.glimpse))
            vectors.append(self._vector(window.tally))
        shortened = self.shorten(np.array(vectors)) if vectors else ()
        return [Summary(*own, values.copy()) for own, values in zip(facts, shortened, strict=True)]

    def _vector(self, tally: Tally) -> Floats:
        """A channel without descriptors says nothing, even one that is centred."""
        return np.concatenate(
            [
                part.normalise(part.finish(own)) if own[:, 0].any() else blank
                for part, own, blank in zip(self.encoder.parts, tally, self._blanks, strict=True)
            ]
        )

    @cached_property
    def _blanks(self) -> list[Floats]:
        return [np.zeros(part.width, np.float32) for part in self.encoder.parts]


def lens_of(model: Model, *, live: bool) -> Lens:
    """A model of spans wants words. One of clips gives its probabilities, the background first."""
    if model.spans:
        return span_lens(model, model.spans.basis)
    side = 1 if live else SIDE_TICKS
    return Lens(
        WithGlimpses(model.extractor),
        model.encoder,
        side,
        partial(_probabilities, model.classifier),
    )


def span_lens(model: Model, basis: Floats | None) -> Lens:
    """The lens that gives a vector's words on `basis`, or without one the vector itself."""
    shorten = np.asarray if basis is None else partial(_words, basis)
    return Lens(WithGlimpses(model.extractor), model.encoder, 1, shorten)


def _words(basis: Floats, vectors: Floats) -> Floats:
    return vectors @ basis.T


def _probabilities(classifier: Classifier, vectors: Floats) -> Floats:
    scores = classifier.scores(vectors)
    bar = max(_SHARE_OF_FAMILIARITY * classifier.least_familiarity, _LEAST_FAMILIARITY)
    likeness = classifier.familiarity(vectors) / bar
    clarity = (scores.max(axis=1) - scores.mean(axis=1)) / (2 - 2 / scores.shape[1]) / _CLEAR_SCORE
    known = (1 + np.tanh((np.maximum(likeness, clarity) - 1) / _DOUBT).clip(-0.999))[:, None] / 2
    shares = softmax(scores, max(classifier.sharpness, _LEAST_SHARPNESS))
    return np.hstack([1 - known, known * shares], dtype=np.float32)
