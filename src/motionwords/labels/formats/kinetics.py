"""Kinetics' tables. Their times only name the files, which are already cut."""

import re
from collections.abc import Iterator, Sequence

from motionwords.labels import values
from motionwords.labels.formats.base import Entry, Format
from motionwords.labels.source import Source
from motionwords.labels.tables import has_table, read_tables


def _is_header(header: Sequence[str]) -> bool:
    return {"youtube id", "time start", "time end"} <= set(header)


def read(source: Source) -> Iterator[Entry]:
    for table in read_tables(source, _is_header, "label, youtube_id, time_start and time_end"):
        if "label" not in table.header:
            source.warn(f"{source.path}: its labels are withheld, so it is left out.")
            return
        for place, row in table.records():
            label = values.label(row["label"], place)
            # They are whole seconds, so any mark in them is a spreadsheet's, between thousands.
            cells = (
                re.sub(r"[,.\s](?=\d{3}$)", "", row[key]) for key in ("time start", "time end")
            )
            start, end = (round(values.number(cell, place)) for cell in cells)
            name = f"{row['youtube id']}_{start:06d}_{end:06d}"
            video = source.find(place, f"{label}/{name}", f"{label.replace(' ', '_')}/{name}", name)
            yield Entry(place, video, label, split=values.name(row.get("split")))


FORMAT = Format(
    "kinetics", lambda source: has_table(source, _is_header), read, holds_clips=True, published=True
)
