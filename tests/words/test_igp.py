import pytest
from numpy.testing import assert_allclose

from motionwords.words.igp import in_group_proportions, mean_igp, nearest_others

LINE = [[0], [1], [2.1], [4], [4.5], [9]]


def test_a_point_is_not_its_own_neighbour():
    assert nearest_others(LINE).tolist() == [1, 0, 1, 4, 3, 4]
    assert nearest_others([[1], [1], [5], [5]]).tolist() == [1, 0, 3, 2]


def test_worked_example():
    # Point 2 is nearest to point 1, in another cluster; so is the lone point 5 to point 4.
    labels, nearest = [7, 7, 3, 3, 3, 9], nearest_others(LINE)
    assert_allclose(in_group_proportions(labels, nearest), [2 / 3, 1, 0])
    assert mean_igp(labels, nearest) == pytest.approx(5 / 9)


def test_labels_must_match_the_points():
    with pytest.raises(ValueError, match="2 labels for 6 points"):
        mean_igp([0, 1], nearest_others(LINE))
