"""Small copies of videos, in the one format that every browser plays."""

import base64
import math
import tempfile
from contextlib import suppress
from pathlib import Path

from motionwords.errors import OutputError, VideoError
from motionwords.extraction import Source
from motionwords.extraction.stalls import Watch
from motionwords.model.examples import span_of
from motionwords.records import Clip
from motionwords.video.frames import Sampling

LONGEST_THUMBNAIL = 5.0  # seconds

_THUMBNAIL = Sampling(rate=12.5, pixels=200 * 150)


def thumbnail(source: Source) -> str:
    """The middle seconds of a clip as a `data:` address, so that a report is a single file."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "thumbnail.mp4"
        _write_copy(source, path, _THUMBNAIL, LONGEST_THUMBNAIL)
        return f"data:video/mp4;base64,{base64.b64encode(path.read_bytes()).decode()}"


def check_not_footage(path: Path) -> None:
    """Raise if `path` holds a video that we did not write: a slip must not cost a recording."""
    from motionwords.video.opening import open_file
    from motionwords.video.writer import SIGNATURE

    if not path.exists() or not path.stat().st_size:
        return
    with suppress(VideoError), open_file(path) as container:
        if container.metadata.get("comment") == SIGNATURE:
            return
    raise OutputError(f"{path}: exists, and may be footage. Choose another name, or add --force.")


def _write_copy(source: Source, path: Path, sampling: Sampling, longest: float = math.inf) -> None:
    from motionwords.video.reader import Video
    from motionwords.video.writer import write_video

    footage = source.path if isinstance(source, Clip) else source
    with Watch() as watch, Video(footage, watch.note_progress) as video:
        given_start, given_end = span_of(source)
        start, end = given_start or 0.0, given_end or math.inf
        start += max(min(end, video.info.seconds) - start - longest, 0) / 2
        frames = video.frames(sampling, start, min(start + longest, end))
        write_video(path, ((frame.time, frame.colour(sampling.pixels)) for frame in frames))
