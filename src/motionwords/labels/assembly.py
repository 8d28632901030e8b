"""Checking what the label files say against the videos, and sorting it into a data set."""

import math
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from motionwords.errors import LabelError
from motionwords.labels import values
from motionwords.labels.dataset import Dataset
from motionwords.labels.formats.base import Entry, Format
from motionwords.labels.source import Reading
from motionwords.records import Clip, Sighting
from motionwords.video.finding import RATE_FILE

_ROUNDING_SECONDS = 0.1  # players disagree on a video's length by a frame or two
_OVERRUN_SECONDS = 1.0


@dataclass(frozen=True)
class Part:
    """What one label file gave. `missing` maps each absent video to where it is named."""

    format: Format
    folder: Path
    entries: Sequence[Entry]
    missing: dict[str, str]


def assemble(parts: Sequence[Part], reading: Reading, files: tuple[Path, ...]) -> Dataset:
    """Join the parts, whose videos have been found, into one data set."""
    dataset = Dataset(
        format="+".join(dict.fromkeys(part.format.name for part in parts)),
        clips=(),
        files=files,
        root=_common_folder([part.folder for part in parts]),
        split_names=_split_names(parts, reading),
    )
    has_spans = any(_holds_spans(part) for part in parts)
    items: list[Clip] = []
    recordings: dict[Path, Clip] = {}
    sightings: dict[Path, list[Sighting]] = defaultdict(list)
    overruns: list[str] = []
    for part, entry, video in _found(parts, reading):
        if entry.sighting is not None:
            sightings[video].append(entry.sighting)
            continue
        group = _group(entry, video, dataset, reading.options.group)
        split = values.split(entry.split) if dataset.split_names else None
        if has_spans:
            known = recordings.get(video) or Clip(video)
            recordings[video] = Clip(video, group=known.group or group, split=known.split or split)
        clip = Clip(video, entry.label, group, entry.subject, split)
        if entry.start is not None:
            items += _timed(clip, entry, reading, part.format.published, overruns)
        elif entry.label is not None:
            items += _whole(clip, reading) if has_spans else [clip]
    if overruns:
        reading.warnings.append(
            f"Spans that pass their video's end are cut there: {values.listed(overruns)}."
        )
    lasting, points = _set_points_apart(_distinct(items, dataset, reading), reading)
    for labels in values.look_alikes(item.label for item in lasting if item.label):
        reading.warnings.append(
            f"The labels {' and '.join(map(values.quoted, labels))} differ only by case or "
            "spelling, and count as separate classes. Spell each class one way."
        )
    return replace(
        dataset,
        clips=tuple(item for item in lasting if item.label is not None),
        points=tuple(points),
        ignore=tuple(item for item in lasting if item.label is None),
        recordings=tuple(recordings.values()),
        sightings={
            video: tuple(sorted(seen, key=lambda sighting: sighting.time))
            for video, seen in sightings.items()
        },
        warnings=tuple(dict.fromkeys(reading.warnings)),
    )


def _found(parts: Iterable[Part], reading: Reading) -> Iterator[tuple[Part, Entry, Path]]:
    for part in parts:
        for entry in part.entries:
            if entry.video is not None:
                yield part, _on_video_clock(entry, reading), entry.video


def _set_points_apart(items: Sequence[Clip], reading: Reading) -> tuple[list[Clip], list[Clip]]:
    """Give what lasts, and the instants that remain so."""
    lasting = [item for item in items if item.start is None or item.start != item.end]
    points = [
        item for item in items if item.label and item.start is not None and item.start == item.end
    ]
    if length := reading.options.point_seconds:
        return lasting + [_around(point, length, reading) for point in points], []
    if points:
        counts = [f"{label}: {count}" for label, count in Counter(p.label for p in points).items()]
        reading.warnings.append(
            f"{len(points)} point {'event is' if len(points) == 1 else 'events are'} not used "
            f"({values.listed(counts)}). Add --point-seconds to train on them."
        )
    return lasting, points


def _common_folder(folders: Sequence[Path]) -> Path:
    return Path(os.path.commonpath([f for f in folders if f.anchor == folders[0].anchor]))


def _holds_spans(part: Part) -> bool:
    return not part.format.holds_clips and any(
        entry.sighting is None and (entry.start is not None or entry.label is None)
        for entry in part.entries
    )


