"""Choosing a decoder's weights and calibrating its spans, on a head's held-out scores."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from motionwords.models.calibration import fit_platt
from motionwords.models.decoder import Decoder
from motionwords.models.segments import runs
from motionwords.models.selection import Choices, Options, choose
from motionwords.models.targets import UNCODED, Classes
from motionwords.models.training_steps import TrainingSteps
from motionwords.words.arrays import Flags, Floats, Indices

EVIDENCE, HANDICAP = "evidence weight", "background handicap"

_BLOCK_STEPS = 300  # blocks are decoded side by side
_PART_STEPS = 50  # mistakes this far apart are taken to be independent
_EVENT_COST = 6.0  # steps of the wrong class that are as bad as an event missed or made up
_RARELY_STILL = 0.03  # of an action's steps
_STILL_COST = 0.7  # in log-likelihood, a step
_BALANCE = 0.25
_BEGINNINGS = (1, 2, 5, 12, 30)  # steps after which a span that goes on is sampled


class HeldOut(NamedTuple):
    """For each step: the classes' log-odds, what the emission and the onset say, and the truth."""

    odds: Floats
    trust: Floats
    stillness: Floats
    may_start: Flags
    truth: Classes


def tune_decoder(decoder: Decoder, held_out: HeldOut, options: Options) -> Choices:
    """The emission's weight, and how much to take off the background's score."""
    weights = [_balance(truth) for truth in held_out.truth.T]

    def mistakes(choices: Choices) -> NDArray[np.float64]:
        odds = held_out.odds - choices[HANDICAP] * is_background(decoder)
        found = decode(weighted(decoder, choices[EVIDENCE]), held_out._replace(odds=odds))
        costs = np.zeros(len(odds))
        for classes, truth, weight in zip(found, held_out.truth.T, weights, strict=True):
            costs += weight * (classes != truth) + _EVENT_COST * wrong_events(classes, truth)
        return np.add.reduceat(costs, np.arange(0, len(costs), _PART_STEPS))

    return choose(options, mistakes)


def calibrate_decoder(decoder: Decoder, held_out: HeldOut, probabilities: Floats) -> Decoder:
    """Make a span's confidence the chance that its label is true for most of it."""
    wholes, beginnings = [], []
    groups = zip(decode(decoder, held_out), held_out.truth.T, decoder.columns, strict=True)
    for classes, truth, columns in groups:
        for first, end in runs(classes).tolist():
            kind, coded = classes[first], truth[first:end][truth[first:end] != UNCODED]
            if kind and end - first >= decoder.least_steps and 2 * len(coded) >= end - first:
                shares = probabilities[first:end, columns][:, kind]
                is_right = np.mean(coded == kind) > 0.5
                wholes.append((shares.mean(), is_right))
                lengths = (n for n in _BEGINNINGS if decoder.least_steps <= n <= len(shares))
                beginnings += [(shares[:n].mean(), is_right) for n in lengths]
    if not wholes:
        return decoder
    means, rights = map(np.array, zip(*wholes, strict=True))
    whole = fit_platt(means, rights)
    # These beginnings were placed in hindsight, where a class is at its least sure. That would
    # flatten the line, and leave an alarm's threshold little to choose between.
    means, rights = map(np.array, zip(*beginnings, strict=True))
    start = fit_platt(means, rights, least_slope=1.0)
    return replace(decoder, calibration=whole, start_calibration=start)


def decode(decoder: Decoder, held_out: HeldOut) -> list[Indices]:
    """Each group's likeliest class at each step."""
    count = len(held_out.odds)
    n_blocks = -(-count // _BLOCK_STEPS)
    steps = np.arange(n_blocks * -(-count // n_blocks)).clip(max=count - 1).reshape(n_blocks, -1).T
    evidence = decoder.emission.weight * held_out.trust * held_out.odds + held_out.stillness
    found, may_start = [], held_out.may_start[steps]
    for hmm, columns in zip(decoder.groups, decoder.columns, strict=True):
        likelihoods = hmm.likelihoods(evidence[:, columns][steps])
        anywhere = np.ones((n_blocks, len(hmm.states)))  # a block may begin amid an action
        beliefs = hmm.forward(anywhere, likelihoods, may_start)
        posterior = hmm.posterior(hmm.smoothed(beliefs, likelihoods, may_start))
        found.append(posterior.argmax(axis=-1).T.ravel()[:count])
    return found


def with_stillness(decoder: Decoder, steps: TrainingSteps) -> Decoder:
    """The decoder in which a still picture speaks against the actions that were hardly ever still.

    Among the other classes it decides nothing, or the stillest would win every long pause.
    """
    emission, terms = decoder.emission, []
    motion = emission.motion.of(steps.inputs[emission.motion.source], steps.rows)
    is_still = motion[:, 0] < emission.still_below
    for hmm, classes in zip(decoder.groups, steps.classes.T, strict=True):
        counts = np.bincount(classes + 1, minlength=hmm.n_classes + 1)
        still = np.bincount(classes + 1, is_still, len(counts))
        terms += [0.0, *(-_STILL_COST * (still < _RARELY_STILL * counts))[2:]]
    return replace(decoder, emission=replace(emission, if_still=np.array(terms, np.float32)))


def weighted(decoder: Decoder, weight: float) -> Decoder:
    """The decoder with another emission weight."""
    return replace(decoder, emission=replace(decoder.emission, weight=weight))


def is_background(decoder: Decoder) -> Floats:
    """1 in the column of each group's background, and 0 in the others."""
    firsts = [columns.start for columns in decoder.columns]
    return np.isin(np.arange(decoder.columns[-1].stop), firsts).astype(np.float32)


def wrong_events(found: Indices, truth: Classes) -> NDArray[np.float64]:
    """1 where a true span begins that none touches, or a found one that is not the first to."""
    wrong, true_runs = np.zeros(len(truth)), runs(truth)
    touched: set[int] = set()
    starts = true_runs[:, 0].repeat(np.diff(true_runs).ravel())
    for first, end in runs(found).tolist():
        if found[first] and (truth[first:end] != UNCODED).any():
            hits = set(starts[first:end][truth[first:end] == found[first]].tolist()) - touched
            wrong[first] += not hits
            touched.update(sorted(hits)[:1])
    wrong[[first for first in true_runs[:, 0] if truth[first] > 0 and first not in touched]] += 1
    return wrong


def _balance(truth: Classes) -> NDArray[np.float64]:
    """Weights under which a rare class counts for more, and uncoded time for nothing."""
    weights = np.where(truth == UNCODED, 0, np.bincount(truth + 1)[truth + 1] ** -_BALANCE)
    return weights * np.count_nonzero(weights) / max(weights.sum(), 1e-9)
