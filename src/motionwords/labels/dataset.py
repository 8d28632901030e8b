"""What reading labels is asked for, and what it gives."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from motionwords.errors import SettingError
from motionwords.records import Clip, Sighting


@dataclass(frozen=True)
class ReadOptions:
    """What the label files cannot say themselves.

    `videos` is the folder that their paths start from. `group` is a regular expression: its first
    capture group, or its whole match, in a video's path names the group. `fps` turns frame numbers
    into times. `point_seconds` makes each instant the middle of a span of that length.
    `modifiers` adds BORIS modifiers to the labels. `video` is the recording of a file of boxes that
    names none.
    """

    format: str | None = None
    videos: Path | None = None
    group: str | None = None
    fps: float | None = None
    point_seconds: float | None = None
    modifiers: bool = False
    video: Path | None = None

    def __post_init__(self) -> None:
        for flag, value in (("--fps", self.fps), ("--point-seconds", self.point_seconds)):
            if value is not None and not 0 < value < math.inf:
                raise SettingError(f"{flag} is {value}. Give a number above 0.")
        try:
            re.compile(self.group or "")
        except re.error as error:
            raise SettingError(
                f"--group {self.group} is no regular expression ({error}). Try one like 'p\\d+'."
            ) from error


@dataclass(frozen=True)
class Dataset:
    """Labelled clips, or labelled spans in recordings. Every path is absolute.

    `recordings` has one unlabelled Clip for each recording of a data set of spans, those with no
    event too; there, every one of `clips` has a start and an end. `points` are instants (start
    equals end), and `ignore` stretches that are neither an action nor background. `files` are the
    label files that were read. `split_names` gives each split as those files spell it.
    """

    format: str
    clips: tuple[Clip, ...]
    points: tuple[Clip, ...] = ()
    ignore: tuple[Clip, ...] = ()
    recordings: tuple[Clip, ...] = ()
    sightings: Mapping[Path, tuple[Sighting, ...]] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()
    root: Path = Path()
    split_names: Mapping[str, str] = field(default_factory=dict)

    @property
    def has_spans(self) -> bool:
        """Whether the clips are spans in recordings, so that unlabelled time means something."""
        return bool(self.recordings)

    @property
    def videos(self) -> tuple[Path, ...]:
        """Every video that the labels name, once."""
        named = (clip.path for clip in (*self.clips, *self.recordings, *self.points))
        return tuple(dict.fromkeys((*named, *self.sightings)))

    def shown(self, path: Path) -> str:
        """Give a video's path as the labels do: from their folder, or from `--videos`."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()
