"""Timelines of recordings, from the videos to the files that hold them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from motionwords.errors import OutputError, VideoError
from motionwords.extraction import Compute, Extraction, Source
from motionwords.files import check_output
from motionwords.labels import planned_files, write_timelines
from motionwords.model.trained import Model
from motionwords.records import Timeline
from motionwords.timeline.recordings import scan
from motionwords.timeline.rules import Rules


def find_timelines(
    model: Model, sources: Sequence[Source], compute: Compute, rules: Rules
) -> Iterator[Timeline | VideoError]:
    """Each source's timeline in turn, or the reason why there is none."""
    with Extraction(compute, single_pass=True) as extraction:
        yield from scan(extraction, model, sources, rules)


def check_destination(
    videos: Sequence[Path], output: Path, inputs: Sequence[Path], *, force: bool
) -> None:
    """Raise before the long work if the timelines of `videos` could not or must not go there."""
    for target in planned_files(videos, output):
        check_output(target, inputs=[*videos, *inputs], force=force)
        if not force and target.exists() and target.stat().st_size:
            raise OutputError(
                f"{target}: exists, and may hold labels that were corrected by hand. "
                "Choose another name, or add --force."
            )


def save_timelines(timelines: Sequence[Timeline], output: Path) -> list[Path]:
    """Write the timelines in the format that the suffix names, and list the files."""
    return write_timelines(timelines, output)
