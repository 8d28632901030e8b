import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from motionwords.features.sift import Sift
from motionwords.features.sift.keypoints import find_keypoints
from motionwords.features.sift.stages import (
    adaptive_threshold,
    choose_keypoints,
    describe_frame,
    mirror,
    sift_values,
)
from motionwords.video.frames import Frame


def spots(*drawn, shape=(65, 97)):
    """Gaussian spots of (x, y, sigma, height) on grey."""
    rows, columns = np.indices(shape)
    picture = np.full(shape, 110.0)
    for x, y, sigma, height in drawn:
        picture += height * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * sigma**2))
    return picture.round().astype(np.uint8)


def texture(seed=0):
    field = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(97, 129)), (0, 0), 2.5)
    return np.clip(128 + 45 * field / field.std(), 0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    ("count", "threshold"), [(0, 6), (10, 6), (11, 8), (20, 8), (21, 10), (25, 10), (26, 14)]
)
def test_the_threshold_steps_where_the_paper_says(count, threshold):
    assert adaptive_threshold(count) == threshold


@pytest.mark.parametrize(("sigma", "height"), [(3, 100), (6, -100)])
def test_a_spot_is_found_at_its_place_scale_and_strength(sigma, height):
    # Blurs of s and k·s differ most at s = sigma / sqrt(k), by height · (k − 1) / (k + 1).
    k = 2 ** (1 / 3)
    (point,) = find_keypoints(spots((40.3, 30.6, sigma, height)), 6, upright=True)
    assert (point["x"], point["y"]) == pytest.approx((40.3, 30.6), abs=0.1)
    assert point["sigma"] == pytest.approx(sigma / k**0.5, rel=0.05)
    assert point["peak"] == pytest.approx(abs(height) * (k - 1) / (k + 1), rel=0.05)


def test_faint_spots_edges_and_specks_of_pictures_give_no_points():
    ridge = np.full((65, 97), 20, np.uint8)
    ridge[:, 40:46] = 220
    for picture in (spots((40, 30, 3, 45)), ridge, np.zeros((3, 200), np.uint8)):
        assert len(find_keypoints(picture, 6)) == 0


def test_a_point_faces_up_the_slope_around_it():
    picture = spots((48, 32, 3, 80)) + np.clip(4 * (np.arange(65)[:, None] - 32), -60, 60)
    (point,) = find_keypoints(picture.astype(np.uint8), 8)
    assert point["angle"] == pytest.approx(90, abs=3)


def test_points_are_opencvs_without_its_doubled_octave():
    picture = texture()
    detector = cv2.SIFT.create(contrastThreshold=6 / 85, enable_precise_upscale=True)
    theirs = [point for point in detector.detect(picture) if point.octave & 255 != 255]
    ours = find_keypoints(picture, 6)
    matched = [
        np.any(
            (np.hypot(ours["x"] - point.pt[0], ours["y"] - point.pt[1]) < 1)
            & (np.abs((ours["angle"] - point.angle + 180) % 360 - 180) < 10)
        )
        for point in theirs
    ]
    assert len(ours) == pytest.approx(len(theirs), rel=0.1)
    assert np.mean(matched) > 0.85


def test_filtering_once_equals_detecting_again():
    picture = texture()
    assert len(choose_keypoints(Sift(adaptive=False), picture, picture)) > 25
    chosen = choose_keypoints(Sift(), picture, picture)
    assert len(chosen)
    assert_array_equal(chosen, find_keypoints(picture, 14))


def test_only_moving_points_are_kept_on_request():
    before = spots((20, 30, 3, 100), (66, 30, 3, 100))
    after = spots((20, 30, 3, 100), (70, 30, 3, 100))
    kept = choose_keypoints(Sift(moving=True, upright=True), before, after)
    assert_allclose(kept["x"], [70], atol=0.1)


def test_a_descriptor_ends_in_its_scaled_offset_from_the_middle():
    picture = spots((58, 28, 3, 100))
    found = describe_frame(Sift(upright=True, position_scale=3), picture, Frame(2.0, picture, None))
    assert found.values.shape == (1, 130)
    assert found.values[0, 128:].tolist() == [30, -12]
    assert np.linalg.norm(found.values[0, :128]) == pytest.approx(512, rel=0.01)
    assert_allclose(found.places[0, :3], [2, 58.5 / 97, 28.5 / 65], atol=1e-3)


@pytest.mark.parametrize("upright", [True, False])
def test_mirroring_a_descriptor_is_mirroring_the_picture(upright):
    picture = texture()
    points = find_keypoints(picture, 10, upright=upright)
    points = points[points["octave"] == 0]  # halving a picture is not symmetric
    flipped = points.copy()
    flipped["x"] = 128 - points["x"]
    flipped["angle"] = 0 if upright else (180 - points["angle"]) % 360
    position = np.tile([7, 3], (len(points), 1))
    ours = mirror(np.hstack([sift_values(picture, points), position]), upright=upright)
    expected = np.hstack([sift_values(picture[:, ::-1].copy(), flipped), position * (-1, 1)])
    assert_allclose(ours, expected, atol=2)
