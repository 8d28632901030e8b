"""One label file as a format's reader sees it."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from motionwords.errors import LabelError, VideoError
from motionwords.labels.dataset import ReadOptions
from motionwords.labels.locating import Locator, absolute
from motionwords.labels.values import quoted

if TYPE_CHECKING:
    from motionwords.video.frames import VideoInfo

MAX_BYTES = 2**30
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_LONGEST_LINE = 8192


@dataclass
class Reading:
    """What the files of one data set share while they are read."""

    options: ReadOptions
    files: dict[Path, None] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    missing: dict[str, str] = field(default_factory=dict)  # a video's name: where it first stands
    locators: dict[Path, Locator] = field(default_factory=dict)
    probed: dict[Path, "VideoInfo | None"] = field(default_factory=dict)

    def info(self, video: Path | None) -> "VideoInfo | None":
        """Give a video's size, rate and length; None if it is missing or unreadable."""
        if video is not None and video not in self.probed:
            self.probed[video] = video_info(video)
        return None if video is None else self.probed[video]


class Source:
    """A label file or folder. `folder` is where its videos' names start from."""

    def __init__(self, path: Path, reading: Reading) -> None:
        self.path = path
        self.reading = reading
        self.options = reading.options
        self.suffix = path.suffix.lower()
        self.folder = absolute(self.options.videos or (path if path.is_dir() else path.parent))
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
        return self.path.read_bytes()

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
        locator = self.reading.locators.setdefault(self.folder, Locator(self.folder))
        return next(filter(None, (locator.find(name, place) for name in names)), None)

    def warn(self, message: str) -> None:
        self.reading.warnings.append(message)


def video_info(video: Path) -> "VideoInfo | None":
    """Probe a video. Whoever reads its frames will say why an unreadable one is so."""
    from motionwords.video.reader import probe

    try:
        return probe(video)
    except VideoError:
        return None


def parse_json(text: str, place: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise LabelError(f"{place}: is not valid JSON ({error}). Export it again.") from error


def check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise LabelError(f"{path}: holds over 1 GB of labels. Split it into several files.")
