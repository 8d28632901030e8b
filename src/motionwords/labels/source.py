"""One label file as a format's reader sees it."""

import gzip
import io
import json
import math
import re
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from motionwords.errors import LabelError, VideoError
from motionwords.labels.locating import Locator, absolute, named_video
from motionwords.labels.options import ReadOptions
from motionwords.labels.values import quoted
from motionwords.video.rates import GUESSED_RATE

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from motionwords.video.frames import VideoInfo

MAX_BYTES = 2**30
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_LONGEST_LINE = 8192


@dataclass
class Reading:
    """What the files of one data set share while they are read.

    `unlisted` maps each video that may have lost its rows to its table. `searched` and `receipts`
    keep a folder from being searched for those twice. A video whose length is `known` need not
    exist any more.
    """

    options: ReadOptions
    known: Mapping[Path, float] = field(default_factory=dict)
    files: dict[Path, None] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    missing: dict[str, str] = field(default_factory=dict)  # a video's name: where it first stands
    locators: dict[Path, Locator] = field(default_factory=dict)
    probed: dict[Path, "VideoInfo | None"] = field(default_factory=dict)
    clocks: dict[Path, Sequence[float]] = field(default_factory=dict)
    unlisted: dict[Path, Path] = field(default_factory=dict)
    searched: set[Path] = field(default_factory=set)
    receipts: dict[Path, dict[Path, list[Path]]] = field(default_factory=dict)

    def info(self, video: Path | None) -> "VideoInfo | None":
        """Give a video's size, rate and length; None if it is missing or unreadable."""
        if video is not None and video not in self.probed:
            if video in self.known and not video.exists():
                raise LabelError(
                    f"{video}: is gone, and labels in frames, boxes or a queue of videos cannot be "
                    "read without it. Give its new folder with --videos."
                )
            self.probed[video] = video_info(video, self.options.fps)
        return None if video is None else self.probed[video]

    def frame_times(self, video: Path | None) -> Sequence[float]:
        """Give the time at which each frame is shown; none if the video cannot be read."""
        if video is not None and video not in self.clocks:
            self.clocks[video] = _frame_times(video, self.options.fps)
        return () if video is None else self.clocks[video]

    def frame_time(self, video: Path | None, frame: float) -> float:
        """Give the time of the frame that is shown after `frame` others, or its time at --fps."""
        if self.options.fps:
            return frame / self.options.fps
        times = self.frame_times(video)
        if len(times) < 2:
            info = self.info(video)
            return frame / (info.rate if info else GUESSED_RATE)
        index = min(max(math.floor(frame), 0), len(times) - 2)  # past the end, the last pace holds
        return times[index] + (frame - index) * (times[index + 1] - times[index])

    def frame_at(self, video: Path | None, seconds: float) -> float:
        """Give the number of the first frame that is shown at `seconds` or later."""
        if self.options.fps or len(times := self.frame_times(video)) < 2:
            return seconds / self.frame_time(video, 1)
        return bisect_left(times, seconds - 1e-6)


