"""Timelines of recordings: the workers score pieces, and this process smooths the scores."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

from motionwords.errors import VideoError
from motionwords.extraction import Extraction, Piece, Source
from motionwords.model.trained import Model, name_of
from motionwords.records import Span, Timeline
from motionwords.timeline.rules import Rules
from motionwords.timeline.smoothing import Smoother
from motionwords.timeline.windows import MARGIN, TICK, windows_of
from motionwords.words.arrays import Floats


def scan(
    extraction: Extraction, model: Model, sources: Sequence[Source], rules: Rules
) -> Iterator[Timeline | VideoError]:
    """Each source's timeline in turn, or the reason why there is none."""
    scored = extraction.describe(
        model.extractor, sources, partial(_score, model), title="Reading", margin=MARGIN
    )
    size = len(model.labels) + 1
    for source, described in zip(sources, scored, strict=True):
        if isinstance(described, VideoError):
            yield described
            continue
        shares = np.concatenate(described.results)
        smoother = Smoother(np.zeros(size, np.float32), 6 * np.eye(size, dtype=np.float32), 300)
        states = [state for row in np.log(shares + 1e-3) for state in smoother.push(row)]
        spans, first = [], 0
        for state, run in groupby(states + smoother.finish()):
            last = first + len(list(run))
            start, end = round(first * TICK, 3), round(min(last * TICK, described.seconds), 3)
            confidence = float(shares[first:last, state].mean())
            if state and confidence >= rules.min_confidence and end - start >= rules.min_seconds:
                spans.append(Span(model.labels[state - 1], start, end, confidence))
            first = last
        yield Timeline(
            Path(name_of(source)), described.seconds, tuple(spans), (), described.warnings
        )


def _score(model: Model, piece: Piece) -> Floats:
    rows = [
        [0, *model.classifier.probabilities(model.encoder.vector(window.tally))]
        if window.moves
        else [1] + [0] * len(model.labels)
        for window in windows_of(model.encoder, piece)
    ]
    return np.array(rows, np.float32).reshape(-1, len(model.labels) + 1)
