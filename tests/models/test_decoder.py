import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motionwords.features.streams import FeatureSequence
from motionwords.models.context import Tap
from motionwords.models.decoder import Onset
from motionwords.models.decoder_presets import clip_decoder, made_live, span_decoder
from motionwords.models.head import Head, LinearTerm
from motionwords.models.hmm import Smoother, build_hmm
from motionwords.models.rules import Rules
from motionwords.models.segmenter import Segmenter, Segmenting
from motionwords.models.segments import Segments
from motionwords.models.targets import fit_hmm
from motionwords.models.tuning import HeldOut, decode, wrong_events
from motionwords.records import STEP, Track


def chain_of(seconds, successions=0):
    steps = np.divide(seconds, STEP)
    phases = np.r_[1, np.clip(steps[1:] // 3, 1, 5)].astype(int)
    counts = np.ones((len(steps),) * 2) + successions
    return build_hmm(tuple("abc"[: len(steps) - 1]), steps, counts, phases, 0.01)


def smoothed(chain, evidence, lag, may_start=True):
    smoother, decided = Smoother(chain, None), []
    for known in range(1, len(evidence) + 1):
        rows = evidence[len(decided) : known]
        due = len(rows) - lag * (known < len(evidence))
        decided += smoother.decide(rows, np.full(len(rows), may_start), due).tolist()
    return decided


def by_every_path(chain, evidence):
    """Each step's likeliest class, from the probability of every sequence of states."""
    totals = np.zeros(evidence.shape)
    for path in itertools.product(range(len(chain.states)), repeat=len(evidence)):
        classes = np.take(chain.states, path)
        chance = (chain.opening @ chain.transitions)[path[0]] * chain.transitions[
            path[:-1], path[1:]
        ].prod()
        steps = np.arange(len(path))
        totals[steps, classes] += chance * np.exp(evidence[steps, classes].sum())
    return totals.argmax(axis=1).tolist()


@pytest.mark.parametrize("seed", range(4))
def test_a_long_lag_gives_the_exact_answer_and_none_uses_only_the_past(seed):
    chain = chain_of([1, 1.3, 0.5], [[0, 5, 1], [1, 0, 3], [2, 0, 0]])
    evidence = np.random.default_rng(seed).normal(0, 3, (5, 3))
    assert smoothed(chain, evidence, 50) == by_every_path(chain, evidence)
    prefixes = [by_every_path(chain, evidence[:count])[-1] for count in range(1, 6)]
    assert smoothed(chain, evidence, 0) == prefixes


@given(st.integers(0, 9), st.integers(0, 40))
def test_every_step_is_decided_once(lag, count):
    truth = [(step // 8) % 3 for step in range(count)]
    assert smoothed(chain_of([2, 0.5, 0.5]), 30 * np.eye(3)[truth], lag) == truth


def test_an_action_lasts_as_long_as_it_was_taught_to():
    chain = chain_of([9, 4, 1])
    assert np.allclose(chain.transitions.sum(axis=1), 1)
    for kind, seconds in enumerate((9, 4, 1)):
        assert (
            STEP / (1 - chain.transitions.diagonal()[np.equal(chain.states, kind)])
        ).sum() == pytest.approx(seconds, rel=1e-4)


def test_what_came_before_settles_a_tie():
    evidence = np.repeat([[0, 9, 0, 0], [0, 0, 9, 9]], 10, axis=0)
    for follower in (2, 3):
        successions = np.zeros((4, 4))
        successions[1, follower] = 9
        assert smoothed(chain_of([2] * 4, successions), evidence, 50)[-1] == follower


def test_nothing_starts_where_nothing_may():
    evidence = np.repeat([[9, 0], [0, 2]], 10, axis=0)
    assert any(smoothed(chain_of([2, 2]), evidence, 50))
    assert not any(smoothed(chain_of([2, 2]), evidence, 50, may_start=False))


def test_tuning_decodes_as_a_timeline_does():
    chain = chain_of([1, 1.3, 0.5])
    odds = np.random.default_rng(0).normal(0, 1, (200, 3))
    odds[:5, 0] = 9  # so that how it may begin makes no difference
    held_out = HeldOut(odds, np.ones((200, 1)), 0 * odds, np.ones(200, bool), None)
    decoder = span_decoder([chain], least_steps=2)
    expected = smoothed(chain, decoder.emission.weight * odds, 300)
    assert decode(decoder, held_out)[0].tolist() == expected


def announced(classes, sure=0.8, block=1, **rules):
    decoder = replace(clip_decoder(("a", "b")), least_steps=2)
    segments, events = Segments("ab", decoder, Rules(**rules), first=5), []
    for first in range(0, len(classes), block):
        kinds = np.array(list(classes[first : first + block]), int)
        events += segments.push(kinds, np.full((len(kinds), 3), sure))
    return [
        (kind, span.label, span.start, span.end) for kind, span in (*events, *segments.finish())
    ]


@given(st.text("012", max_size=30), st.integers(2, 9))
def test_the_size_of_the_blocks_changes_no_span(classes, block):
    assert announced(classes, block=block)[1::2] == announced(classes)[1::2]


def test_events_come_in_pairs_and_a_single_step_changes_nothing():
    assert announced("001112110222") == [
        ("start", "a", 1.4, 1.8),
        ("end", "a", 1.4, 2.8),
        ("start", "b", 2.8, 3.2),
        ("end", "b", 2.8, 3.4),
    ]


def test_the_rules_hold_back_what_is_short_or_unsure():
    assert [own[1] for own in announced("1112222200", min_seconds=1)] == ["b", "b"]
    assert not announced("11111", sure=0.4, min_confidence=0.5)


def test_an_event_is_wrong_if_it_is_missed_made_up_or_found_twice():
    truth, found = (np.array(list(text), int) for text in ("011100220011", "010101000011"))
    assert np.flatnonzero(wrong_events(found, truth)).tolist() == [3, 5, 6]


def test_a_short_rare_action_needs_less_evidence_than_a_long_one():
    def is_found(length):
        hmm = fit_hmm(("a",), [np.r_[np.zeros(600), np.ones(length), np.zeros(600)].astype(int)])
        evidence = np.tile([0.0, -3], (40, 1))
        evidence[20:23, 1] = 1.5
        return any(smoothed(hmm, evidence, 300))

    assert (is_found(3), is_found(15)) == (True, False)


def segmenter_of(*groups, offsets=(0,), temperature=0.1):
    """Its scores are the mean of the input `x` at the offsets, and everything always moves."""
    decoder = replace(span_decoder(groups, least_steps=2), onset=Onset(0, 0, least=0))
    size = decoder.columns[-1].stop
    term = LinearTerm(Tap("x", offsets), np.eye(size, dtype="f"))
    return Segmenter((), None, Head((term,), np.zeros(size, "f"), temperature), None, decoder)


def events_of(segmenter, scores, block=1):
    """Each event with its span's steps, after the number of steps that had been given by then."""
    ones = np.ones((len(scores), 1), "f")
    values = {"x": np.float32(scores), "energy": 99 * ones, "moves": ones > 0}
    shot, segmenting = (
        FeatureSequence(Track(), 0, len(scores), values),
        Segmenting(segmenter, Rules()),
    )
    timed = [
        (min(first + block, shot.end), event)
        for first in range(0, shot.end, block)
        for _, event in segmenting.push_inputs(shot.between(first, first + block))
    ]
    timed += [(shot.end, event) for _, event in segmenting.finish()]
    return [
        (known, kind, span.label, round(span.start / STEP), round(span.end / STEP))
        for known, (kind, span) in timed
    ]


@given(st.integers(0, 99), st.booleans(), st.integers(2, 40))
def test_the_size_of_the_blocks_changes_no_event(seed, is_live, block):
    segmenter = segmenter_of(chain_of([1, 1.3, 0.5]), chain_of([1, 1]), offsets=(-1, 0, 2))
    short = replace(segmenter, decoder=replace(segmenter.decoder, lag=3))
    segmenter, scores = (
        made_live(segmenter) if is_live else short,
        np.random.default_rng(seed).normal(0, 1, (60, 5)),
    )
    one, other = ([event[1:] for event in events_of(segmenter, scores, n)] for n in (1, block))
    assert one == other


def test_a_long_recording_is_decoded_as_if_all_at_once():
    chain, scores = chain_of([1, 1.3, 0.5]), np.random.default_rng(0).normal(0, 1, (3000, 3))
    segmenter = segmenter_of(chain, offsets=(-9, 0, 9))
    at_once = replace(segmenter, decoder=replace(segmenter.decoder, lag=3000))
    one, other = ([e[1:] for e in events_of(each, scores, 500)] for each in (segmenter, at_once))
    assert one == other
    assert len(one) > 50


def test_live_a_clear_start_is_told_at_once_and_a_faint_one_later_but_dated_back():
    live, truth = made_live(segmenter_of(chain_of([20, 8]))), np.repeat([0, 1], 40)
    clear, faint = (events_of(live, lead * np.eye(2)[truth])[0] for lead in (1, 0.1))
    assert clear[1:4] == faint[1:4] == ("start", "a", 40)
    assert clear[0] <= 43 < 50 < faint[0] <= 42 + live.decoder.lag


def test_live_a_doubt_that_passes_raises_no_alarm():
    scores = np.tile([0.3, 0], (80, 1))
    scores[40:46] = 0, 0.25
    live = made_live(segmenter_of(chain_of([20, 8])))
    assert events_of(replace(live, decoder=replace(live.decoder, lag=0)), scores)
    assert not events_of(live, scores)


def test_live_a_doubt_in_one_group_holds_up_no_other():
    other = replace(chain_of([8, 8]), labels=("z",))
    scores = np.hstack([np.eye(2)[np.repeat([0, 1], 40)], np.zeros((80, 2))])
    events = events_of(made_live(segmenter_of(chain_of([20, 8]), other)), scores)
    assert next(known for known, _, label, *_ in events if label == "a") <= 43
