import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from motionwords.features.hoirm import patches
from motionwords.features.hoirm.points import gabor_energy, gabor_filter, interest_points
from motionwords.features.hoirm.region import Region, region_of_interest, step_vote
from motionwords.features.hoirm.stages import cumulative, local_descriptors


def plain_gabor(degrees):
    y, x = np.mgrid[-5:6, -5:6]
    along = x * math.cos(math.radians(degrees)) + y * math.sin(math.radians(degrees))
    wave = np.cos(math.tau * along / 11) * np.exp(-(x**2 + y**2) / (2 * 2.75**2))
    return wave - wave.mean()


@pytest.mark.parametrize("degrees", [0, 22, 90])
def test_a_gabor_filter_is_a_wave_under_a_gaussian(degrees):
    assert_allclose(gabor_filter(degrees), plain_gabor(degrees), atol=1e-6)


def test_the_energy_of_one_changed_pixel_is_the_filters_squared():
    change = np.zeros((11, 11), np.uint8)
    change[5, 5] = 10
    expected = sum((10 * plain_gabor(degrees)) ** 2 for degrees in (0, 22, 45, 67, 90))
    assert_allclose(gabor_energy(change), expected, atol=1e-3)


def test_points_are_the_spots_that_changed_strongest_first():
    before = np.full((40, 60), 100, np.uint8)
    after = before.copy()
    for x, y, level in [(10, 30, 160), (45, 8, 10), (30, 20, 110), (50, 30, 120)]:
        after[y - 1 : y + 2, x - 1 : x + 2] = level
    # The third is within the noise, and the fourth has under a tenth of the strongest's energy.
    assert interest_points(before, after, 8).tolist() == [[45, 8], [10, 30]]
    assert interest_points(before, after, 1).tolist() == [[45, 8]]
    assert interest_points(before, before, 8).shape == (0, 2)


def test_the_region_is_centred_on_the_centroid_and_reaches_the_farthest_point():
    region = region_of_interest([(13, 24), (10, 17), (7, 19)])
    assert region == (10, 20, 5)
    assert region.square == (5, 15, 15, 25)


@pytest.mark.parametrize(
    ("dx", "dy", "bin_"),
    [(1, 0, 0), (-1, 0, 0), (1, 1, 2), (-1, -1, 2), (0, 1, 4), (0, -1, 4), (-1, 1, 6), (9, -1, 8)],
)
def test_a_step_votes_for_its_angle_modulo_180(dx, dy, bin_):
    assert_array_equal(step_vote(Region(5, 5, 1), Region(5 + dx, 5 + dy, 2)), np.eye(9)[bin_])


def test_hoirm_divides_by_all_frames_also_those_without_a_step():
    regions = [None, Region(0, 0, 1), Region(2, 0, 1), Region(2, 0, 3), Region(2, 3, 1), None]
    votes = [step_vote(*pair) for pair in itertools.pairwise(regions)]
    assert_allclose(np.mean(votes, axis=0), [0.2, 0, 0, 0, 0.2, 0, 0, 0, 0])


def test_a_cumulative_histogram():
    assert cumulative(np.float32([[1, 0, 2, 4]])).tolist() == [[1, 1, 3, 7]]


def plain_pixel_votes(grey, flow, still):
    padded = np.pad(grey.astype(float), 1, "edge")
    gx, gy = padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]
    slope = np.round(np.degrees(np.arctan2(gy, gx)) / 45).astype(int) % 4
    heading = np.round(np.degrees(np.arctan2(flow[..., 1], flow[..., 0])) / 90).astype(int) % 4
    heading[np.linalg.norm(flow, axis=-1) < still] = 4
    return np.dstack([np.eye(4)[slope] * np.round(np.hypot(gx, gy))[..., None], np.eye(5)[heading]])


def tables_of(greys, flows, first=0):
    tables = [patches.empty_table(greys[0].shape)]
    tables[0][1:, 1:] = first
    for grey, flow in zip(greys, flows, strict=True):
        tables.append(patches.add_frame(tables[-1], grey, flow, 0.5))
    return tables


def noise(height, width, seed):
    random = np.random.default_rng(seed)
    greys = random.integers(0, 256, (4, height, width), np.uint8)
    return greys, random.normal(size=(4, height, width, 2)).astype(np.float32)


@given(st.integers(1, 31), st.integers(1, 31), st.integers(0, 30), st.integers(0, 30))
def test_patch_votes_match_sums_over_pixels(height, width, x, y):
    greys, flows = noise(height, width, seed=x)
    x, y = x % width, y % height
    pixels = np.array([plain_pixel_votes(*frame, 0.5) for frame in zip(greys, flows, strict=True)])
    pixels = np.pad(pixels, [(0, 0), (12, 14), (12, 14), (0, 0)])
    expected = []
    for dt, dy, dx in [(0, 0, 0), *itertools.product((-1, 1), repeat=3)]:
        top, left = y + y % 2 + 6 + 6 * dy, x + x % 2 + 6 + 6 * dx
        patch = pixels[1 + dt : 3 + dt, top : top + 12, left : left + 12]
        expected.append(patch.reshape(2, 3, 4, 3, 4, 9).sum(axis=(2, 4)).reshape(18, 9))
    tables = tables_of(greys, flows, first=2**32 - 50)  # as after hours of video
    assert_array_equal(patches.patch_votes(tables, np.array([[x, y]]), 4)[0], expected)


def test_mirroring_the_votes_is_mirroring_the_video():
    greys, flows = noise(20, 30, seed=0)
    votes = patches.patch_votes(tables_of(greys, flows), np.array([[9, 12]]), 4)
    flipped = tables_of(greys[:, :, ::-1], flows[:, :, ::-1] * (-1, 1))
    assert_array_equal(patches.mirror(votes), patches.patch_votes(flipped, np.array([[20, 12]]), 4))


def test_shapes_are_checked_before_the_kernels_run():
    table = patches.empty_table((8, 8))
    with pytest.raises(ValueError, match="shapes differ"):
        patches.add_frame(table, np.zeros((12, 8), np.uint8), np.zeros((12, 8, 2)), 1)
    with pytest.raises(ValueError, match="multiple of 4, got 6"):
        patches.patch_votes([table] * 5, np.zeros((1, 2), int), 6)


@pytest.mark.parametrize(
    ("running_sums", "hog", "hof"),
    [
        (True, [92, 92, 255, 255], [0, 0, 0, 0, 255]),  # 255 × 9/25 = 91.8
        (False, [153, 0, 204, 0], [0, 0, 0, 0, 255]),  # 255 × 3/5 and 255 × 4/5
    ],
)
def test_a_descriptor_is_648_values_of_hog_then_810_of_hof(running_sums, hog, hof):
    votes = np.zeros((1, 9, 18, 9), np.float32)
    votes[0, 0, 1] = [9, 0, 16, 0, 0, 0, 0, 0, 7]
    expected = np.zeros(1458)
    expected[4:8], expected[653:658] = hog, hof
    assert_array_equal(local_descriptors(votes, running_sums=running_sums)[0], expected)
