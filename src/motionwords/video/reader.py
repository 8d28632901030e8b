"""Reading a video as frames."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import av
import numpy as np

from motionwords.errors import VideoError
from motionwords.records import Box
from motionwords.video.frames import Frame, FrameArray, Sampling, VideoInfo


def probe(path: Path) -> VideoInfo:
    try:
        with av.open(str(path.absolute()), metadata_errors="ignore") as c:
            s = c.streams.video[0]
            return VideoInfo(
                s.width, s.height, float(s.guessed_rate), c.duration / 1e6, True, s.name
            )
    except (av.FFmpegError, IndexError) as error:
        raise VideoError(f"{path}: cannot be opened as video.") from error


def _scaled(picture, format, pixels):
    scale = min(1, math.sqrt(pixels / picture.width / picture.height))
    size = int(picture.width * scale), int(picture.height * scale)
    return np.array(picture.reformat(*size, format, threads=1).to_ndarray(), order="C")


class Video:
    def __init__(self, source: Path | FrameArray) -> None:
        self.source = source
        self.warnings: list[str] = []
        self.picture = Box(0, 0, 1, 1)
        self.end_time = 0.0
        if isinstance(source, FrameArray):
            count, height, width = source.pixels.shape[:3]
            self.info = VideoInfo(width, height, source.rate, count / source.rate, True, "array")
        else:
            self.info = probe(source)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def _pictures(self):
        if isinstance(self.source, FrameArray):
            for p in self.source.pixels:
                yield av.VideoFrame.from_ndarray(p, "gray" if p.ndim == 2 else "rgb24")
        else:
            with av.open(str(self.source.absolute()), metadata_errors="ignore") as c:
                c.streams.video[0].thread_count = 1
                yield from c.decode(video=0)

    def frames(self, sampling: Sampling, start=None, end=None) -> Iterator[Frame]:
        last = -1
        for index, picture in enumerate(self._pictures()):
            time = index / self.info.rate
            if end is not None and time >= end:
                return
            self.end_time = time + 1 / self.info.rate
            slot = int(time * sampling.rate + 1e-6)
            if slot > last and time >= (start or 0):
                yield Frame(
                    time,
                    _scaled(picture, "gray", sampling.pixels),
                    partial(_scaled, picture, "rgb24"),
                )
            last = slot
