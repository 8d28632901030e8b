"""Small copies of videos, in the one format that every browser plays."""

import base64
import math
import os
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from motionwords.errors import OutputError, VideoError
from motionwords.extraction import Source
from motionwords.extraction.stalls import Watch
from motionwords.model.examples import span_of
from motionwords.records import Box, Clip
from motionwords.video.frames import Sampling

LONGEST_THUMBNAIL = 5.0  # seconds

_THUMBNAIL = Sampling(rate=12.5, pixels=200 * 150)
_PREVIEW = Sampling(rate=12.5, pixels=480 * 270)
_PLAYABLE = {  # what every browser plays: by suffix, FFmpeg's name of the container, and codecs
    ".mp4": ("mp4", ("h264",)),
    ".m4v": ("mp4", ("h264",)),
    ".mov": ("mov", ("h264",)),
    ".webm": ("webm", ("vp8", "vp9")),
}


class Playable(NamedTuple):
    """A video's `address` from its page, and the part of the original's frame that it `shows`."""

    address: str
    shows: Box


def playable(page: Path, video: Path, *, is_damaged: bool = False) -> Playable:
    """The video itself if browsers play it on our clock, or else a small copy beside the page."""
    folder, original = page.resolve().parent, video.resolve()
    if not is_damaged and original.anchor == folder.anchor and _browsers_play(original):
        steps = os.path.relpath(original, folder).replace(os.sep, "/")
        return Playable(quote(os.fsencode(steps)), Box(0, 0, 1, 1))
    copy = folder / f"{page.stem[:40]}.preview-{zlib.crc32(os.fsencode(original)):08x}.mp4"
    return Playable(quote(os.fsencode(copy.name)), _write_copy(Clip(video), copy, _PREVIEW))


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


def _browsers_play(path: Path) -> bool:
    from motionwords.video.opening import open_file

    if path.suffix.lower() not in _PLAYABLE or path.is_dir():
        return False
    kind, codecs = _PLAYABLE[path.suffix.lower()]
    with Watch(), open_file(path) as container:
        stream, *others = container.streams.video
        first = next(container.decode(stream), None)
        return (
            first is not None
            and not others
            and kind in container.format.name.split(",")
            and stream.codec_context.name in codecs
            and first.format.name in ("yuv420p", "yuvj420p")
            and abs(first.time) < 0.1
        )


def _write_copy(source: Source, path: Path, sampling: Sampling, longest: float = math.inf) -> Box:
    from motionwords.video.reader import Video
    from motionwords.video.writer import write_video

    footage = source.path if isinstance(source, Clip) else source
    with Watch() as watch, Video(footage, watch.note_progress) as video:
        given_start, given_end = span_of(source)
        start, end = given_start or 0.0, given_end or math.inf
        start += max(min(end, video.info.seconds) - start - longest, 0) / 2
        frames = video.frames(sampling, start, min(start + longest, end))
        write_video(path, ((frame.time, frame.colour(sampling.pixels)) for frame in frames))
        return video.picture
