"""The list beside a label file, `FILE.videos`, of recordings that the file has no place to name.

It outlasts the user's editor, which would drop anything that was hidden in the file itself.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from motionwords import files
from motionwords.labels.locating import relative_name
from motionwords.labels.source import Source


def path_for(label_file: Path) -> Path:
    return label_file.with_name(f"{label_file.name}.videos")


def write(label_file: Path, videos: Sequence[Path]) -> None:
    """List `videos`, or remove the list of an earlier run if there are none."""
    if videos:
        lines = "".join(f"{relative_name(video, label_file)}\n" for video in videos)
        files.write_bytes(path_for(label_file), lines.encode())
    else:
        path_for(label_file).unlink(missing_ok=True)


def read(source: Source) -> Iterator[tuple[str, Path | None]]:
    """Yield the place and the video of each line, if `source` has a list."""
    listing = source.beside(path_for(source.path).name)
    if listing.path.is_file():
        for place, name in listing.lines():
            yield place, source.find(place, name)


def only_video(source: Source) -> Path | None:
    """Find the recording of a file that names none: the listed one, or the one named like it."""
    for _, video in read(source):
        return video
    stem = source.path.stem  # also hall.mp4.srt and hall.en.srt
    return source.find(str(source.path), stem, Path(stem).stem)
