"""BORIS's clock, which runs on across the files queued in player 1 and includes an offset."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from motionwords.errors import LabelError
from motionwords.labels import values
from motionwords.labels.formats.base import Entry
from motionwords.labels.source import Source

_NO_SUBJECT = "No focal subject"


class Event(NamedTuple):
    """One row. `status` is START, STOP, POINT, or STATE where only the order tells which."""

    place: str
    time: float
    subject: str | None
    label: str
    modifiers: tuple[str, ...]
    status: str


def event(
    place: str, time: object, subject: object, label: object, modifiers: Iterable[str], status: str
) -> Event:
    """Make an Event from a row's cells."""
    names = (values.name(part) for cell in modifiers for part in cell.split("|"))
    return Event(
        place,
        values.seconds(time, place),
        None if subject == _NO_SUBJECT else values.name(subject),
        values.label(label, place),
        tuple(name for name in names if name and name != "None"),
        status.upper(),
    )


def paired(events: Iterable[Event]) -> Iterator[tuple[Event, float]]:
    """Yield each start with the time of its stop, and each point with its own time."""
    running: dict[object, Event] = {}
    # The sort is stable, but a spreadsheet's may have put a START before the STOP of its time.
    for now in sorted(events, key=lambda one: (one.time, one.status != "STOP")):
        key = (now.subject, now.label, now.modifiers)
        if now.status == "POINT":
            yield now, now.time
        elif now.status not in ("START", "STOP", "STATE"):
            raise LabelError(f"{now.place}: is not a START, STOP or POINT. Correct its type.")
        elif key in running and now.status != "START":
            yield running.pop(key), now.time
        elif key not in running and now.status != "STOP":
            running[key] = now
        else:
            raise _unpaired(running.get(key, now))
    if running:
        raise _unpaired(next(iter(running.values())))


def _unpaired(lone: Event) -> LabelError:
    return LabelError(
        f"{lone.place}: {values.quoted(lone.label)} at {lone.time:g} s is unpaired. "
        "Use 'Fix unpaired events' in BORIS, or add the row."
    )


class Observation:
    """Videos played one after another. `lengths` are in seconds, None where not stated."""

    def __init__(
        self,
        source: Source,
        place: str,
        videos: Sequence[Path | None],
        lengths: Sequence[float | None] = (),
        offset: float = 0.0,
    ) -> None:
        self.place = place
        self.videos = videos
        self._with_modifiers = source.options.modifiers
        stated = lengths if len(lengths) == len(videos) else [None] * len(videos)
        before = [
            length or self._measured(source, video)
            for video, length in zip(videos[:-1], stated, strict=False)
        ]
        self._starts = list(accumulate(before, initial=offset))

    def _measured(self, source: Source, video: Path | None) -> float:
        info = source.reading.info(video)
        if video is not None and not (info and info.seconds):
            raise LabelError(
                f"{self.place}: the length of {video} cannot be read, and later times depend on "
                "it. Give the BORIS project instead."
            )
        return (info and info.seconds) or 0.0

    def entries(self, spans: Iterable[tuple[Event, float]]) -> Iterator[Entry]:
        """Yield the recordings, and each span in the video, or videos, where it falls."""
        for video in self.videos:
            yield Entry(self.place, video)
        for start, end in spans:
            label = start.label
            if self._with_modifiers and start.modifiers:
                label += f" ({', '.join(start.modifiers)})"
            first = max(bisect_right(self._starts, start.time) - 1, 0)
            last = max(bisect_left(self._starts, end) - 1, first)
            for index in range(first, last + 1):
                zero = self._starts[index]
                since = start.time if index == first else zero
                until = end if index == last else self._starts[index + 1]
                video = self.videos[index]
                yield Entry(
                    start.place, video, label, since - zero, until - zero, subject=start.subject
                )
