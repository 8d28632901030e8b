"""THUMOS14's lists of spans, one a class. Any of them, or the class list, brings in the rest."""

import re
from collections.abc import Iterator

from motionwords.errors import LabelError
from motionwords.labels import values
from motionwords.labels.formats.base import Entry, Format
from motionwords.labels.source import Source

_CLASS_LIST = "detclasslist.txt"
_NAME = re.compile(r".+_(val|test)\.txt", re.IGNORECASE)
_LINE = re.compile(r"(\S+)\s+(\d+[.,]\d*)\s+(\d+[.,]\d*)")
_LOOSE_LINE = re.compile(r"(\S+)\s+(\S+)\s+(\S+)")


def recognises(source: Source) -> bool:
    if source.path.name.lower() == _CLASS_LIST:
        return True
    return bool(_NAME.fullmatch(source.path.name)) and source.begins(_LINE)


def read(source: Source) -> Iterator[Entry]:
    for class_list in source.companions(_CLASS_LIST):
        class_list.claim()
    subset = match[1] if (match := _NAME.fullmatch(source.path.name)) else "val|test"
    listings = source.companions(rf".+_({subset})\.txt")
    if not listings:
        raise LabelError(f"{source.path}: has no list like Walk_val.txt beside it. Add them.")
    for listing in listings:
        label = values.name(listing.path.name.rpartition("_")[0])
        for place, line in listing.lines():
            name, *times = source.match(_LOOSE_LINE, place, line, "hall 1.0 4.0").groups()
            start, end = (values.seconds(time, place) for time in times)
            video = source.find(place, name)
            yield Entry(place, video, None if label == "Ambiguous" else label, start, end)


FORMAT = Format("thumos14", recognises, read, published=True)
