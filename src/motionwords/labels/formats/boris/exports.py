"""BORIS's exports of versions 7 to 10: tabular (a row an event) and aggregated (a row a span)."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from motionwords.errors import LabelError
from motionwords.labels import values
from motionwords.labels.formats.base import Entry, Format
from motionwords.labels.formats.boris.observation import Event, Observation, event, paired
from motionwords.labels.source import Source
from motionwords.labels.tables import Table, has_table, heading, read_tables

Row = tuple[str, dict[str, str]]


def _is_tabular(header: Sequence[str]) -> bool:
    names = set(header)
    is_old = {"status", "media file path"} <= names
    return {"time", "behavior"} <= names and (is_old or {"behavior type", "source"} <= names)


def _is_aggregated(header: Sequence[str]) -> bool:
    names = set(header)
    has_media = not names.isdisjoint(("source", "media file"))
    return has_media and {"observation id", "behavior", "start s", "stop s"} <= names


def read_tabular(source: Source) -> Iterator[Entry]:
    for table in read_tables(source, _is_tabular, "Time, Behavior, Behavior type and Source"):
        for observation, rows in _observations(source, table, "time", "image index"):
            events = (
                _event(
                    place,
                    row,
                    "time",
                    row.get("status" if "source" not in row else "behavior type", ""),
                )
                for place, row in rows
            )
            yield from observation.entries(paired(events))


def read_aggregated(source: Source) -> Iterator[Entry]:
    for table in read_tables(
        source, _is_aggregated, "Observation id, Behavior, Start (s) and Stop (s)"
    ):
        for observation, rows in _observations(source, table, "start s", "image index start"):
            yield from observation.entries(_span(place, row) for place, row in rows)


def _event(place: str, row: Mapping[str, str], time: str, status: str) -> Event:
    modifiers = [cell for name, cell in row.items() if re.fullmatch(r"modifiers?( \d+)?", name)]
    return event(place, row[time], row.get("subject"), row["behavior"], modifiers, status)


def _span(place: str, row: Mapping[str, str]) -> tuple[Event, float]:
    start = _event(place, row, "start s", row.get("behavior type", ""))
    return start, start.time if start.status == "POINT" else values.seconds(row["stop s"], place)


def _observations(
    source: Source, table: Table, time: str, frame: str
) -> Iterator[tuple[Observation, list[Row]]]:
    """Split the table by observation. `time` and `frame` name the columns of an event's start."""
    by_id: dict[str | None, list[Row]] = defaultdict(list)
    for place, row in table.records():
        by_id[values.name(row.get("observation id"))].append((place, row))
    for rows in by_id.values():
        place, row = rows[0]
        if "source" not in row:
            yield _of_version_7(source, table, rows, time), rows
        elif row["source"].lower().startswith("player #1:"):
            yield _of_later_versions(source, rows, time, frame), rows
        else:
            source.warn(f"{place}: its observation has no video in player 1, and is left out.")


def _of_later_versions(source: Source, rows: Sequence[Row], time: str, frame: str) -> Observation:
    """Go by Source, since the column Media file name overlooks the offset."""
    place, row = rows[0]
    names = _of_player_1(row["source"].partition(":")[2])
    lengths = [_stated(length, place) for length in _of_player_1(row.get("media duration s", ""))]
    if "time offset s" not in row:
        rate = _stated(_of_player_1(row.get("fps") or row.get("fps frame s", ""))[0], place)
        index = _stated(row.get(frame, ""), place)
        if len(names) > 1 or not rate or index is None:
            _warn_of_offset(source)
        elif abs(values.seconds(row[time], place) - index / rate) > 1 + 0.01 * index / rate:
            raise _needs_project(place, "has a time offset that this export does not state")
    offset = values.seconds(row.get("time offset s") or 0, place)
    return Observation(source, place, [source.find(place, name) for name in names], lengths, offset)


def _of_version_7(source: Source, table: Table, rows: Sequence[Row], time: str) -> Observation:
    place, row = rows[0]
    titles = [(heading(cells[0]), cells[1]) for cells in table.titles if len(cells) > 1]
    if names := [name for title, name in titles if title == "player 1"]:
        offset = values.seconds(dict(titles).get("time offset s") or 0, place)
        return Observation(source, place, [source.find(place, name) for name in names], (), offset)
    # Without the preamble, the queue is known only from the rows, and only if it adds up.
    _warn_of_offset(source)
    in_order = sorted(rows, key=lambda one: values.seconds(one[1][time], one[0]))
    column = "media file" if "media file" in row else "media file path"
    videos = [
        source.find(place, name) for name in dict.fromkeys(one[column] for _, one in in_order)
    ]
    infos = [source.reading.info(video) for video in videos]
    total = _stated(row.get("total length", ""), place)
    if total and all(infos) and total > 1 + sum(info.seconds or math.inf for info in infos if info):
        raise _needs_project(place, "is longer than the videos that this export names")
    return Observation(source, place, videos)


def _of_player_1(cell: str) -> list[str]:
    return [part.strip() for part in cell.partition("|")[0].split(";")]


def _stated(cell: str, place: str) -> float | None:
    return None if cell in ("", "NA") else values.number(cell, place)


def _warn_of_offset(source: Source) -> None:
    source.warn(f"{source.path}: states no time offset. If one was set, give the BORIS project.")


def _needs_project(place: str, cause: str) -> LabelError:
    return LabelError(f"{place}: the observation {cause}. Give the BORIS project instead.")


TABULAR = Format("boris-tabular", lambda source: has_table(source, _is_tabular), read_tabular)
AGGREGATED = Format(
    "boris-aggregated", lambda source: has_table(source, _is_aggregated), read_aggregated
)
