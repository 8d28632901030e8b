"""Timelines of recordings, from the videos to the files that hold them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from motionwords.api.boxes import read_boxes
from motionwords.api.pages import Truths, is_page, save_page
from motionwords.errors import OutputError, SettingError, VideoError
from motionwords.extraction import Compute, Extraction, Source
from motionwords.features.region import as_region, in_region
from motionwords.files import check_output
from motionwords.labels import planned_files, write_timelines
from motionwords.model.trained import Model, name_of
from motionwords.records import Timeline
from motionwords.report.page import check_page
from motionwords.timeline.actors.recordings import scan_actors
from motionwords.timeline.recordings import scan
from motionwords.timeline.rules import Rules

OVERLAY_SUFFIX = ".mp4"


def find_timelines(
    model: Model,
    sources: Sequence[Source],
    compute: Compute,
    rules: Rules,
    *,
    actors: bool = False,
    box_files: Sequence[Path] = (),
) -> Iterator[Timeline | VideoError]:
    """Each source's timeline in turn, or the reason why there is none. Boxes imply `actors`."""
    with Extraction(compute, single_pass=True) as extraction, threadpool_limits(1):
        if actors or box_files:
            boxes = read_boxes(box_files, [Path(name_of(source)) for source in sources])
            yield from scan_actors(extraction, model, sources, rules, boxes)
        else:
            yield from scan(extraction, model, sources, rules)


def limited_to(model: Model, region: str | Iterable[float] | None) -> Model:
    """The model, seeing only `region` of each frame. None keeps any region that it has."""
    box = None if region is None else as_region(region)
    return replace(model, extractor=in_region(model.extractor, box))


def check_destination(
    videos: Sequence[Path], output: Path, inputs: Sequence[Path], *, force: bool
) -> None:
    """Raise before the long work if the timelines of `videos` could not or must not go there."""
    if is_page(output):
        check_page(output, force=force)
        return
    try:
        targets = _overlay_files(videos, output) or planned_files(videos, output)
    except SettingError as error:
        raise SettingError(f"{error} For a video use .mp4, and for a page .html.") from error
    for target in targets:
        check_output(target, inputs=[*videos, *inputs], force=force)
        if not force and target.exists() and target.stat().st_size:
            raise OutputError(
                f"{target}: exists, and may hold corrections or a recording. "
                "Choose another name, or add --force."
            )


def save_timelines(
    timelines: Sequence[Timeline],
    output: Path,
    compute: Compute | None = None,
    truths: Truths | None = None,
) -> list[Path]:
    """Write the timelines in the format that the suffix names, and list the files."""
    if is_page(output):
        save_page(timelines, output, truths or {}, compute or Compute())
        return [output]
    if not (overlays := _overlay_files([own.path for own in timelines], output)):
        return write_timelines(timelines, output)
    from motionwords.report.overlay import write_overlay

    labels = sorted({span.label for own in timelines for span in own.spans})
    for timeline, path in zip(timelines, overlays, strict=True):
        write_overlay(timeline, path, labels)
    return overlays


def _overlay_files(videos: Sequence[Path], output: Path) -> list[Path]:
    """A file for each video, named as subtitles would be; none if the output is no video."""
    return planned_files(videos, output, "srt") if output.suffix.lower() == OVERLAY_SUFFIX else []
