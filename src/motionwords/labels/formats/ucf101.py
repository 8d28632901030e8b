"""UCF101's split lists. Either list of a pair brings in the other."""

import re
from collections.abc import Iterator
from pathlib import Path

from motionwords.labels import values
from motionwords.labels.formats.base import Entry, Format
from motionwords.labels.source import Source

_LINE = re.compile(r"(([^/\\]+)[/\\]v_\S+_(g\d+)_c\d+\.\w+)(?:\s+\d+)?")


def read(source: Source) -> Iterator[Entry]:
    pair = re.fullmatch(r"(?:train|test)list(\d+)\.txt", source.path.name, re.IGNORECASE)
    # Test lines have no class number, so the folder is the label throughout.
    for class_list in source.companions(r"classInd\.txt"):
        class_list.claim()
    for listing in source.companions(rf"(train|test)list{pair[1]}\.txt") if pair else [source]:
        split = listing.path.name.lower().partition("list")[0] if pair else None
        for place, line in listing.lines():
            match = source.match(_LINE, place, line, "Walk/v_Walk_g01_c01.avi 1")
            name, label, group = match.groups()
            video = source.find(place, name, Path(name).name)
            yield Entry(place, video, values.name(label), group=group, split=split)


FORMAT = Format(
    "ucf101", lambda source: source.begins(_LINE), read, holds_clips=True, published=True
)
