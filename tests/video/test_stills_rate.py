import pytest

from motionwords.errors import VideoError
from motionwords.extraction import digests
from tests.video.reading import CLIP, assert_shows, encode_still, read


@pytest.fixture
def stills(tmp_path):
    folder = tmp_path / "hop" / "take"
    folder.mkdir(parents=True)
    for number in range(6):
        (folder / f"{number}.png").write_bytes(encode_still(CLIP[number]))
    return folder


@pytest.mark.parametrize(
    ("text", "rate"), [("10\n", 10), ("\ufeff12,5\r\n", 12.5), ("30000/1001", 30000 / 1001)]
)
def test_the_nearest_note_gives_the_rate(stills, tmp_path, text, rate):
    (tmp_path / "fps.txt").write_text("50")
    before = digests.of_path(stills).digest
    (stills.parent / "fps.txt").write_bytes(text.encode())
    frames, video = read(stills)
    assert video.info.seconds == 6 / rate
    assert_shows(frames, rate=rate)
    assert digests.of_path(stills).digest != before


@pytest.mark.parametrize("text", ["", "fast", "0", "1/0", "nan"])
def test_a_note_without_a_rate_is_named(stills, text):
    (stills / "fps.txt").write_text(text)
    with pytest.raises(VideoError, match=r"fps\.txt gives no rate"):
        read(stills)
