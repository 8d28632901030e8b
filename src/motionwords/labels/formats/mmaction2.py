"""MMAction2's lists: a path and its class numbers, which count from 0 in `label_map.txt`."""

import re
from collections.abc import Iterator

from motionwords.errors import LabelError
from motionwords.labels import values
from motionwords.labels.formats.base import Entry, Format
from motionwords.labels.source import Source
from motionwords.labels.tables import heading

_LINE = re.compile(r"(\S.{0,4096}?)((?:[ \t]{1,9}\d{1,9}){1,99})")


def read(source: Source) -> Iterator[Entry]:
    classes = _classes(source)
    split = next(filter(values.split, heading(source.path.stem).split()), None)
    for place, line in source.lines():
        name, listed = source.match(_LINE, place, line, "walk/a.mp4 0").groups()
        video = source.find(place, name)
        numbers = listed.split()
        if video is not None and video.is_dir() and len(numbers) > 1:
            numbers = numbers[1:]  # a folder of frames is followed by their count
        for number in numbers:
            if classes and int(number) >= len(classes):
                raise LabelError(
                    f"{place}: class {number} is not among the {len(classes)} of the label map. "
                    "Count them from 0."
                )
            yield Entry(place, video, classes[int(number)] if classes else number, split=split)


def _classes(source: Source) -> list[str | None]:
    maps = source.companions(r"label_map.*\.txt")
    if len(maps) > 1:
        raise LabelError(f"{source.path}: has several label maps beside it. Keep only its own.")
    if not maps:
        source.warn(f"{source.path}: has no label_map.txt beside it, so numbers are the labels.")
    return [values.name(line) for label_map in maps for _, line in label_map.lines()]


FORMAT = Format("mmaction2", lambda source: source.begins(_LINE), read, holds_clips=True)
