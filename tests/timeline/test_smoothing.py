import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motionwords.model.spans import Tier
from motionwords.timeline.events import Announcer
from motionwords.timeline.rules import Rules
from motionwords.timeline.smoothing import Chain, Smoother
from motionwords.timeline.thinning import Thinned
from motionwords.timeline.windows import TICK


def chain_of(seconds, successions=None):
    size = len(seconds)
    successions = np.zeros((size, size)) if successions is None else np.array(successions)
    return Chain(Tier(tuple("abc"[: size - 1]), np.float32(seconds), successions))


def smoothed(chain, evidence, lag, **options):
    smoother = Smoother(chain, lag)
    return [kind for row in evidence for kind in smoother.push(row, **options)] + smoother.finish()


def by_every_path(chain, evidence):
    """Each tick's likeliest class, from the probability of every sequence of states."""
    totals = np.zeros(evidence.shape)
    for path in itertools.product(range(len(chain.classes)), repeat=len(evidence)):
        classes = chain.classes[list(path)]
        chance = (chain.opening @ chain.moves)[path[0]] * chain.moves[path[:-1], path[1:]].prod()
        ticks = np.arange(len(path))
        totals[ticks, classes] += chance * np.exp(evidence[ticks, classes].sum())
    return totals.argmax(axis=1).tolist()


@pytest.mark.parametrize("seed", range(4))
def test_a_long_lag_gives_the_exact_answer_and_none_uses_only_the_past(seed):
    chain = chain_of([1, 1.3, 0.5], [[0, 5, 1], [1, 0, 3], [2, 0, 0]])
    evidence = np.random.default_rng(seed).normal(0, 3, (5, 3))
    assert smoothed(chain, evidence, 50) == by_every_path(chain, evidence)
    prefixes = [by_every_path(chain, evidence[:count])[-1] for count in range(1, 6)]
    assert smoothed(chain, evidence, 0) == prefixes


@given(st.integers(0, 9), st.integers(0, 40))
def test_every_tick_is_decided_once(lag, count):
    truth = [(tick // 8) % 3 for tick in range(count)]
    assert smoothed(chain_of([2, 0.5, 0.5]), 30 * np.eye(3)[truth], lag) == truth


def test_an_action_lasts_as_long_as_it_was_taught_to():
    chain = chain_of([9, 4, 1])
    assert np.allclose(chain.moves.sum(axis=1), 1)
    for kind, seconds in enumerate((9, 4, 1)):
        assert (TICK / (1 - chain.moves.diagonal()[chain.classes == kind])).sum() == pytest.approx(
            seconds
        )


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


def announced(classes, sure=0.8, **rules):
    announcer = Announcer("ab", Rules(**rules), first=5)
    events = [own for kind in classes for own in announcer.push(int(kind), np.full(3, sure))]
    return [
        (kind, span.label, span.start, span.end) for kind, span in (*events, *announcer.finish())
    ]


def test_events_come_in_pairs_and_a_single_tick_changes_nothing():
    assert announced("001112110222") == [
        ("start", "a", 1.4, 1.8),
        ("end", "a", 1.4, 2.8),
        ("start", "b", 2.8, 3.2),
        ("end", "b", 2.8, 3.4),
    ]


def test_the_rules_hold_back_what_is_short_or_unsure():
    assert [own[1] for own in announced("1112222200", min_seconds=1)] == ["b", "b"]
    assert not announced("11111", sure=0.4, min_confidence=0.5)


@given(st.lists(st.integers(0, 3), max_size=300), st.integers(4, 30))
def test_thinning_is_bounded_and_loses_no_kind(kinds, most):
    thinned = Thinned(most)
    for kind in kinds:
        thinned.offer(kind, kind)
    kept = list(thinned)
    assert len(kept) <= most
    for kind in set(kinds):
        assert sum(count for own, count in kept if own == kind) == pytest.approx(kinds.count(kind))


def test_thinning_takes_from_the_common_kind_all_along_the_stream():
    thinned = Thinned(50)
    for number in range(10_000):
        thinned.offer(number % 1000 == 0, number)
    kept = [number for number, _ in thinned]
    assert set(range(0, 10_000, 1000)) <= set(kept)
    assert np.histogram(kept, 4, (0, 10_000))[0].min() >= 7
