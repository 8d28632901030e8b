import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from motionwords.words.normalisation import NORMALISATIONS, measure_columns, normalise

COLUMNS = measure_columns(np.float32([(1, 0, 0), (17, 4, 0)]))
WORKED = {
    "none": (9, 16, 0),
    "l1": (0.36, 0.64, 0),
    "l2": (9 / 337**0.5, 16 / 337**0.5, 0),
    "power": (3, 4, 0),
    "l1+power": (0.6, 0.8, 0),
    "l2+power": (3 / 337**0.25, 4 / 337**0.25, 0),
    "minmax": (0.5, 1, 0),
    "minmax+power": (0.5**0.5, 1, 0),
    "power+l2": (0.6, 0.8, 0),
    "centre+l2": (0, 1, 0),
}


@pytest.mark.parametrize("name", NORMALISATIONS)
def test_a_worked_case(name):
    assert_allclose(normalise(np.float32([9, 16, 0]), name, COLUMNS), WORKED[name], atol=1e-6)


@given(st.sampled_from(NORMALISATIONS), st.integers(0, 99))
def test_one_vector_never_depends_on_the_others(name, seed):
    vectors = np.random.default_rng(seed).integers(0, 30, (4, 3)).astype(np.float32)
    vectors[0] = 0
    alone = [normalise(vector, name, COLUMNS) for vector in vectors]
    assert_allclose(normalise(vectors, name, COLUMNS), alone, atol=1e-6, equal_nan=False)
