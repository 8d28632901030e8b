"""Where and when the evidence for a label lies, by the classifier's own weights.

Descriptors are grouped into small cells of space and time. A cell's evidence is how much higher
the label's score is with it than without it. That takes only a tally, so it serves every encoding
and normalisation. The difference is averaged over companies that hold from few to most of the
other cells (an estimate of the Shapley value), since in full company a cell whose words also occur
elsewhere would seem to count for nothing.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from motionwords.extraction import PIECE_SECONDS, Piece
from motionwords.features.descriptors import RADIUS, TIME, Descriptors, X, Y
from motionwords.model.encoder import ChannelEncoder
from motionwords.model.trained import Model
from motionwords.words.arrays import Floats

CELL_SECONDS = 0.2
EVIDENCE = 4

Marks = Floats
"""A row a cell, in order of time: its place as in `Descriptors`, then its EVIDENCE."""

_COMPANIES = (1 / 8, 3 / 8, 5 / 8, 7 / 8)
_LEAST_RADIUS = 1 / 16


def weigh_piece(model: Model, label: str, piece: Piece) -> Marks:
    """The evidence for `label` within one piece, which is judged as a clip of its own."""
    weights = model.encoder.split(model.classifier.weights[model.labels.index(label)])
    rows = [
        row
        for part, own in zip(model.encoder.parts, weights, strict=True)
        for row in _weigh_channel(part, own, piece.description[part.channel.name])
    ]
    marks = np.array(rows, np.float32).reshape(-1, EVIDENCE + 1)
    if piece.index:  # a short last piece shares its score among fewer cells
        marks[:, EVIDENCE] *= (piece.end - piece.start) / PIECE_SECONDS
    return marks[marks[:, TIME].argsort(kind="stable")]


def _weigh_channel(
    part: ChannelEncoder, weights: Floats, found: Descriptors
) -> Iterator[tuple[float, ...]]:
    def score(tally: Floats) -> float:
        return float(part.normalise(part.finish(tally)) @ weights)

    if not found:
        return
    places = found.places.copy()
    places[:, RADIUS] = places[:, RADIUS].clip(_LEAST_RADIUS)
    cells = _number_cells(places)
    by_cell = np.split(cells.argsort(), np.bincount(cells).cumsum()[:-1])
    turns = np.random.default_rng(0).permutation(len(by_cell)) / len(by_cell)
    companies = [part.tally(found.values[turns[cells] < share]) for share in _COMPANIES]
    scores = [score(company) for company in companies]
    for rows, turn in zip(by_cell, turns, strict=True):
        own = part.tally(found.values[rows])
        gains = [
            whole - score(company - own) if turn < share else score(company + own) - whole
            for share, company, whole in zip(_COMPANIES, companies, scores, strict=True)
        ]
        yield *places[rows].mean(axis=0), sum(gains) / len(gains)


def _number_cells(places: Floats) -> NDArray[np.intp]:
    """A number for each place. A cell is about as wide as the radius of its descriptors."""
    sides = 2 ** np.log2(places[:, [RADIUS]]).round()
    keys = np.hstack([places[:, [TIME]] // CELL_SECONDS, sides, places[:, [X, Y]] // sides])
    return np.unique(keys, axis=0, return_inverse=True)[1].ravel()
