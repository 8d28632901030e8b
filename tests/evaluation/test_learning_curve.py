from collections import Counter
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from motionwords import Clip
from motionwords.evaluation.learning import Duel, thin_out
from motionwords.model.examples import Example


@given(st.integers(0, 40), st.integers(1, 40))
def test_a_duel_is_clear_when_the_exact_binomial_test_says_so(won, lost):
    assert Duel(won, lost).is_clear == (binomtest(won, won + lost).pvalue < 0.05)


@given(st.integers(0, 1000))
def test_fewer_clips_are_nested_and_keep_every_class_and_whole_groups(seed):
    examples = [Example(Clip(Path()), label, "", f"p{n}") for n in range(9) for label in "abc"]
    train = np.arange(3, len(examples))
    half, eighth = (thin_out(examples, train, share, (seed, 0)) for share in (1 / 2, 1 / 8))
    assert set(eighth) < set(half) < set(train)
    assert Counter(examples[row].label for row in half) == dict.fromkeys("abc", 4)
    assert len({examples[row].group for row in half}) == 4
