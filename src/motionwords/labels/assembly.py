"""Checking what the label files say against the videos, and sorting it into a data set."""

import math
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from motionwords.errors import LabelError
from motionwords.labels import opinions, relabelling, values
from motionwords.labels.dataset import Dataset, point_warnings
from motionwords.labels.formats.base import Entry, Format
from motionwords.labels.opinions import Coding, Settled
from motionwords.labels.source import Reading
from motionwords.labels.timing import Timer
from motionwords.records import Clip


@dataclass(frozen=True)
class Part:
    """What one label file gave. `missing` maps each absent video to where it is named."""

    path: Path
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
    labels = {entry.label for part in parts for entry in part.entries if entry.label}
    changes = relabelling.label_changes(labels, reading)
    collector = _Collector(dataset, reading, changes, has_spans=any(map(_holds_spans, parts)))
    for part in parts:
        collector.add(part)
    collector.timer.warn()
    settled = collector.settled()
    items = _distinct(_in_order(collector.items, settled), dataset, reading)
    lasting, points = _set_points_apart(items, collector.timer, reading)
    lasting = list(relabelling.joined(lasting, changes)) if collector.has_spans else lasting
    for alike in values.look_alikes(item.label for item in lasting if item.label):
        reading.warnings.append(
            f"The labels {' and '.join(map(values.quoted, alike))} differ only by case or "
            "spelling, and count as separate classes. Spell each class one way, or use --merge."
        )
    fps = reading.options.fps
    probed = {video: info.seconds for video, info in reading.probed.items() if info}
    return replace(
        dataset,
        clips=tuple(item for item in lasting if item.label is not None),
        points=tuple(points),
        ignore=tuple(replace(item, fps=fps) for item in lasting if item.label is None),
        recordings=tuple(collector.recordings.values()),
        sightings={
            video: tuple(sorted(outcome.sightings, key=lambda sighting: sighting.time))
            for video, outcome in settled.items()
            if outcome.sightings
        },
        fully_coded=_fully_coded(parts, collector.recordings),
        conflicts=tuple(outcome.conflict for outcome in settled.values() if outcome.conflict),
        lengths={**probed, **reading.known},
        warnings=tuple(dict.fromkeys(reading.warnings)),
    )


class _Collector:
    """Turns entries into clips, and keeps apart what each file and coder says of each video."""

    def __init__(
        self,
        dataset: Dataset,
        reading: Reading,
        changes: Mapping[str, str | None],
        *,
        has_spans: bool,
    ) -> None:
        self.has_spans = has_spans
        self.timer = Timer(reading)
        self.items: list[Clip] = []
        self.recordings: dict[Path, Clip] = {}
        self._codings: dict[Path, dict[tuple[Path, str | None], Coding]] = defaultdict(dict)
        self._dataset, self._options, self._changes = dataset, reading.options, changes
        self._warnings = reading.warnings

    def add(self, part: Part) -> None:
        for entry in part.entries:
            if entry.video is None:
                continue
            codings, key = self._codings[entry.video], (part.path, entry.coder)
            coding = codings.get(key) or codings.setdefault(key, Coding(*key))
            if (seen := entry.sighting) is not None:
                label = seen.label and self._changes.get(seen.label, seen.label)
                coding.sightings.append(seen if label == seen.label else replace(seen, label=label))
                continue
            coding.has_background = self.has_spans and not part.format.holds_clips
            clips = list(self._clips(entry, entry.video, part.format.published))
            coding.clips += clips
            self.items += clips

    def settled(self) -> dict[Path, Settled]:
        outcomes = {}
        for video, by_source in self._codings.items():
            first, *others = codings = list(by_source.values())
            outcomes[video] = Settled(first.clips, first.sightings, None)
            if others:
                length = (self.has_spans and self.timer.length(video)) or math.inf
                outcomes[video] = opinions.settle(video, length, codings, self._options)
        for wanted in self._options.preferred:
            codings = [one for by_source in self._codings.values() for one in by_source.values()]
            if all(coding.rank([wanted])[0] for coding in codings):
                self._warnings.append(f"--prefer {wanted} names no label file and no coder.")
        return outcomes

    def _clips(self, entry: Entry, video: Path, is_published: bool) -> Iterator[Clip]:
        group = _group(entry, video, self._dataset, self._options.group)
        split = values.split(entry.split) if self._dataset.split_names else None
        fps = self._options.fps
        if self.has_spans:
            known = self.recordings.get(video) or Clip(video)
            self.recordings[video] = Clip(
                video, group=known.group or group, split=known.split or split, fps=fps
            )
        label = entry.label and self._changes.get(entry.label, entry.label)
        if label is None and (entry.label is not None or entry.start is None):
            return
        name = None if relabelling.is_uncoded(label) else label
        clip = Clip(video, name, group, entry.subject, split, fps=fps, confidence=entry.confidence)
        if entry.start is not None and entry.end is not None:
            yield from self.timer.span(clip, entry.start, entry.end, entry.place, is_published)
        else:
            yield from self.timer.whole(clip) if self.has_spans else [clip]


def _in_order(items: Sequence[Clip], settled: Mapping[Path, Settled]) -> list[Clip]:
    """List the clips that stand, in the order of their rows as far as they are unchanged."""
    position = {item: index for index, item in reversed(list(enumerate(items)))}
    standing = [clip for outcome in settled.values() for clip in outcome.clips]
    return sorted(standing, key=lambda clip: position.get(clip, len(items)))


def _set_points_apart(
    items: Sequence[Clip], timer: Timer, reading: Reading
) -> tuple[list[Clip], list[Clip]]:
    """Give what lasts, and the instants that remain so."""
    lasting = [item for item in items if item.start is None or item.start != item.end]
    points = [
        item for item in items if item.label and item.start is not None and item.start == item.end
    ]
    if length := reading.options.point_seconds:
        return lasting + [timer.around(point, length) for point in points], []
    reading.warnings += point_warnings(points)
    return lasting, points


def _fully_coded(parts: Iterable[Part], recordings: Iterable[Path]) -> frozenset[Path]:
    """Find the recordings whose unlabelled time is known to be background."""
    stated: set[Path | None] = set()
    for part in parts:
        entries = [entry for entry in part.entries if entry.sighting is None]
        videos = {entry.video for entry in entries}
        if any(relabelling.is_uncoded(entry.label) for entry in entries):
            stated |= videos
        else:
            eventful = {entry.video for entry in entries if entry.label or entry.start is not None}
            stated |= videos - eventful
    return frozenset(video for video in recordings if video in stated)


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


def _distinct(items: list[Clip], dataset: Dataset, reading: Reading) -> list[Clip]:
    counts = Counter(items)
    if repeated := [dataset.shown(item.path) for item, count in counts.items() if count > 1]:
        reading.warnings.append(f"Repeated rows count once: {values.listed(repeated)}.")
    labelled = {
        (item.path, item.label): None for item in counts if item.label and item.start is None
    }
    labels = Counter(video for video, _ in labelled)
    if several := [dataset.shown(video) for video, count in labels.items() if count > 1]:
        reading.warnings.append(
            f"A model gives a clip one label, but these have several: {values.listed(several)}."
        )
    return list(counts)
