"""What both papers' extractors promise to the layers above them."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from motionwords.features.descriptors import TIME, X, Y, join
from motionwords.features.hoirm import Hoirm
from motionwords.features.sift import Sift
from motionwords.video.frames import Frame
from tests.videos import draw_action

EXTRACTORS = [
    Hoirm(),
    Hoirm(cumulative=False, mirrored=True),
    Sift(),
    Sift(upright=True, moving=True, mirrored=True),
]
each_extractor = pytest.mark.parametrize("extractor", EXTRACTORS)


def frames_of(action="slide", count=30, rate=25, size=(96, 72)):
    pictures = draw_action(action, frames=count, size=size)[..., 1]
    return [Frame(index / rate, grey.copy(), None) for index, grey in enumerate(pictures)]


def describe(extractor, frames):
    return join(list(extractor.describe(frames)))


@each_extractor
@pytest.mark.parametrize("rate", [1, 10])
def test_a_stretch_with_its_reach_is_described_as_in_the_whole(extractor, rate):
    frames = frames_of(count=70, rate=rate)
    near = [frame for frame in frames if abs(frame.time - 3.5) <= 0.5 + extractor.reach + 1e-9]
    whole, part = describe(extractor, frames), describe(extractor, near)
    for channel in whole:
        expected, found = whole[channel].between(3, 4), part[channel].between(3, 4)
        assert len(expected)
        assert_array_equal(found.values, expected.values)
        assert_array_equal(found.places, expected.places)


@each_extractor
def test_descriptions_come_while_frames_still_arrive(extractor):
    frames = iter(frames_of())
    next(extractor.describe(frames))
    assert len(list(frames)) > 20


@each_extractor
@pytest.mark.parametrize(
    ("count", "size"), [(0, (96, 72)), (1, (96, 72)), (4, (200, 6)), (4, (3, 3))]
)
def test_next_to_nothing_still_gives_every_channel(extractor, count, size):
    usual, found = (
        describe(extractor, frames_of()),
        describe(extractor, frames_of("slide", count, size=size)),
    )
    for channel in usual:
        assert found[channel].values.shape[1:] == usual[channel].values.shape[1:]
        assert found[channel].values.dtype == usual[channel].values.dtype


@pytest.mark.parametrize("extractor", [Hoirm(), Sift(moving=True)])
def test_a_break_is_not_motion(extractor):
    frames = [replace(frame, after_break=True) for frame in frames_of()]
    assert not any(found.values.any() for found in describe(extractor, frames).values())


@pytest.mark.parametrize(("action", "bins"), [("slide", [0, 8]), ("bounce", [3, 4, 5])])
def test_hoirm_has_a_row_a_frame_and_points_the_way_of_the_motion(action, bins):
    found = describe(Hoirm(cumulative=False), frames_of(action, 60))
    assert_allclose(found["hoirm"].places[:, TIME], np.arange(60) / 25)
    shares = found["hoirm"].values.mean(axis=0)
    assert shares.argmax() in bins
    assert_allclose(found["hog_hof"].places[:, [X, Y]].mean(axis=0), 0.5, atol=0.15)


def test_hof_points_the_way_of_the_motion():
    ground = np.random.default_rng(0).integers(0, 256, (18, 40), np.uint8).repeat(4, 0).repeat(4, 1)
    frames = [Frame(t / 25, ground[:, 40 - 2 * t : 136 - 2 * t].copy(), None) for t in range(12)]
    hof = describe(Hoirm(cumulative=False), frames)["hog_hof"].values[:, 648:].reshape(-1, 5)
    assert hof[:, 0].sum() > 0.9 * hof.sum()
