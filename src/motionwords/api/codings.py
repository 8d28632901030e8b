"""Label files as timelines of whole recordings, whoever made them: a person or a model."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from motionwords.analysis.tables import COLUMNS
from motionwords.api.labelled import PathLike
from motionwords.api.ledger import LEDGER, Entry, noted_recordings
from motionwords.errors import LabelError, VideoError, refuse_address, warn
from motionwords.labels import Dataset, ReadOptions, intervals, read_dataset
from motionwords.labels.dataset import point_warnings
from motionwords.labels.formats.folder import table_of
from motionwords.records import Clip, Span, Timeline, merge_spans
from motionwords.video.finding import natural_key

ETHOGRAM = "ethogram"  # the stem of a summary's figure


@dataclass(frozen=True)
class Coding:
    """What the labels say of one recording. `uncoded` has no label, and may name an actor.

    A nightly run has `noted` it, if that made its timeline.
    """

    name: str
    group: str | None
    timeline: Timeline
    uncoded: tuple[Span, ...]
    instants: tuple[Span, ...]
    noted: Entry | None = None


def read_codings(
    places: Sequence[PathLike], options: ReadOptions, beside: Sequence[Coding] = ()
) -> tuple[list[Coding], Dataset]:
    """Each readable recording's coding. A clip is a span, and the rest of its video is uncoded.

    A recording may be gone if a nightly run has noted it, for these labels or those `beside` them.
    """
    files = [file for place in places for file in _label_files(place)]
    noted = {one.timeline.path: one.noted for one in beside if one.noted} | noted_recordings(files)
    dataset = read_dataset(files, options, lengths={at: one.seconds for at, one in noted.items()})
    for text in dataset.warnings:
        if text not in point_warnings(dataset.points):  # that is advice for training
            warn(text)
    by_video = defaultdict(list)
    for clip in (*dataset.recordings, *dataset.clips, *dataset.points, *dataset.ignore):
        by_video[clip.path].append(clip)
    names, codings = _names(list(by_video), dataset), []
    for video, clips in by_video.items():
        try:
            coding = _coding(names[video], clips, dataset, options.fps)
            codings.append(replace(coding, noted=noted.get(video)))
        except VideoError as error:
            warn(f"Left out {error}")
    if not codings:
        raise LabelError(f"{places[0]}: names no recording that can be read. Check the videos.")
    return codings, dataset


def _label_files(place: PathLike) -> list[Path]:
    """A folder of timelines stands for its tables."""
    refuse_address(place, LabelError)
    folder = Path(place)
    if not os.path.isdir(folder) or table_of(folder):  # noqa: PTH112 - never raises
        return [folder]
    files = [file for file in folder.rglob("[!.]*") if file.is_file() and not _is_summary(file)]
    if not files:
        raise LabelError(f"{folder}: holds no timeline and no video. Check the path.")
    tables = [file for file in files if file.suffix.lower() == ".csv"]
    is_of_timelines = (folder / LEDGER).exists() or len(tables) == len(files)
    return sorted(tables, key=lambda f: natural_key(str(f))) * is_of_timelines or [folder]


def _is_summary(file: Path) -> bool:
    """Whether `summarize` wrote it. Some of its tables would pass for labels."""
    if file.stem not in (*COLUMNS, ETHOGRAM):
        return False
    return any(file.with_name(f"{ETHOGRAM}.{suffix}").exists() for suffix in ("png", "svg"))


def _names(videos: Sequence[Path], dataset: Dataset) -> dict[Path, str]:
    """As the labels give them, or else from the folder that holds all the videos."""
    if all(video.is_relative_to(dataset.root) for video in videos):
        return {video: dataset.shown(video) for video in videos}
    root = os.path.commonpath([video.parent for video in videos])
    return {video: video.relative_to(root).as_posix() for video in videos}


def _coding(name: str, clips: Sequence[Clip], dataset: Dataset, fps: float | None) -> Coding:
    from motionwords.video.reader import probe

    length = dataset.lengths.get(clips[0].path) or probe(clips[0].path, fps).seconds
    seconds = max(length, *(clip.end or 0 for clip in clips))
    stretches = [
        Span(
            clip.label or "",
            clip.start or 0.0,
            seconds if clip.end is None else clip.end,
            clip.confidence,
            clip.subject,
        )
        for clip in clips
        if clip.label or clip.start is not None
    ]
    spans = [one for one in stretches if one.label and one.start < one.end]
    instants = [one for one in stretches if one.label and one.start == one.end]
    uncoded = [one for one in stretches if not one.label]
    if not dataset.has_spans:
        seen = intervals.union((span.start, span.end) for span in spans)
        uncoded += [Span("", *gap) for gap in intervals.difference([(0.0, seconds)], seen)]
    timeline = Timeline(clips[0].path, seconds, merge_spans(spans), fps=fps)
    group = next((clip.group for clip in clips if clip.group), None)
    return Coding(name, group, timeline, tuple(uncoded), tuple(instants))
