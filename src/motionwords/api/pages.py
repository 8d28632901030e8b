"""The page of a timeline, and the true spans that it can show."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from motionwords.api.boxes import read_beside
from motionwords.errors import LabelError, SettingError
from motionwords.extraction import Compute, Extraction
from motionwords.model.examples import warn
from motionwords.records import Span, Timeline

Truths = Mapping[Path, Sequence[Span]]


def is_page(output: Path | None) -> bool:
    """Whether the suffix asks for a page."""
    return output is not None and output.suffix.lower() in (".html", ".htm")


def read_truths(files: Sequence[Path], videos: Sequence[Path], output: Path | None) -> Truths:
    """The labelled spans of each video that the files name, by its path as given."""
    if not files or not videos:
        return {}
    if not is_page(output):
        raise SettingError("True spans are shown on a page. Add -o FILE.html, or drop --truth.")
    dataset = read_beside(files, videos)
    for text in dataset.warnings:
        warn(text)
    spans = defaultdict(list)
    for clip in (*dataset.clips, *dataset.points):
        if clip.label is not None and clip.start is not None and clip.end is not None:
            spans[clip.path.resolve()].append(
                Span(clip.label, clip.start, clip.end, actor=clip.subject)
            )
    labelled = {*spans, *(own.path.resolve() for own in dataset.recordings)}
    truths = {video: spans[video.resolve()] for video in videos if video.resolve() in labelled}
    if not truths:
        raise LabelError(f"{files[0]}: has no spans for {videos[0]}. Give that video's labels.")
    for video in videos:
        if video not in truths:
            warn(f"{video}: has no true spans, as the label files do not name it.")
    return truths


def save_page(
    timelines: Sequence[Timeline], output: Path, truths: Truths, compute: Compute
) -> None:
    """Write the page. Its previews are made on this machine, since they belong beside it."""
    from motionwords.report.timelines import write_timeline_page

    with Extraction(replace(compute, scheduler=None), single_pass=True) as extraction:
        write_timeline_page(extraction, output, timelines, truths)
