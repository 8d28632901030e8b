"""Training the temporal convolution network, by backpropagation on crops of the labelled steps.

A few people's recordings are little for a network, so each crop is disguised: it is stretched in
time, another crop and another recording's mean are added to it, and some of its inputs are dropped.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from motionwords.models.network import Convolution, Feed, Network, fed, overlap
from motionwords.models.step_sample import StepSample
from motionwords.models.targets import UNCODED
from motionwords.words.arrays import Floats, Indices
from motionwords.words.projection import Projection

LAYERS = [(-dilation, 0, dilation) for dilation in (1, 2, 4, 8, 16, 32)]  # they reach 12 s

_WIDTH = 64
_CROP_STEPS, _CROPS = 256, 2
_EPOCHS, _UPDATES = 80, (100, 1400)
_RATE, _WARM_UP, _DECAY, _MOMENTUM = 0.04, 0.15, 0.3, 0.9
_LOG_STRETCH, _OTHER_CROP, _DROPPED_VALUES, _DROPPED_FEEDS = 0.5, 0.4, 0.2, 0.1
_SMOOTHING = 0.1  # of each target, spread over all classes
_BALANCE = 0.5  # 1 would make every class weigh the same in all, and 0 every step
_MEAN_STEPS = 300  # a mean over this many says more of the recording than of an action


class Batch(NamedTuple):
    """Crops, as (step, crop, column). `weights` is the same for all the classes of one group."""

    values: Floats
    targets: Floats
    weights: Floats


def train_network(
    feeds: Sequence[Feed], sample: StepSample, columns: Sequence[slice], seed: int
) -> Network:
    """A network that scores the classes of each group of labels.

    Its scores are scaled as a regression's to one-hot classes: a certain class leads by about 1.
    """
    random = np.random.default_rng(seed)
    network = untrained(feeds, LAYERS, columns[-1].stop, random)
    epoch = np.count_nonzero((sample.steps.classes != UNCODED).any(axis=1)) / _CROP_STEPS / _CROPS
    n_updates = int(np.clip(_EPOCHS * epoch, *_UPDATES))
    arrays = parameters(network)
    momenta = list(map(np.zeros_like, arrays))
    for number, batch in enumerate(_batches(feeds, sample, columns, n_updates, random), 1):
        done = number / (n_updates + 1)
        rate = _RATE * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        for each in zip(arrays, gradients(network, batch, columns), momenta, strict=True):
            _muon(*each, rate)
    sizes = np.array([part.stop - part.start for part in columns])
    leads = np.log1p(sizes * (1 / _SMOOTHING - 1)).repeat(sizes).astype(np.float32)
    return replace(
        network, exit=Projection(network.exit.matrix / leads, network.exit.offset / leads)
    )


def untrained(
    feeds: Sequence[Feed],
    offsets: Sequence[tuple[int, ...]],
    n_classes: int,
    random: np.random.Generator,
) -> Network:
    """A network with small random weights."""

    def drawn(n_summed: int, *shape: int) -> Floats:
        return random.standard_normal(shape, np.float32) / math.sqrt(3 * n_summed)

    n_values = sum(len(feed.projection.offset) for feed in feeds)
    layers = tuple(
        Convolution(
            each,
            drawn(len(each) * _WIDTH, _WIDTH, len(each) * _WIDTH),
            np.zeros(_WIDTH, np.float32),
        )
        for each in offsets
    )
    exit_ = Projection(drawn(_WIDTH, _WIDTH, n_classes), np.zeros(n_classes, np.float32))
    return Network(tuple(feeds), drawn(n_values, n_values, _WIDTH), layers, exit_)


def parameters(network: Network) -> list[Floats]:
    """The arrays that are learned, from the last to the first."""
    layers = (array for layer in network.layers[::-1] for array in (layer.weights, layer.biases))
    return [network.exit.matrix, network.exit.offset, *layers, network.entry]


def gradients(network: Network, batch: Batch, columns: Sequence[slice]) -> list[Floats]:
    """Those of the weighted cross-entropy, summed over the groups, in the order of `parameters`."""
    count, n_crops, _ = batch.values.shape
    hidden = (_flat(batch.values) @ network.entry).reshape(count, n_crops, -1)
    passed = []
    for layer in network.layers:
        rectified = layer.rectified(hidden)
        passed.append((layer, hidden, rectified > 0))
        hidden = np.add(hidden, rectified, out=rectified)
    errors = network.exit(_flat(hidden))
    for part in columns:
        odds = np.exp(errors[:, part] - errors[:, part].max(axis=1, keepdims=True))
        errors[:, part] = odds / odds.sum(axis=1, keepdims=True)
    errors = (errors - _flat(batch.targets)) * _flat(batch.weights)
    found, back = [_flat(hidden).T @ errors, errors.sum(axis=0)], errors @ network.exit.matrix.T
    for layer, hidden, is_active in reversed(passed):
        gated = back.reshape(hidden.shape) * is_active
        by_offset = np.zeros((count, n_crops, len(layer.offsets), hidden.shape[-1]), back.dtype)
        for number, offset in enumerate(layer.offsets):
            here, there = overlap(count, offset)
            by_offset[there, :, number] = gated[here]
        spread = by_offset.reshape(len(back), -1)
        found += [_flat(hidden).T @ spread, _flat(gated).sum(axis=0)]
        back += spread @ layer.weights.T
    return [*found, _flat(batch.values).T @ back]


def _muon(array: Floats, gradient: Floats, momentum: Floats, rate: float) -> None:
    """Muon (Jordan and others, 2024): Nesterov's momentum with its singular values evened out.

    Adam needs more updates to learn as much. The array and its momentum change in place.
    """
    momentum *= _MOMENTUM
    momentum += gradient
    update = np.atleast_2d(gradient + _MOMENTUM * momentum)
    update /= math.sqrt(np.vdot(update, update)) + 1e-12
    if array.ndim > 1:
        wide = update if len(update) <= update.shape[1] else update.T
        for _ in range(4):  # Newton-Schulz iterations
            gram = wide @ wide.T
            polynomial = 2.0315 * (gram @ gram) - 4.775 * gram
            polynomial.flat[:: len(gram) + 1] += 3.4445
            wide = polynomial @ wide
        update = wide if wide.shape == update.shape else wide.T
    array *= 1 - rate * _DECAY
    array -= rate * update.reshape(array.shape)


def _batches(
    feeds: Sequence[Feed],
    sample: StepSample,
    columns: Sequence[slice],
    count: int,
    random: np.random.Generator,
) -> Iterator[Batch]:
    values = fed(feeds, sample.steps.inputs)
    n_rows, widths = len(values), [len(feed.projection.offset) for feed in feeds]
    stretches = np.exp(random.uniform(-_LOG_STRETCH, _LOG_STRETCH, (count, 1, _CROPS)))
    steps = np.rint(np.arange(-_CROP_STEPS // 2, _CROP_STEPS // 2)[:, None] * stretches)
    crops = (random.choice(sample.rows, (count, 1, _CROPS)) + steps.astype(np.intp)) % n_rows
    targets, weights = _targets(sample, columns, np.bincount(crops.ravel(), minlength=n_rows))
    means = np.array(
        [one.mean(axis=0) for one in np.array_split(values, n_rows // _MEAN_STEPS + 1)]
    )
    means -= means.mean(axis=0)
    others = _OTHER_CROP * values
    for rows in crops:
        shown = values[rows]
        shown += others[(rows + random.integers(n_rows, size=_CROPS)) % n_rows]
        shown += random.standard_normal((_CROPS, 1), np.float32) * random.choice(means, _CROPS)
        is_kept = (random.random((_CROPS, len(feeds))) >= _DROPPED_FEEDS).repeat(widths, axis=1)
        is_kept &= random.random(is_kept.shape) >= _DROPPED_VALUES
        shown *= is_kept / np.float32((1 - _DROPPED_FEEDS) * (1 - _DROPPED_VALUES))
        yield Batch(shown, targets[rows], weights[rows])


def _targets(sample: StepSample, columns: Sequence[slice], shown: Indices) -> tuple[Floats, Floats]:
    """Every row's targets and weights, given how often it is `shown`. Margins weigh nothing."""
    steps = sample.steps
    targets, weights = np.zeros((2, len(shown), columns[-1].stop), np.float32)
    trust = np.interp(steps.rows, sample.rows, sample.trust)
    for classes, part in zip(steps.classes.T, columns, strict=True):
        size = part.stop - part.start
        targets[steps.rows, part] = ((1 - _SMOOTHING) * np.eye(size) + _SMOOTHING / size)[classes]
        balance = (1 + np.bincount(classes + 1, shown[steps.rows]))[classes + 1] ** -_BALANCE
        weights[steps.rows, part] = np.select(
            [classes > 0, classes == 0], [balance, balance * trust]
        )[:, None]
    return targets, weights / weights.max()


def _flat(crops: Floats) -> Floats:
    return crops.reshape(-1, crops.shape[-1])
