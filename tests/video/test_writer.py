import av
import numpy as np
import pytest

from motionwords.errors import OutputError
from motionwords.video.writer import write_video
from tests.video.reading import CLIP, read


@pytest.mark.parametrize("name", ["out.mp4", "100%d:out.GIF"])
def test_pictures_and_times_read_back(tmp_path, name):
    times = np.array([0, 0.08, 0.16, 0.4, 0.48, 0.56])
    write_video(tmp_path / name, zip(7 + times, CLIP, strict=False))
    frames, video = read(tmp_path / name)
    assert [frame.time for frame in frames] == pytest.approx(times)
    assert video.info.seconds == pytest.approx(0.64)
    for frame, picture in zip(frames, CLIP, strict=False):
        assert np.abs(frame.colour(10**6) - picture.astype(int)).mean() < 7
        assert frame.colour(10**6)[8, 12] == pytest.approx(picture[8, 12], abs=10)


def test_an_mp4_is_what_browsers_play(tmp_path):
    path = tmp_path / "out.mp4"
    write_video(path, [(0.0, CLIP[0, :71, :95])])
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        assert (stream.name, stream.pix_fmt, stream.width) == ("h264", "yuv420p", 96)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


def test_a_failure_leaves_the_old_file(tmp_path):
    def failing():
        yield from enumerate(CLIP)
        raise KeyboardInterrupt

    path = tmp_path / "out.mp4"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        write_video(path, failing())
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(
    ("name", "count", "cause"), [("a.avi", 2, "suffix"), ("a.mp4", 0, "no fr")]
)
def test_what_cannot_be_written_is_refused(tmp_path, name, count, cause):
    with pytest.raises(OutputError, match=cause):
        write_video(tmp_path / name, enumerate(CLIP[:count]))
