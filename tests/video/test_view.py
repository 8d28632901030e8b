import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motionwords.errors import SettingError
from motionwords.records import Box
from motionwords.video.frames import FrameArray, Sampling
from tests.video.reading import CLIP, LUMA, assert_shows, encode_still, read
from tests.videos import write_video

SHORT = CLIP[:6]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_turns_and_mirrors_are_undone(tmp_path, quarters, mirrored):
    stored = np.rot90(SHORT[:, :, ::-1] if mirrored else SHORT, -quarters, axes=(1, 2))
    path = write_video(
        tmp_path / "phone.mp4",
        stored,
        prepare=lambda stream: stream.set_display_rotation(90 * quarters, hflip=mirrored),
    )
    frames, video = read(path)
    assert_shows(frames)
    assert (video.info.width, video.info.height) == (96, 72)
    assert np.abs(frames[0].colour(10**6) - CLIP[0].astype(int)).mean() < 6


@pytest.mark.parametrize("suffix", [".mp4", ".mov"])
def test_wide_pixels_stretch_before_the_turn(tmp_path, suffix):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)
        stream.set_display_rotation(90)

    stored = np.rot90(SHORT, -1, axes=(1, 2))[:, :, ::2]
    frames, _ = read(write_video(tmp_path / f"clip{suffix}", stored, prepare=prepare))
    assert_shows(frames, tolerance=5)


@pytest.mark.parametrize(
    ("orientation", "store"),
    [
        (2, lambda picture: picture[:, ::-1]),
        (3, lambda picture: picture[::-1, ::-1]),
        (4, lambda picture: picture[::-1]),
        (5, lambda picture: picture.swapaxes(0, 1)),
        (6, np.rot90),
        (7, lambda picture: picture[::-1, ::-1].swapaxes(0, 1)),
        (8, lambda picture: np.rot90(picture, -1)),
    ],
)
def test_stills_follow_their_exif_orientation(tmp_path, orientation, store):
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, orientation, 0, 0)
    segment = b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif
    for index, picture in enumerate(SHORT):
        jpeg = encode_still(store(picture) if index % 2 else picture, "mjpeg", "yuvj420p")
        tagged = jpeg[:2] + segment + jpeg[2:] if index % 2 else jpeg
        (tmp_path / f"{index}.jpg").write_bytes(tagged)
    assert_shows(read(tmp_path)[0])


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [
        ("full_range.mp4", "libx264", "yuvj420p"),
        ("ten_bit.mp4", "libx264", "yuv420p10le"),
        ("rgb.mkv", "ffv1", "bgr0"),
        ("grey.mkv", "ffv1", "gray"),
        ("deep_grey.mkv", "ffv1", "gray16le"),
        ("webcam.avi", "mjpeg", "yuvj422p"),
        ("bottom_up.avi", "rawvideo", "bgr24"),
        ("editor.mov", "prores", "yuv422p10le"),
    ],
)
def test_colour_formats_give_the_same_grey(tmp_path, name, codec, pix_fmt):
    frames, _ = read(write_video(tmp_path / name, SHORT, codec=codec, pix_fmt=pix_fmt))
    assert_shows(frames)


@pytest.mark.parametrize("matrix", ["bt709", "bt2020nc", "bt2020c", "ycgco", "smpte240m"])
def test_any_stated_colour_matrix_is_read(tmp_path, matrix):
    grey = (SHORT @ LUMA).astype(np.uint8)
    options = {"x264-params": f"colormatrix={matrix}"}
    frames, _ = read(write_video(tmp_path / "clip.mp4", grey, options=options))
    assert_shows(frames)
    assert np.abs(frames[0].colour(10**6)[..., 1] - grey[0].astype(int)).mean() < 3.5


@pytest.mark.parametrize(("curve", "white"), [("smpte2084", 0.58), ("arib-std-b67", 0.75)])
def test_hdr_shows_a_grey_card_as_ordinary_video_does(tmp_path, curve, white):
    grey_card = 0.38  # the signal levels, and 26 and 203 nits, are from ITU-R BT.2408, table 1
    pictures = np.full((3, 32, 32), round(255 * grey_card), np.uint8)
    pictures[:, 16:] = round(255 * white)
    options = {"x264-params": f"transfer={curve}"}
    (frame, *_), _ = read(write_video(tmp_path / "hdr.mp4", pictures, options=options))
    assert frame.grey[4, 4] == pytest.approx(255 * (26 / 203) ** (1 / 2.4), abs=5)
    assert frame.grey[28, 4] > 235


