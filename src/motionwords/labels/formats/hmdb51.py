"""HMDB51's split lists, one a class. Any of them brings in the others of its split."""

import re
from collections.abc import Iterator

from motionwords.labels import values
from motionwords.labels.formats.base import Entry, Format
from motionwords.labels.source import Source

_NAME = re.compile(r"(.+)_test_split(\d+)\.txt", re.IGNORECASE)
_LINE = re.compile(r"(.*\S)\s{1,9}([012])")
_SPLITS = {"1": "train", "2": "test"}  # 0 is in neither


def read(source: Source) -> Iterator[Entry]:
    number = source.match(_NAME, str(source.path), source.path.name, "walk_test_split1.txt")[2]
    for listing in source.companions(rf".+_test_split{number}\.txt"):
        label = listing.path.name.rsplit("_", 2)[0]
        for place, line in listing.lines():
            name, tag = source.match(_LINE, place, line, "clip.avi 1").groups()
            if tag in _SPLITS:
                video = source.find(place, f"{label}/{name}", name)
                yield Entry(place, video, values.name(label), split=_SPLITS[tag])


FORMAT = Format(
    "hmdb51",
    lambda source: bool(_NAME.fullmatch(source.path.name)),
    read,
    holds_clips=True,
    published=True,
)
