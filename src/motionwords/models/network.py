"""A temporal convolution network: dilated, residual, and small enough for NumPy.

It has the form of one stage of MS-TCN (Abu Farha and Gall, 2019).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from motionwords.models.context import Inputs
from motionwords.words.arrays import Floats, Indices, in_blocks
from motionwords.words.projection import Projection

_FURTHEST = 1000  # steps


@dataclass(frozen=True)
class Feed:
    """An input, projected. The `limit` keeps what training never saw from deciding everything."""

    source: str
    projection: Projection
    limit: float

    def __call__(self, values: Floats) -> Floats:
        return in_blocks(self.projection, values).clip(-self.limit, self.limit)


@dataclass(frozen=True)
class Convolution:
    """x[t] + relu(biases + Σ x[t + offset] @ its weights). `weights` has those side by side."""

    offsets: tuple[int, ...]
    weights: Floats
    biases: Floats

    def __post_init__(self) -> None:
        if not -_FURTHEST <= min(self.offsets) <= 0 <= max(self.offsets) <= _FURTHEST:
            raise ValueError("its network reaches too far")

    def rectified(self, hidden: Floats) -> Floats:
        """The second term. Time is the first axis, and nothing lies beyond its ends."""
        count, width = len(hidden), hidden.shape[-1]
        products = (hidden.reshape(-1, width) @ self.weights).reshape(*hidden.shape[:-1], -1, width)
        sums = np.empty_like(hidden)
        sums[:] = self.biases
        for number, offset in enumerate(self.offsets):
            here, there = overlap(count, offset)
            sums[here] += products[there, ..., number, :]
        return np.maximum(sums, 0, out=sums)


@dataclass(frozen=True)
class Network:
    """The `feeds` side by side, times `entry`, through the `layers`, to a score for each class."""

    feeds: tuple[Feed, ...]
    entry: Floats
    layers: tuple[Convolution, ...]
    exit: Projection

    @cached_property
    def reach(self) -> tuple[int, int]:
        """The earliest and the latest offset from a step that its scores depend on."""
        offsets = [layer.offsets for layer in self.layers]
        return sum(map(min, offsets)), sum(map(max, offsets))

    def scores(self, inputs: Inputs, rows: Indices) -> Floats:
        """A row for each of the `rows` of a shot. As in training, nothing lies beyond its ends."""
        first, end = max(rows.min() + self.reach[0], 0), rows.max() + self.reach[1] + 1
        within = {feed.source: inputs[feed.source][first:end] for feed in self.feeds}
        hidden = fed(self.feeds, within) @ self.entry
        for layer in self.layers:
            hidden += layer.rectified(hidden)
        return self.exit(hidden[rows - first])


def fed(feeds: Sequence[Feed], inputs: Inputs) -> Floats:
    """The feeds side by side."""
    return np.concatenate([feed(inputs[feed.source]) for feed in feeds], axis=1)


def overlap(count: int, offset: int) -> tuple[slice, slice]:
    """Of `count` steps, those that have a step at `offset` from them, and those steps."""
    length, first = max(count - abs(offset), 0), max(-offset, 0)
    return slice(first, first + length), slice(first + offset, first + offset + length)
