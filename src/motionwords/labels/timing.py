"""Checking the times of spans against the length of their videos."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from motionwords.errors import LabelError
from motionwords.labels import values
from motionwords.labels.source import Reading
from motionwords.records import Clip

_ROUNDING_SECONDS = 0.1  # players disagree on a video's length by a frame or two
OVERRUN_SECONDS = 1.0


class Timer:
    """Gives clips their times, and remembers where a span passed its video's end."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._cut: list[str] = []
        self._outside: list[str] = []
        self._any_fits = False

    def length(self, video: Path) -> float | None:
        if video in self._reading.known:
            return self._reading.known[video]
        info = self._reading.info(video)
        return info.seconds if info else None

    def span(
        self, clip: Clip, start: float, end: float, place: str, is_published: bool
    ) -> Iterator[Clip]:
        """Yield `clip` with these times, unless a public list puts it outside its video."""
        start, end = round(start, 6), round(end, 6)
        if end < start:
            problem = f"{place}: ends at {end:g} s, before its start at {start:g} s."
            if not is_published:
                raise LabelError(f"{problem} Correct the times.")
            self._reading.warnings.append(f"{problem} It is left out.")
            return
        if start < 0:
            raise LabelError(f"{place}: starts at {start:g} s, before its video. Correct it.")
        length = self.length(clip.path)
        if clip.label is None:  # uncoded time may run on past the end
            if start < (end := min(end, length or end)) < float("inf"):
                yield replace(clip, start=start, end=end)
            return
        if length is not None and end > length + _ROUNDING_SECONDS:
            if not is_published and (start >= length or end > length + OVERRUN_SECONDS):
                raise LabelError(
                    f"{place}: ends at {end:g} s, past the end of {clip.path.name} "
                    f"({length:g} s). Check the times, their unit and the video."
                )
            if start >= length:
                self._outside.append(place)
                return
            self._cut.append(place)
            end = length
        self._any_fits = True
        yield replace(clip, start=start, end=end)

    def whole(self, clip: Clip) -> Iterator[Clip]:
        """Yield a clip among spans as a span over all of its video."""
        if length := self.length(clip.path):
            yield replace(clip, start=0.0, end=length)
        else:
            self._reading.warnings.append(
                f"{clip.path}: its length cannot be read, so it is left out."
            )

    def around(self, point: Clip, seconds: float) -> Clip:
        time = point.start or 0.0
        end = time + seconds / 2
        return replace(
            point,
            start=round(max(0.0, time - seconds / 2), 6),
            end=round(min(end, self.length(point.path) or end), 6),
        )

    def warn(self) -> None:
        """Name the spans that were cut or left out. Raise if that leaves none."""
        if self._outside and not self._any_fits:
            raise LabelError(
                f"{self._outside[0]}: starts past its video's end, as every span does. "
                "Check the times, their unit and the videos."
            )
        for places, fate in (
            (self._cut, "pass their video's end are cut there"),
            (self._outside, "start past their video's end are left out"),
        ):
            if places:
                self._reading.warnings.append(f"Spans that {fate}: {values.listed(places)}.")
