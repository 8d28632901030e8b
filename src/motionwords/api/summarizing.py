"""From label files to a paper's tables and its ethogram."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from motionwords.analysis.tables import COLUMNS, Observation, Row, count_bins, labels_of, tabulate
from motionwords.api.codings import ETHOGRAM, Coding, read_codings
from motionwords.api.cutting import cut_clips
from motionwords.api.labelled import PathLike
from motionwords.api.options import split_options
from motionwords.api.videos import as_places
from motionwords.errors import OutputError, SettingError, refuse_address, warn
from motionwords.labels import ReadOptions
from motionwords.labels.formats.table import as_table
from motionwords.outputs import Kind, check_output, write_output
from motionwords.report import ethogram
from motionwords.store import Compute
from motionwords.video.finding import natural_key
from motionwords.video.start_clock import start_clock

BIN_SECONDS = 60.0

_TABLE = Kind("summary table")
_MOST_BIN_ROWS = 5_000_000


@dataclass(frozen=True)
class Summary:
    """The tables, each a list of rows as `pandas.DataFrame` takes them, and the `files` written."""

    totals: list[Row] = field(repr=False)
    bins: list[Row] = field(repr=False)
    transitions: list[Row] = field(repr=False)
    events: list[Row] = field(repr=False)
    groups: list[Row] = field(repr=False)
    files: list[Path]


def summarize(
    labels: PathLike | Sequence[PathLike],
    output: PathLike | None = None,
    *,
    bin: float = BIN_SECONDS,
    clips: bool = False,
    force: bool = False,
    **options: Any,
) -> Summary:
    """Tabulate label files or folders of timelines. With `output`, write the files there too.

    `options` are those of `load`, and those for label files.
    """
    places = as_places(labels)
    refuse_address(output or "", OutputError)
    folder = None if output is None else Path(output)
    reading, compute = split_options(options, ReadOptions, Compute)
    return summary_of(places, folder, reading, compute, bin, clips=clips, force=force)


def summary_of(
    places: Sequence[PathLike],
    folder: Path | None,
    reading: ReadOptions,
    compute: Compute,
    bin_seconds: float,
    *,
    clips: bool,
    force: bool,
) -> Summary:
    """As `summarize`, with its options sorted."""
    if not 0 < bin_seconds < math.inf:
        raise SettingError(f"The bin is {bin_seconds} s. Give a number above 0.")
    if clips and folder is None:
        raise SettingError("Clips need a folder. Give an output.")
    codings, dataset = read_codings(places, reading)
    tracks = [track for coding in codings for track in _tracks(coding)]
    n_rows = len(labels_of(tracks)) * sum(count_bins(one.seconds, bin_seconds) for one in tracks)
    if n_rows > _MOST_BIN_ROWS:
        raise SettingError(
            f"Bins of {bin_seconds:g} s would make {n_rows:,} rows, and the most is "
            f"{_MOST_BIN_ROWS:,}. Give a larger --bin."
        )
    tables = tabulate(tracks, float(bin_seconds))
    if folder is None:
        return Summary(**tables, files=[])
    kinds = {folder / f"{name}.csv": _TABLE for name in tables}
    kinds |= {folder / f"{ETHOGRAM}.{suffix}": kind for suffix, kind in ethogram.KINDS.items()}
    for path, kind in kinds.items():
        check_output(path, kind, inputs=dataset.files, force=force)
    if len(tracks) > ethogram.MOST_TRACKS:
        warn(f"The ethogram shows the first {ethogram.MOST_TRACKS} of {len(tracks)} tracks.")
    contents = [as_table(COLUMNS[name], rows) for name, rows in tables.items()]
    contents += ethogram.draw_ethogram(tracks[: ethogram.MOST_TRACKS]).values()
    for (path, kind), content in zip(kinds.items(), contents, strict=True):
        write_output(path, content, kind, force=force)
    cut = cut_clips(tracks, folder / "clips", reading.fps, compute, force) if clips else []
    return Summary(**tables, files=[*kinds, *cut])


def _tracks(coding: Coding) -> Iterator[Observation]:
    """A track for each actor or region. Uncoded time that names none is everybody's."""
    timeline = coding.timeline
    spans = sorted((*timeline.spans, *coding.instants), key=lambda span: (span.start, span.end))
    actors = {span.actor for span in spans} | {one.actor for one in coding.uncoded if one.actor}
    began = coding.noted.began if coding.noted else start_clock(timeline.path)
    for actor in sorted(actors, key=lambda name: natural_key(name or "")) or [None]:
        uncoded = ((one.start, one.end) for one in coding.uncoded if one.actor in (None, actor))
        its = tuple(span for span in spans if span.actor == actor)
        about = timeline.path, coding.name, actor, coding.group, timeline.seconds
        yield Observation(*about, its, tuple(uncoded), began)
