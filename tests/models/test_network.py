"""The temporal convolution network: against its formula, its gradients, and what it can learn."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from motionwords.models.context import Tap
from motionwords.models.head import Head, LinearTerm
from motionwords.models.network import Convolution, Feed, Network
from motionwords.models.network_training import LAYERS, Batch, gradients, parameters, untrained
from motionwords.words.projection import Projection

COLUMNS = [slice(0, 3), slice(3, 5)]
FEED = Feed("x", Projection(np.eye(4, dtype="f"), np.zeros(4, "f")), 2.0)


def drawn(offsets=((-1, 0, 1), (-4, -2, 0)), seed=0):
    random = np.random.default_rng(seed)
    network = untrained([FEED], offsets, 5, random)
    for array in parameters(network):
        array += random.normal(0, 0.05, array.shape)
    return network


def plain_scores(network, values, step):
    def hidden(depth, at):
        if not 0 <= at < len(values):
            return np.zeros(network.entry.shape[1])
        if not depth:
            return values[at].clip(-2, 2) @ network.entry
        layer = network.layers[depth - 1]
        taps = zip(layer.offsets, np.hsplit(layer.weights, len(layer.offsets)), strict=True)
        total = layer.biases + sum(hidden(depth - 1, at + offset) @ each for offset, each in taps)
        return hidden(depth - 1, at) + np.maximum(total, 0)

    return hidden(len(network.layers), step) @ network.exit.matrix + network.exit.offset


@settings(max_examples=20)
@given(st.integers(1, 20), st.data())
def test_any_rows_get_the_scores_of_the_formula(count, data):
    network, values = drawn(), np.random.default_rng(count).normal(0, 1.5, (count, 4)).astype("f")
    rows = data.draw(st.lists(st.integers(0, count - 1), min_size=1, max_size=4))
    expected = [plain_scores(network, values, row) for row in rows]
    assert_allclose(network.scores({"x": values}, np.array(rows)), expected, atol=1e-4)


def test_scores_depend_on_nothing_beyond_the_reach():
    network, values, reach = drawn(LAYERS), np.zeros((200, 4), "f"), (-63, 63)
    assert network.reach == reach
    changed = values + 1
    changed[100 + reach[0] : 101 + reach[1]] = 0
    one, other = (network.scores({"x": each}, np.arange(200))[100] for each in (values, changed))
    assert_allclose(one, other, atol=1e-5)


def in_doubles(network):
    layers = tuple(
        Convolution(one.offsets, one.weights.astype(float), one.biases.astype(float))
        for one in network.layers
    )
    last = network.exit.matrix.astype(float), network.exit.offset.astype(float)
    return Network(network.feeds, network.entry.astype(float), layers, Projection(*last))


def plain_loss(network, batch):
    hidden = batch.values @ network.entry
    for layer in network.layers:
        hidden = hidden + layer.rectified(hidden)
    scores = hidden @ network.exit.matrix + network.exit.offset
    totals = (np.log(np.exp(scores[..., part]).sum(-1, keepdims=True)) for part in COLUMNS)
    logs = np.dstack([scores[..., part] - one for part, one in zip(COLUMNS, totals, strict=True)])
    return -(batch.weights * batch.targets * logs).sum()


def test_gradients_match_finite_differences():
    network, random = in_doubles(drawn()), np.random.default_rng(1)
    targets = np.dstack([random.dirichlet(np.ones(size), (9, 2)) for size in (3, 2)])
    weights = random.random((9, 2, 2)).repeat((3, 2), axis=2)
    batch = Batch(random.normal(size=(9, 2, 4)), targets, weights)
    for array, found in zip(parameters(network), gradients(network, batch, COLUMNS), strict=True):
        nudge, before = random.normal(0, 1e-7, array.shape), plain_loss(network, batch)
        array += nudge
        assert plain_loss(network, batch) - before == pytest.approx((found * nudge).sum(), rel=5e-3)
        array -= nudge


def test_a_blend_weighs_the_two_kinds_of_scores():
    random = np.random.default_rng(2)
    inputs, network = {"x": random.normal(size=(30, 4)).astype("f")}, drawn()
    term = LinearTerm(Tap("x", (-1, 1)), random.normal(size=(4, 5)).astype("f"))
    head = Head((term,), np.ones(5, "f"), 1.0)
    expected = 0.25 * head.scores(inputs) + 0.75 * network.scores(inputs, np.arange(30))
    assert_allclose(head.blended(network, 0.75).scores(inputs), expected, atol=1e-5)
    assert min(replace(head, network=network).offsets) == -5
