"""Recordings whose rows a user deleted from a CSV of ours. None may vanish unnoticed."""

from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from pathlib import Path

from motionwords.labels import values, video_list
from motionwords.labels.locating import absolute, named_video
from motionwords.labels.source import Reading, Source
from motionwords.outputs import receipt_for
from motionwords.video.finding import VIDEO_SUFFIXES
from motionwords.video.marks import read_mark


def emptied_recordings(source: Source, named: Set[Path]) -> Iterator[Path]:
    """Yield the recordings that lost their only event. Those that lost more are only noted.

    Deleting one false event corrects a recording. Deleting many rows may mean to leave it out.
    """
    counts = _written_counts(source.path, source.reading)
    if named and named.isdisjoint(counts):  # other labels were saved under that name
        counts = {}
    for video, count in counts.items():
        if video not in named and count == 1:
            source.warn(
                f"{source.path}: the only event of {video.name} was deleted, so all of it is "
                "background. To leave it out instead, save the file under another name."
            )
            yield video
        elif video not in named:
            source.reading.unlisted.setdefault(video, source.path)
    earlier = list(video_list.once_labelled(source))
    for video in [] if named and named.isdisjoint(earlier) else earlier:
        source.reading.unlisted.setdefault(video, source.path)


def note_neighbours(source: Source, named: Set[Path]) -> None:
    """Note what a timeline that was saved under a new name may have held before."""
    reading, here = source.reading, absolute(source.path).parent
    for folder in sorted({video.parent for video in named} or {source.folder}):
        if folder not in reading.searched:
            reading.searched.add(folder)
            with suppress(OSError):
                for file in sorted(folder.iterdir()):
                    if _is_footage(file):
                        reading.unlisted.setdefault(file, source.path)
    if here not in reading.receipts:
        reading.receipts[here] = {}
        for sibling in here.glob("*.csv"):
            together = list(_written_counts(sibling, reading))
            reading.receipts[here].update(dict.fromkeys(together, together))
    for video in named:
        for companion in reading.receipts[here].get(video, []):
            reading.receipts[here].pop(companion, None)
            reading.unlisted.setdefault(companion, source.path)


def warn_of_unlisted(reading: Reading, named: Set[Path]) -> None:
    """Name the noted videos that no label file names."""
    real = {video.resolve() for video in named} if reading.unlisted else set()
    by_table: dict[Path, list[str]] = {}
    for video, table in reading.unlisted.items():
        if video.resolve() not in real:
            by_table.setdefault(table, []).append(video.name)
    for table, names in by_table.items():
        reading.warnings.append(
            f"{table}: these videos have no row, and are left out: {values.listed(names, 50)}. "
            "To keep one as background, add a row with its path alone."
        )


def _is_footage(file: Path) -> bool:
    is_video = file.suffix.lower() in VIDEO_SUFFIXES and not file.name.startswith(".")
    return is_video and not read_mark(file)


def _written_counts(table: Path, reading: Reading) -> Mapping[Path, int]:
    """Give the recordings that we last wrote to `table` and that are still there, with counts."""
    receipt = receipt_for(table)
    if receipt is None or not isinstance(receipt.note, dict):
        return {}
    videos = {named_video(name, table): n for name, n in receipt.note.items()}
    return {
        video: count for video, count in videos.items() if video in reading.known or video.exists()
    }