@pytest.mark.parametrize("pixels", [96 * 72, 48 * 36])
def test_interlaced_frames_show_one_moment(tmp_path, pixels):
    woven = np.full((4, 72, 96), 60, np.uint8)
    woven[:, 1::2] = 200
    path = write_video(tmp_path / "dv.mp4", woven, options={"flags": "+ildct+ilme"})
    for frame in read(path, Sampling(25, pixels))[0]:
        assert np.abs(frame.grey.astype(int) - 60).max() < 6


def test_a_change_of_size_keeps_the_first(tmp_path):
    small = write_video(tmp_path / "1.ts", CLIP[:20])
    large = write_video(tmp_path / "2.ts", CLIP[20:].repeat(2, axis=1).repeat(2, axis=2))
    small.write_bytes(small.read_bytes() + large.read_bytes())
    frames, _ = read(small)
    assert len(frames) == 40
    assert_shows(frames)


def test_a_camera_turned_midway_is_fitted_in_not_stretched(tmp_path):
    (tmp_path / "1.png").write_bytes(encode_still(CLIP[0]))
    (tmp_path / "2.png").write_bytes(encode_still(np.full((96, 72, 3), 200, np.uint8)))
    turned = read(tmp_path)[0][1].grey
    assert turned.shape == (72, 96)
    assert np.count_nonzero(turned[0]) == 54


def test_a_region_is_cut_from_the_shown_frame(tmp_path):
    stored = np.rot90(SHORT, -1, axes=(1, 2))
    path = write_video(tmp_path / "a.mp4", stored, prepare=lambda s: s.set_display_rotation(90))
    region = Box(0.125, 0, 0.75, 0.5)
    frames, video = read(path, Sampling(25, 10**6, region))
    assert_shows(frames, SHORT[:, :36, 12:72])
    assert video.picture == region


def test_a_region_outside_the_frame_is_refused():
    with pytest.raises(SettingError, match="fractions"):
        read(FrameArray(SHORT), Sampling(25, 1000, Box(10, 10, 60, 50)))


def test_shrinking_averages_fine_detail():
    stripes = np.zeros((2, 480, 640), np.uint8)
    stripes[:, :, ::2] = 200
    (frame, _), _ = read(FrameArray(stripes), Sampling(25, 100 * 75))
    assert np.abs(frame.grey.astype(int) - 100).max() < 20


@given(st.integers(1, 90), st.integers(1, 90), st.integers(100, 9000), st.booleans())
def test_frames_fit_the_budget_and_belong_to_the_caller(width, height, pixels, in_colour):
    shape = (2, height, width, 3) if in_colour else (2, height, width)
    array = np.full(shape, 128, np.uint8)
    (frame, _), _ = read(FrameArray(array), Sampling(25, pixels))
    for image in (frame.grey, frame.colour(pixels)):
        assert image.shape[:2] == frame.grey.shape
        assert image.flags.c_contiguous
        assert image.flags.writeable
        assert not np.shares_memory(image, array)
        assert np.abs(image.astype(int) - 128).max() <= 2
    assert frame.grey.size <= min(pixels, width * height)


def test_the_cover_picture_is_not_the_video(tmp_path):
    path = tmp_path / "covered.mp4"
    with av.open(str(path), "w") as container:
        cover = container.add_stream("png", width=200, height=200, pix_fmt="rgb24")
        cover.disposition = av.stream.Disposition.attached_pic
        film = container.add_stream("libx264", 25, width=96, height=72)
        container.mux(cover.encode(av.VideoFrame(200, 200, "rgb24")) + cover.encode())
        for picture in SHORT:
            container.mux(film.encode(av.VideoFrame.from_ndarray(picture.copy(), "rgb24")))
        container.mux(film.encode())
    assert_shows(read(path)[0])
