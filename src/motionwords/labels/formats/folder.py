"""A folder with a sub-folder for each label, perhaps inside `train` and `test` folders."""

from collections.abc import Iterator
from pathlib import Path

from motionwords.errors import LabelError
from motionwords.labels import values
from motionwords.labels.formats import table
from motionwords.labels.formats.base import Entry, Format
from motionwords.labels.locating import absolute
from motionwords.labels.source import Reading, Source
from motionwords.video.finding import find_videos


def read(source: Source) -> Iterator[Entry]:
    source.folder = folder = absolute(source.path)
    places = {video: video.relative_to(folder).parts for video in find_videos(folder)}
    sorted_away = {video: parts for video, parts in places.items() if len(parts) > 1}
    if not sorted_away:
        raise LabelError(
            f"{source.path}: has no sub-folder with videos. "
            "Make one for each label, or give a label file."
        )
    if loose := [video.name for video in places if video not in sorted_away]:
        source.warn(
            f"{source.path}: videos outside a label's folder are left out: {values.listed(loose)}."
        )
    has_splits = all(len(parts) > 2 and values.split(parts[0]) for parts in sorted_away.values())
    groups = _listed_groups(source)
    for video, parts in sorted_away.items():
        split, label = parts[:2] if has_splits else (None, parts[0])
        yield Entry(str(video), video, values.name(label), group=groups.get(video), split=split)


def _listed_groups(source: Source) -> dict[Path | None, str | None]:
    """Take the groups from a `clips.csv` in the folder, lest a person cross folds unnoticed."""
    listing = Source(source.path / "clips.csv", Reading(source.options))
    if not listing.path.is_file() or not table.FORMAT.recognises(listing):
        return {}
    listing.folder = source.folder
    source.reading.files.update(listing.reading.files)
    return {entry.video: entry.group for entry in table.read(listing)}


FORMAT = Format("folder", lambda source: source.path.is_dir(), read, holds_clips=True)
