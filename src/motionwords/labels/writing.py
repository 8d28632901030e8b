"""Timelines as label files, which read back to the same spans."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from motionwords import files
from motionwords.errors import SettingError
from motionwords.labels import values, video_list
from motionwords.labels.formats import OUTPUT_FORMATS
from motionwords.labels.formats.base import Writer
from motionwords.labels.locating import absolute
from motionwords.records import Timeline
from motionwords.video.finding import VIDEO_SUFFIXES


def planned_files(videos: Sequence[Path], path: Path, format: str | None = None) -> list[Path]:
    """List the label files that `write_timelines` would write for these recordings.

    That is `path`, unless the format holds one recording and there are several: `out.srt` then
    becomes `out.hall.srt` and `out.yard.srt`.
    """
    if not _writer(path, format).one_recording or len(videos) == 1:
        return [path]
    stems = [absolute(video).stem for video in videos]
    if max(Counter(map(str.casefold, stems)).values(), default=1) > 1:
        stems = [f"{number}-{stem}" for number, stem in enumerate(stems, 1)]
    return [path.with_name(f"{path.stem}.{stem}{path.suffix}") for stem in stems]


def write_timelines(
    timelines: Sequence[Timeline], path: Path, format: str | None = None
) -> list[Path]:
    """Write `timelines` in `format`, or the one that the suffix names, and list the label files.

    Recordings that a file cannot name are listed beside it, in `FILE.videos`.
    """
    writer = _writer(path, format)
    targets = planned_files([timeline.path for timeline in timelines], path, format)
    plain = [_on_one_line(timeline) for timeline in timelines]
    shares = [[timeline] for timeline in plain] if writer.one_recording else [plain]
    for target, share in zip(targets, shares, strict=True):
        files.write_bytes(target, writer.render(share, target))
        unnamed = [timeline.path for timeline in share if not writer.names(timeline)]
        named = [timeline.path for timeline in share if writer.names(timeline)]
        is_evident = writer.one_recording and _is_named_like(target, share[0].path)
        video_list.write(target, [] if is_evident else unnamed, named)
    return targets


def _writer(path: Path, format: str | None) -> Writer:
    for writer in OUTPUT_FORMATS.values():
        if writer.name == format or (format is None and path.name.lower().endswith(writer.suffix)):
            return writer
    known = ", ".join(f"{writer.suffix} ({writer.name})" for writer in OUTPUT_FORMATS.values())
    raise SettingError(f"{format or path}: names no format of labels. Use one of {known}.")


def _on_one_line(timeline: Timeline) -> Timeline:
    spans = (
        replace(span, label=values.name(span.label) or "?", actor=values.name(span.actor))
        for span in timeline.spans
    )
    return replace(timeline, spans=tuple(sorted(spans, key=lambda span: (span.start, span.end))))


def _is_named_like(label_file: Path, video: Path) -> bool:
    namesakes = [
        file
        for file in absolute(label_file).parent.iterdir()
        if file.stem.casefold() == label_file.stem.casefold()
        and file.suffix.lower() in VIDEO_SUFFIXES
    ]
    return namesakes == [absolute(video)]
