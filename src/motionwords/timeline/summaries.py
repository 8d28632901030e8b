"""Windows made small: all that a worker need send back of a tick."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from motionwords.features.descriptors import Extractor
from motionwords.features.glimpses import WithGlimpses
from motionwords.model.calibration import softmax
from motionwords.model.classifier import Classifier
from motionwords.model.encoder import Encoder
from motionwords.model.trained import Model
from motionwords.timeline.windows import SIDE_TICKS, Window
from motionwords.words.arrays import Floats

# A window is short, so it is less like any class than a clip is. One that reaches this share of
# the least familiarity of clips is as likely an action as not.
_FAMILIAR_SHARE, _FAMILIAR_DOUBT = 0.6, 0.08


class Summary(NamedTuple):
    """A window with `values` in place of its word statistics."""

    tick: int
    values: Floats
    moves: bool
    glimpse: Floats | None


class Lens(NamedTuple):
    """How to see a video: the descriptors, the windows' `side`, and how to `shorten` a vector."""

    extractor: Extractor
    encoder: Encoder
    side: int
    shorten: Callable[[Floats], Floats]

    def summarise(self, window: Window) -> Summary:
        """Sum a window up. A channel with no descriptors in it says nothing, even if centred."""
        vector = self.encoder.vector(window.tally)
        for part, tally in zip(self.encoder.split(vector), window.tally, strict=True):
            if not tally[:, 0].any():
                part[:] = 0
        return Summary(window.tick, self.shorten(vector), window.moves, window.glimpse)


def lens_of(model: Model, *, live: bool) -> Lens:
    """A model of spans wants words. One of clips gives its probabilities, the background first."""
    if model.spans:
        return span_lens(model, model.spans.basis)
    side = 1 if live else SIDE_TICKS
    return Lens(model.extractor, model.encoder, side, partial(_probabilities, model.classifier))


def span_lens(model: Model, basis: Floats | None) -> Lens:
    """The lens that gives a vector's words on `basis`, or without one the vector itself."""
    shorten = np.asarray if basis is None else partial(np.matmul, basis)
    return Lens(WithGlimpses(model.extractor), model.encoder, 1, shorten)


def _probabilities(classifier: Classifier, vector: Floats) -> Floats:
    share = classifier.familiarity(vector) / max(classifier.least_familiarity, 1e-3)
    unknown, known = softmax(np.float32([_FAMILIAR_SHARE, share]), 1 / _FAMILIAR_DOUBT)
    return np.array([unknown, *known * classifier.probabilities(vector)], np.float32)
