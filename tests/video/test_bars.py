import numpy as np
import pytest

from motionwords.video.frames import FrameArray, Sampling
from tests.video.reading import CLIP, HALF, assert_shows, exactly, read
from tests.videos import draw_action, write_video

WHOLE = (0, 0, 1, 1)


def barred(pictures, rows=(0, 0), columns=(0, 0), level=0):
    return np.pad(pictures, ((0, 0), rows, columns, (0, 0)), constant_values=level)


@pytest.mark.parametrize(
    "bars",
    [
        {"rows": (18, 18)},
        {"columns": (90, 90)},
        {"rows": (12, 12), "columns": (20, 20)},
        {"rows": (6, 22)},
        {"rows": (18, 18), "level": 16},
    ],
    ids=str,
)
@pytest.mark.parametrize("quality", ["16", "28"])
def test_bars_are_cut_off(tmp_path, bars, quality):
    frames, _ = read(
        write_video(tmp_path / "a.mp4", barred(CLIP, **bars), options={"crf": quality})
    )
    assert_shows(frames, tolerance=7)


def test_the_picture_is_placed_in_the_shown_frame_and_gets_all_the_pixels():
    frames, video = read(FrameArray(barred(CLIP, columns=(48, 48))), Sampling(25, 48 * 36))
    assert video.picture == (0.25, 0, 0.75, 1)
    assert frames[0].grey.shape == (36, 48)


@pytest.mark.parametrize("rows", [(0, 0), (18, 18)])
def test_a_fade_from_black_is_seen_through(tmp_path, rows):
    light = np.clip(np.linspace(-0.5, 2, len(CLIP)), 0, 1)[:, None, None, None]
    faded = (CLIP * light).astype(np.uint8)
    path = write_video(tmp_path / "a.mp4", barred(faded, rows))
    frames, _ = read(path, HALF)
    assert_shows(frames, faded)
    assert exactly(read(path, HALF, start=1)[0]) == exactly(f for f in frames if f.time >= 1)


@pytest.mark.parametrize("action", ["slide", "bounce", "pulse", "still"])
def test_a_figure_on_black_keeps_its_room(tmp_path, action):
    pictures = draw_action(action)
    pictures[pictures < 150] = 0
    assert read(write_video(tmp_path / "a.mp4", pictures))[1].picture == WHOLE


def test_a_dark_scene_is_not_cropped(tmp_path):
    rows, columns = np.mgrid[-1:1:144j, -1:1:192j]
    for glow in (np.exp(-4 * (rows**2 + columns**2)), np.exp(-4 * rows**2)):
        lamp = np.repeat((120 * glow).astype(np.uint8)[None], 5, axis=0)
        assert read(write_video(tmp_path / "a.mp4", lamp))[1].picture == WHOLE


def test_bars_in_the_opening_alone_stay(tmp_path):
    pictures = np.concatenate([CLIP] * 4)
    pictures[:40, :, :24] = pictures[:40, :, -24:] = 0
    path = write_video(tmp_path / "a.mp4", pictures, options={"g": "25"})
    assert read(path, end=1)[1].picture == WHOLE