def _split_names(parts: Iterable[Part], reading: Reading) -> dict[str, str]:
    """Give the spelling of each split that can be used."""
    placed = {(entry.video, entry.split) for part in parts for entry in part.entries}
    spellings = sorted({split for _, split in placed if split})
    sides = {(video, values.split(split)) for video, split in placed if split}
    counts = Counter(video for video, side in sides if video and side)
    if crossing := sorted(video.name for video, count in counts.items() if count > 1):
        reading.warnings.append(
            f"The splits are not used, as these videos stand in two: {values.listed(crossing)}."
        )
        return {}
    if unknown := [name for name in spellings if not values.split(name)]:
        reading.warnings.append(
            f"Splits other than train, validation and test are not used: {values.listed(unknown)}."
        )
    return {side: name for name in spellings if (side := values.split(name))}


def _group(entry: Entry, video: Path, dataset: Dataset, pattern: str | None) -> str | None:
    if pattern is None:
        return entry.group
    shown = unicodedata.normalize("NFC", dataset.shown(video))
    match = re.search(unicodedata.normalize("NFC", pattern), shown)
    if match is None or match.start() > len(shown) - len(video.suffix):  # the p4 of .mp4
        raise LabelError(
            f"{entry.place}: --group {pattern} finds nothing in {shown}. "
            "Give a pattern that fits every video."
        )
    return next(filter(None, match.groups()), match[0])


def _on_video_clock(entry: Entry, reading: Reading) -> Entry:
    """Move times to the rate at which a folder of stills is played, if --fps gives another."""
    fps = reading.options.fps
    info = reading.info(entry.video) if fps and entry.video and entry.video.is_dir() else None
    if fps is None or info is None:
        return entry
    if not math.isclose(fps, info.rate, rel_tol=0.05):
        reading.warnings.append(
            f"Folders of stills play at {info.rate:g} a second, not at --fps. To give every "
            f"command their true rate, write {fps:g} in a file {RATE_FILE} in or above them."
        )
    pace, seen = fps / info.rate, entry.sighting
    return replace(
        entry,
        start=entry.start and entry.start * pace,
        end=entry.end and entry.end * pace,
        sighting=seen and replace(seen, time=seen.time * pace),
    )


def _length(video: Path, reading: Reading) -> float | None:
    info = reading.info(video)
    return info.seconds if info else None


def _timed(
    clip: Clip, entry: Entry, reading: Reading, is_published: bool, overruns: list[str]
) -> Iterator[Clip]:
    """Yield `clip` with the entry's times, unless a public list puts it outside its video."""
    assert entry.start is not None
    assert entry.end is not None
    start, end = round(entry.start, 6), round(entry.end, 6)
    if end < start:
        problem = f"{entry.place}: ends at {end:g} s, before its start at {start:g} s."
        if not is_published:
            raise LabelError(f"{problem} Correct the times.")
        reading.warnings.append(f"{problem} It is left out.")
        return
    if start < 0:
        raise LabelError(f"{entry.place}: starts at {start:g} s, before its video. Correct it.")
    length = _length(clip.path, reading)
    if length is not None and end > length + _ROUNDING_SECONDS:
        if not is_published and (start >= length or end > length + _OVERRUN_SECONDS):
            raise LabelError(
                f"{entry.place}: ends at {end:g} s, past the end of {clip.path.name} "
                f"({length:g} s). Check the times, their unit and the video."
            )
        overruns.append(entry.place)
        if start >= length:
            return
        end = length
    yield replace(clip, start=start, end=end)


def _whole(clip: Clip, reading: Reading) -> Iterator[Clip]:
    """Yield a clip among spans as a span over all of its video."""
    if length := _length(clip.path, reading):
        yield replace(clip, start=0.0, end=length)
    else:
        reading.warnings.append(f"{clip.path}: its length cannot be read, so it is left out.")


def _around(point: Clip, seconds: float, reading: Reading) -> Clip:
    time = point.start or 0.0
    end = time + seconds / 2
    return replace(
        point,
        start=round(max(0.0, time - seconds / 2), 6),
        end=round(min(end, _length(point.path, reading) or end), 6),
    )


def _distinct(items: list[Clip], dataset: Dataset, reading: Reading) -> list[Clip]:
    counts = Counter(items)
    if repeated := [dataset.shown(item.path) for item, count in counts.items() if count > 1]:
        reading.warnings.append(f"Repeated rows count once: {values.listed(repeated)}.")
    labelled = {(item.path, item.label): None for item in counts if item.start is None}
    labels = Counter(video for video, _ in labelled)
    if several := [dataset.shown(video) for video, count in labels.items() if count > 1]:
        reading.warnings.append(
            f"A model gives a clip one label, but these have several: {values.listed(several)}."
        )
    return list(counts)
