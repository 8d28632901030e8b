"""A BORIS project. Its events have no start or stop mark: those of a state take turns."""

from collections.abc import Iterator
from typing import Any

from motionwords.errors import LabelError
from motionwords.labels import values
from motionwords.labels.formats.base import Entry, Format
from motionwords.labels.formats.boris.observation import Observation, event, paired
from motionwords.labels.source import Source


def read(source: Source) -> Iterator[Entry]:
    behaviours = source.json["behaviors_conf"].values()
    statuses = {
        values.name(one["code"]): "STATE" if "STATE" in one["type"].upper() else "POINT"
        for one in behaviours
    }
    for name, record in source.json["observations"].items():
        place = f"{source.path}, observation {name}"
        if record["type"] != "MEDIA" or not record["file"].get("1"):
            source.warn(f"{place}: has no video in player 1, and is left out.")
            continue
        events = []
        for number, (time, subject, code, modifiers, *_) in enumerate(record["events"], 1):
            here = f"{place}, event {number}"
            if (status := statuses.get(values.name(code))) is None:
                raise LabelError(f"{here}: {values.quoted(code)} is not in the ethogram. Add it.")
            events.append(event(here, time, subject, code, [modifiers], status))
        yield from _observation(source, place, record).entries(paired(events))


def _observation(source: Source, place: str, record: Any) -> Observation:
    names = record["file"]["1"]
    lengths = record.get("media_info", {}).get("length", {})
    return Observation(
        source,
        place,
        [source.find(place, name) for name in names],
        [values.number(lengths.get(name, 0), place) for name in names],
        values.number(record.get("time offset", 0), place),
    )


FORMAT = Format("boris-project", lambda source: source.is_json_with("behaviors_conf"), read)
