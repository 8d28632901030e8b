import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from motionwords.evaluation.measures import accuracy_interval, calibration_error


@given(st.integers(30, 200), st.floats(0, 1))
def test_independent_clips_get_wilsons_interval(count, share):
    n_right = round(count * share)
    found = accuracy_interval([row < n_right for row in range(count)], [None] * count)
    assert found == pytest.approx(
        binomtest(n_right, count).proportion_ci(method="wilson"), abs=0.005
    )


def test_groups_that_fail_together_widen_the_interval():
    right = [row < 80 for row in range(100)]
    low, high = accuracy_interval(right, [row // 20 for row in range(100)])
    assert high - low > 3 * (lambda ends: ends[1] - ends[0])(accuracy_interval(right, range(100)))


def test_calibration_error_on_a_worked_case():
    found = calibration_error([1.0, 0.9, 0.55, 0.55], [True, False, True, False])
    assert found == pytest.approx((0.45 + 0.05) / 2)
