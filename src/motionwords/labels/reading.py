"""From label files and folders to a data set."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import MappingProxyType

from motionwords.errors import LabelError, MotionwordsError, SettingError
from motionwords.labels import deletions, values
from motionwords.labels.assembly import Part, assemble
from motionwords.labels.dataset import Dataset
from motionwords.labels.formats import FORMATS, folder, table, videofolder
from motionwords.labels.formats.base import Format
from motionwords.labels.locating import absolute
from motionwords.labels.options import ReadOptions
from motionwords.labels.source import Reading, Source
from motionwords.video.finding import VIDEO_SUFFIXES

_MISSING_NAMED = 500


def read_dataset(
    sources: Sequence[Path],
    options: ReadOptions = ReadOptions(),  # noqa: B008
    *,
    allow_conflicts: bool = False,
    lengths: Mapping[Path, float] = MappingProxyType({}),
) -> Dataset:
    """Read label files, or folders with a sub-folder for each label, as one data set.

    Raises LabelError for what is wrong or ambiguous, naming the file and the row. A video that
    exists but cannot be decoded is no error here. With `allow_conflicts`, nor are two opinions on
    the same time: they are listed in the data set's `conflicts`. Videos whose `lengths` are given
    need not exist.
    """
    _check_call(sources, options)
    reading = Reading(options, lengths)
    parts: list[Part] = []
    taken: set[Path] = set()
    unknown = []
    for given in sources:
        path = (options.format != "folder" and folder.table_of(given)) or given
        if absolute(path) in taken:  # twice, or as the companion of an earlier file
            continue
        reading.files = {}
        with explained(path):
            source = Source(path, reading)
            kind = _format_of(source)
        if kind is None:
            unknown.append(source)
            continue
        with explained(path, kind.name):
            parts.append(_read(source, kind))
        taken |= {absolute(path), *reading.files}
    for source in unknown:
        if absolute(source.path) in taken:
            continue
        with explained(source.path):
            if not table.is_some_table(source):
                raise LabelError(
                    f"{source.path}: is in no known label format. A table needs a header with the "
                    f"columns path and label; or name one with --format: {', '.join(FORMATS)}."
                )
            parts.append(_read(source, table.FORMAT))  # it names what it lacks
        taken.add(absolute(source.path))
    _refuse_missing(parts)
    named = {entry.video for part in parts for entry in part.entries if entry.video}
    deletions.warn_of_unlisted(reading, named)
    dataset = assemble(parts, reading, tuple(sorted(path for path in taken if path.is_file())))
    if dataset.conflicts and not allow_conflicts:
        raise LabelError(dataset.conflict_message)
    return dataset


def _check_call(sources: Sequence[Path], options: ReadOptions) -> None:
    if not sources:
        raise SettingError("No data was given. Name a folder of videos or a label file.")
    if options.format not in (None, *FORMATS):
        raise SettingError(f"--format {options.format} is unknown. Use: {', '.join(FORMATS)}.")
    if options.videos is not None and not os.path.isdir(options.videos):  # noqa: PTH112
        raise LabelError(f"{options.videos}: is not a folder. Point --videos at the videos' own.")


def _format_of(source: Source) -> Format | None:
    if not source.path.exists():
        raise LabelError(f"{source.path}: does not exist. Check the path.")
    if source.path.is_dir():
        is_described = source.options.format != "folder" and videofolder.metadata_in(source.path)
        return FORMATS["videofolder" if is_described else "folder"]
    if source.suffix in VIDEO_SUFFIXES:
        raise LabelError(
            f"{source.path}: is a video. Give a label file, or a folder with a sub-folder a label."
        )
    if source.suffix in (".xls", ".ods", ".numbers"):
        raise LabelError(f"{source.path}: is a kind of workbook not read. Save it as .xlsx or CSV.")
    if source.options.format is not None:
        return FORMATS[source.options.format]
    return next((kind for kind in FORMATS.values() if kind.recognises(source)), None)


def _read(source: Source, kind: Format) -> Part:
    missing = source.reading.missing = {}
    entries = list(kind.read(source))
    if kind.published and missing and any(entry.video for entry in entries):
        source.warn(
            f"{source.path}: {len(missing)} of its videos are not in {source.folder} and are left "
            f"out: {values.listed(list(missing))}."
        )
        missing = {}
    if not entries and not missing:
        source.warn(f"{source.path}: holds no labels.")
    return Part(source.path, kind, source.folder, entries, missing)


def _refuse_missing(parts: Sequence[Part]) -> None:
    if places := [f"{name[:1024]} ({at})" for part in parts for name, at in part.missing.items()]:
        folders = list(dict.fromkeys(str(part.folder) for part in parts if part.missing))
        count = "A video is" if len(places) == 1 else f"{len(places)} videos are"
        raise LabelError(
            f"{count} missing: {values.listed(places, _MISSING_NAMED)}. "
            f"Their paths were taken from {values.listed(folders)}. "
            "Check them, or give the videos' folder with --videos."
        )


@contextmanager
def explained(path: Path, format_name: str = "label") -> Iterator[None]:
    """Turn a file that cannot be opened, or whose parts are absent or mistyped, into one line."""
    try:
        yield
    except MotionwordsError:
        raise
    except OSError as error:
        raise LabelError(
            f"{error.filename or path}: cannot be read ({error.strerror}). Check its permissions."
        ) from error
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"{error} is absent" if isinstance(error, KeyError) else str(error)
        raise LabelError(
            f"{path}: is not laid out as a {format_name} file ({cause[:100]}). "
            "Export it again, or name its format with --format."
        ) from error
