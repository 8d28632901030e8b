"""What reading labels gives."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from motionwords.labels import values
from motionwords.records import Clip, Detection


class Opinion(NamedTuple):
    """What one file or coder says of a video. `name` is what `prefer` takes.

    `clips` include instants, and `ignore` is the time that it left uncoded.
    """

    name: str
    clips: tuple[Clip, ...]
    ignore: tuple[Clip, ...]


class Conflict(NamedTuple):
    """Opinions that differ on the same time and subjects of one video."""

    path: Path
    opinions: tuple[Opinion, ...]


def point_warnings(points: Sequence[Clip]) -> list[str]:
    """What to say of instants, which teach nothing."""
    counts = [f"{label}: {count}" for label, count in Counter(p.label for p in points).items()]
    text = (
        f"{len(points)} point {'event is' if len(points) == 1 else 'events are'} not used "
        f"({values.listed(counts)}). Add --point-seconds to train on them."
    )
    return [text] if points else []


@dataclass(frozen=True)
class Dataset:
    """Labelled clips, or labelled spans in recordings. Every path is absolute.

    `recordings` has one unlabelled Clip for each recording of a data set of spans, those with no
    event too; there, every one of `clips` has a start and an end. `points` are instants (start
    equals end), and `ignore` stretches that are neither an action nor background. `files` are the
    label files that were read. `split_names` gives each split as those files spell it.

    `fully_coded` are the recordings whose unlabelled time is stated to be background: their file
    has an `(uncoded)` span, or lists them with no event. Of each of the `conflicts`, `clips` hold
    the first opinion alone. `lengths` has the seconds of those videos that reading had to know.
    """

    format: str
    clips: tuple[Clip, ...]
    points: tuple[Clip, ...] = ()
    ignore: tuple[Clip, ...] = ()
    recordings: tuple[Clip, ...] = ()
    sightings: Mapping[Path, tuple[Detection, ...]] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()
    root: Path = Path()
    split_names: Mapping[str, str] = field(default_factory=dict)
    fully_coded: frozenset[Path] = frozenset()
    conflicts: tuple[Conflict, ...] = ()
    lengths: Mapping[Path, float] = field(default_factory=dict, compare=False)

    @property
    def has_spans(self) -> bool:
        """Whether the clips are spans in recordings, so that unlabelled time means something."""
        return bool(self.recordings)

    @property
    def videos(self) -> tuple[Path, ...]:
        """Every video that the labels name, once."""
        named = (clip.path for clip in (*self.clips, *self.recordings, *self.points))
        return tuple(dict.fromkeys((*named, *self.sightings)))

    @property
    def conflict_message(self) -> str | None:
        """Name the conflicting opinions, and say how to choose between them."""
        if not self.conflicts:
            return None
        videos: dict[str, list[str]] = {}
        for path, opinions in self.conflicts:
            names = " and ".join(values.quoted(opinion.name, 200) for opinion in opinions[:10])
            videos.setdefault(names, []).append(self.shown(path))
        disputes = [f"{names} on {values.listed(paths, 5)}" for names, paths in videos.items()]
        return (
            f"Opinions on the same time differ, and are not merged: {values.listed(disputes)}. "
            "Say which wins with --prefer NAME, or add --combine if they label different things."
        )

    def shown(self, path: Path) -> str:
        """Give a video's path as the labels do: from their folder, or from `--videos`."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()
