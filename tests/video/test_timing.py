import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motionwords.video.frames import Sampling
from motionwords.video.reader import probe
from motionwords.video.timing import Clock, Grid, Picture
from tests.video.reading import CLIP, HALF, assert_shows, read, remux
from tests.videos import write_video

B_FRAMES = {"bf": "3", "b_strategy": "0"}
EVERY_FRAME = pytest.approx(np.arange(40) / 25)


def times(frames):
    return [frame.time for frame in frames]


def mended(stated):
    return times(Clock(0.04).mend(Picture(time, None) for time in stated))


@given(st.lists(st.one_of(st.just(math.nan), st.floats(0, 100))))
def test_mended_times_increase_and_no_picture_is_lost(stated):
    result = mended(stated)
    assert len(result) == len(stated)
    assert all(earlier < later for earlier, later in pairwise(result))


@pytest.mark.parametrize("stray", [900, -900])
def test_one_stray_time_moves_no_other(stray):
    assert mended([0, 0.04, stray, 0.12, 0.16]) == pytest.approx([0, 0.04, 0.08, 0.12, 0.16])


@given(st.sampled_from([10, 24, 25, 30000 / 1001, 50, 120]), st.floats(1, 60))
def test_the_grid_keeps_a_frame_near_each_step(source_rate, rate):
    pictures = [Picture(index / source_rate, None) for index in range(200)]
    kept = [picture.time for picture, _ in Grid(rate, 1 / source_rate).keep(pictures)]
    if rate >= source_rate:
        assert kept == times(pictures)
    else:
        assert np.abs(kept - np.arange(len(kept)) / rate).max() < 0.54 / source_rate


def test_jitter_does_not_change_which_frames_are_kept():
    jitter = np.random.default_rng(0).uniform(-0.005, 0.005, 100)
    pictures = [Picture(index / 25 + jitter[index], index) for index in range(100)]
    kept = [picture.stored for picture, _ in Grid(12.5, 0.04).keep(pictures)]
    assert kept == list(range(0, 100, 2))


@pytest.mark.parametrize("rate", [10, 30, 60])
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.flv", "bare.h264"])
def test_rate_and_length(tmp_path, name, rate):
    path = write_video(tmp_path / name, CLIP, rate=rate)
    frames, video = read(path)
    assert times(frames) == pytest.approx(np.arange(40) / rate, abs=0.001)
    assert video.end_time == pytest.approx(40 / rate, abs=0.001)
    assert video.warnings == []
    info = probe(path)
    assert (info.rate, info.seconds) == pytest.approx((rate, 40 / rate), abs=0.002)


def test_a_recording_that_states_no_length_is_measured(tmp_path):
    path = write_video(tmp_path / "browser.webm", CLIP, container_options={"live": "1"})
    assert probe(path).seconds == pytest.approx(1.6)


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
def test_b_frames_in_avi(tmp_path, codec):
    frames, _ = read(write_video(tmp_path / "a.avi", CLIP, codec=codec, options=B_FRAMES))
    assert times(frames) == EVERY_FRAME
    assert_shows(frames)


def test_false_times_copied_out_of_an_avi(tmp_path):
    def number_the_packets(index, packet):
        packet.pts = packet.dts = index * packet.duration

    source = write_video(tmp_path / "a.mp4", CLIP, options=B_FRAMES)
    frames, _ = read(remux(source, tmp_path / "b.mp4", number_the_packets))
    assert times(frames) == EVERY_FRAME
    assert_shows(frames)


def test_time_starts_at_the_first_frame(tmp_path):
    frames, _ = read(write_video(tmp_path / "a.ts", CLIP, times=3600 + np.arange(40) / 25))
    assert times(frames) == EVERY_FRAME


def test_frames_that_an_edit_list_hides_are_not_shown(tmp_path):
    def start_later(_, packet):
        packet.pts -= 10 * packet.duration
        packet.dts -= 10 * packet.duration

    source = write_video(tmp_path / "a.mp4", CLIP)
    frames, video = read(remux(source, tmp_path / "cut.mp4", start_later))
    assert_shows(frames, CLIP[10:])
    assert (len(frames), video.warnings) == (30, [])


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_a_varying_rate_is_sampled_by_time(tmp_path, suffix):
    shown = [*range(20), *range(20, 40, 2)]
    path = write_video(tmp_path / f"a{suffix}", CLIP[shown], times=np.divide(shown, 25))
    frames, video = read(path, HALF)
    assert times(frames) == pytest.approx(np.arange(20) / 12.5)
    assert_shows(frames)
    assert video.warnings == []
    assert not any(frame.after_break for frame in frames)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts", ".avi"])
def test_a_gap_keeps_later_times_and_marks_a_break(tmp_path, suffix):
    stated = np.arange(40) / 25 + 30 * (np.arange(40) >= 20)
    frames, video = read(write_video(tmp_path / f"a{suffix}", CLIP, times=stated), HALF)
    assert times(frames) == pytest.approx(stated[::2])
    assert [frame.time for frame in frames if frame.after_break] == pytest.approx([30.8])
    assert video.warnings == []


def test_a_slow_camera_has_no_breaks(tmp_path):
    frames, _ = read(write_video(tmp_path / "a.mp4", CLIP[:6], rate=0.5), Sampling(12.5, 1000))
    assert [(frame.time, frame.after_break) for frame in frames] == [
        (time, False) for time in range(0, 12, 2)
    ]


def test_joined_streams_play_one_after_the_other(tmp_path):
    path = tmp_path / "joined.ts"
    parts = (write_video(tmp_path / "part.ts", part).read_bytes() for part in np.split(CLIP, 2))
    path.write_bytes(b"".join(parts))
    frames, video = read(path)
    assert times(frames) == EVERY_FRAME
    assert frames[20].after_break
    assert not video.info.can_seek
    assert video.info.seconds == pytest.approx(1.6)
    assert times(read(path, start=1.01)[0]) == times(frames)[26:]
