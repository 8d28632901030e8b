"""The list beside a label file, `FILE.videos`, of recordings that the file has no place to name.

It outlasts the user's editor, which would drop anything that was hidden in the file itself.
"""

from collections.abc import Iterator, Sequence, Set
from pathlib import Path

from motionwords import files
from motionwords.labels.locating import relative_name
from motionwords.labels.source import Source

_NAMED = "# labelled: "


def path_for(label_file: Path) -> Path:
    return label_file.with_name(f"{label_file.name}.videos")


def write(label_file: Path, unnamed: Sequence[Path], named: Sequence[Path] = ()) -> None:
    """List the `unnamed` videos, or remove the list of an earlier run if there are none.

    The `named` ones are noted too, as they show which label file the list was made for.
    """
    if not unnamed:
        path_for(label_file).unlink(missing_ok=True)
        return
    lines = [relative_name(video, label_file) for video in unnamed]
    lines += [f"{_NAMED}{relative_name(video, label_file)}" for video in named]
    files.write_bytes(path_for(label_file), "".join(f"{line}\n" for line in lines).encode())


def read(source: Source, named: Set[Path] = frozenset()) -> Iterator[tuple[str, Path | None]]:
    """Yield the place and the video of each line, if `source` has a list.

    A list that knows none of the videos `named` in `source` was left by an earlier file.
    """
    listing = source.beside(path_for(source.path).name)
    lines = list(listing.lines()) if listing.path.is_file() else []
    known = (source.look_for(place, line.removeprefix(_NAMED)) for place, line in lines)
    if named and any(line.startswith(_NAMED) for _, line in lines) and named.isdisjoint(known):
        source.warn(f"{listing.path}: was made for other labels, and is not used. Delete it.")
        return
    for place, line in lines:
        if not line.startswith(_NAMED):
            yield place, source.find(place, line)


def only_video(source: Source) -> Path | None:
    """Find the recording of a file that names none: the listed one, or the one named like it."""
    for _, video in read(source):
        return video
    stem = source.path.stem  # also hall.mp4.srt and hall.en.srt
    return source.find(str(source.path), stem, Path(stem).stem)
