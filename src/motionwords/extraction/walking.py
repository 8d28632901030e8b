"""Describing successive stretches of one video, while decoding no frame twice."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from motionwords.errors import VideoError
from motionwords.extraction.stalls import Watch
from motionwords.features.descriptors import Description, Extractor, join
from motionwords.records import Box
from motionwords.video.frames import Frame, FrameArray

if TYPE_CHECKING:
    from motionwords.video.reader import Video


class Stretch(NamedTuple):
    """The description of a stretch of video, and what reading it showed."""

    description: Description
    end: float
    last: bool
    picture: Box
    warnings: tuple[str, ...]


class Walk:
    """A pass over one clip of `source`, which is opened when first needed.

    A stretch is described from the same frames whether or not the walk began at that stretch.
    """

    def __init__(self, source: Path | FrameArray, extractor: Extractor, margin: float) -> None:
        self._source = source
        self._extractor = extractor
        self._margin = margin
        self._watch = Watch()
        self._opened: Video | None = None
        self.begin(None, None)

    def begin(self, start: float | None, end: float | None) -> None:
        """Turn to the clip from `start` to `end`."""
        self._start = start or 0.0
        self._end = end
        self._frames: Iterator[Frame] | None = None
        self._ahead: deque[Frame] = deque()  # decoded, and needed by the next stretch
        self._reached = -math.inf
        if self._opened:
            self._opened.warnings.clear()

    @property
    def is_midway(self) -> bool:
        """Whether a new walk would have to decode from the video's start to get this far."""
        return self._end is not None and bool(self._opened and not self._opened.info.can_seek)

    def close(self) -> None:
        """Close the video."""
        if self._opened:
            self._opened.close()

    def seekable_seconds(self) -> float:
        """The clip's length as the header has it, or 0 if it is better read in one go."""
        if isinstance(self._source, FrameArray):  # each job would need its own copy
            return 0.0
        info = self._video.info
        if not info.can_seek or not info.seconds:
            return 0.0
        return min(info.seconds, self._end or math.inf) - self._start

    def describe(self, start: float, end: float, *, goes_on: bool) -> Stretch:
        """Describe a stretch that lies after those described before.

        If the walk `goes_on`, it holds on to the frames that the next stretch shares with this one.
        """
        context = self._margin + self._extractor.reach
        frames = self._read(start - context, end + context, end - context if goes_on else math.inf)
        description = join(list(self._extractor.describe(frames)))
        deque(frames, maxlen=0)  # in case the extractor stopped early
        last = self._reached < end
        lower = -math.inf if start <= self._start else start - self._margin
        upper = math.inf if last else end + self._margin
        video = self._video
        return Stretch(
            {name: found.between(lower, upper) for name, found in description.items()},
            float(min(video.end_time, self._end or math.inf) if last else end),
            last,
            Box(*map(float, video.picture)),
            tuple(video.warnings),
        )

    @property
    def _video(self) -> "Video":
        if self._opened is None:
            from motionwords.video.reader import Video

            with self._watch:
                self._opened = Video(self._source, on_progress=self._watch.note_progress)
        return self._opened

    def _read(self, start: float, end: float, keep_from: float) -> Iterator[Frame]:
        """The frames from `start` to `end`. Reads one more, which shows that the clip goes on."""
        earlier, self._ahead = self._ahead, deque()
        while frame := earlier.popleft() if earlier else self._decode(start):
            if frame.time >= keep_from:
                self._ahead.append(replace(frame, grey=frame.grey.copy()))  # `grey` is writable
            if frame.time >= end:
                return
            if frame.time >= start:
                yield frame

    def _decode(self, start: float) -> Frame | None:
        video = self._video
        with self._watch:
            if self._frames is None:
                start = max(start, self._start)
                self._frames = video.frames(self._extractor.sampling, start, self._end)
            frame = next(self._frames, None)
        if frame:
            self._reached = frame.time
        elif self._reached == -math.inf:
            until = "its end" if self._end is None else f"{self._end:g} s"
            raise VideoError(
                f"{self._source}: has no frame from {start:g} s to {until}. "
                "Check these times against the video."
            )
        return frame