class Source:
    """A label file or folder. `folder` is where its videos' names start from.

    `names_are_local` is cleared by a format whose names start from a folder that it does not state.
    """

    def __init__(self, path: Path, reading: Reading) -> None:
        self.path = path
        self.reading = reading
        self.options = reading.options
        self.suffix = path.suffix.lower()
        self.folder = absolute(self.options.videos or (path if path.is_dir() else path.parent))
        self.names_are_local = True
        self._found: dict[tuple[str, ...], Path | None] = {}

    def beside(self, name: str) -> "Source":
        """Open another label file, named from this one's folder."""
        return Source(self.path.parent / name, self.reading)

    def companions(self, pattern: str) -> list["Source"]:
        """Open the files in this one's folder whose names match `pattern`, in any case."""
        names = sorted(path.name for path in self.path.parent.iterdir())
        visible = (name for name in names if not name.startswith("."))
        return [self.beside(name) for name in visible if re.fullmatch(pattern, name, re.IGNORECASE)]

    def claim(self) -> None:
        """Note this file as read, after checking that it can be."""
        if not self.path.is_file():
            raise LabelError(f"{self.path}: is not an existing file. Check the path.")
        check_size(self.path, self.path.stat().st_size)
        self.reading.files[absolute(self.path)] = None

    @cached_property
    def content(self) -> bytes:
        self.claim()
        if self.suffix != ".gz":
            return self.path.read_bytes()
        try:
            with gzip.open(io.BytesIO(self.path.read_bytes())) as packed:
                content = packed.read(MAX_BYTES + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise LabelError(
                f"{self.path}: cannot be unpacked ({error}). Copy it again."
            ) from error
        check_size(self.path, len(content))
        return content

    @cached_property
    def text(self) -> str:
        """The file's text, with every line ending as a line feed."""
        from charset_normalizer import from_bytes

        readings = from_bytes(
            self.content,
            cp_isolation=["utf_8", "utf_16", "cp1252"],
            threshold=math.inf,
            preemptive_behaviour=False,
            enable_fallback=False,
        )
        best = min(readings, key=lambda one: "utf_8" not in one.could_be_from_charset, default=None)
        if best is None or "\0" in str(best):
            raise LabelError(
                f"{self.path}: is no label file, or not text in a known encoding. "
                "Give the labels, saved as UTF-8."
            )
        return str(best).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def json(self) -> Any:
        return parse_json(self.text, str(self.path))

    @cached_property
    def xml(self) -> "Element":
        from defusedxml.ElementTree import ParseError, fromstring

        try:
            return fromstring(self.text.lstrip())
        except ParseError as error:
            raise LabelError(f"{self.path}: is not valid XML ({error}). Save it again.") from error

    def lines(self) -> Iterator[tuple[str, str]]:
        """Yield the place and text of each line that is not blank."""
        for number, line in enumerate(self.text.split("\n"), 1):
            if line.strip():
                yield f"{self.path}, line {number}", line.strip()

    @cached_property
    def opening(self) -> str:
        """Enough of the text to tell its format by; nothing for a workbook."""
        return "" if self.suffix in WORKBOOK_SUFFIXES else self.text[:65536].lstrip()

    def begins(self, line: re.Pattern[str]) -> bool:
        """Say whether the first line is a `line`."""
        return bool(line.fullmatch(self.opening[:_LONGEST_LINE].partition("\n")[0].strip()))

    def is_json_with(self, key: str) -> bool:
        looks_so = self.opening.startswith("{") and self.suffix != ".jsonl"
        is_json = looks_so or self.suffix in (".json", ".boris")
        return is_json and isinstance(self.json, dict) and key in self.json

    def match(self, pattern: re.Pattern[str], place: str, text: str, example: str) -> re.Match[str]:
        """Match all of `text`, or say what it should look like."""
        if len(text) <= _LONGEST_LINE and (match := pattern.fullmatch(text)):
            return match
        raise LabelError(f"{place}: {quoted(text)} cannot be read. Write it like {example!r}.")

    def find(self, place: str, *names: str) -> Path | None:
        """Find the video that goes by one of `names`, or note it as missing."""
        if names not in self._found:
            self._found[names] = self.look_for(place, *names)
            if self._found[names] is None:
                self.reading.missing.setdefault(names[0], place)
        return self._found[names]

    def look_for(self, place: str, *names: str) -> Path | None:
        """Find the video that goes by one of `names`, if there is one."""
        return next(filter(None, self._matches(place, names)), None)

    def _matches(self, place: str, names: Sequence[str]) -> Iterator[Path | None]:
        """Try the surest ways first. A name that is right without --videos stays right with it."""
        folders = dict.fromkeys((self.folder, absolute(self.path).parent))
        locators = [self.reading.locators.setdefault(each, Locator(each)) for each in folders]
        if not self.options.videos:
            del locators[1:]
            yield from self._known(names)
        for name in names:
            yield from (locator.exactly(name) for locator in locators)
            yield locators[0].by_ending(name, place)
        yield from (other.by_ending(name, place) for other in locators[1:] for name in names)
        if self.options.videos or not self.names_are_local:
            anywhere = not self.names_are_local
            yield from (locators[0].moved(name, place, anywhere=anywhere) for name in names)
        yield from self._known(names)

    def _known(self, names: Sequence[str]) -> Iterator[Path]:
        paths = (named_video(name, self.path) for name in names if self.reading.known)
        return (path for path in paths if path in self.reading.known)

    def warn(self, message: str) -> None:
        self.reading.warnings.append(message)


def video_info(video: Path, fps: float | None = None) -> "VideoInfo | None":
    """Probe a video. Whoever reads its frames will say why an unreadable one is so."""
    from motionwords.video.reader import probe

    try:
        return probe(video, fps)
    except VideoError:
        return None


def _frame_times(video: Path, fps: float | None) -> Sequence[float]:
    from motionwords.video.reader import frame_times

    try:
        return array("d", frame_times(video, fps).tobytes())
    except VideoError:
        return ()


def parse_json(text: str, place: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise LabelError(f"{place}: is not valid JSON ({error}). Export it again.") from error


def check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise LabelError(f"{path}: holds over 1 GB of labels. Split it into several files.")
