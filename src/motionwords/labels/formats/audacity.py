"""Audacity's label track: start, end and label between tabs, for the video named like the file."""

import re
from collections.abc import Iterator

from motionwords.labels import values, video_list
from motionwords.labels.formats.base import Entry, Format
from motionwords.labels.source import Source

_TIME = r'"?(-?\d[\d.,eE+-]*)"?'  # a spreadsheet may quote any cell
_LINE = re.compile(rf"{_TIME} *\t *{_TIME} *(?:\t(.*))?")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"(?:\t"")*')


def read(source: Source) -> Iterator[Entry]:
    video = video_list.only_video(source)
    yield Entry(str(source.path), video)
    for place, line in source.lines():
        if line.startswith(("\\", '"\\')):  # the frequencies of the label above
            continue
        start, end, text = source.match(_LINE, place, line, "1.0<tab>4.0<tab>walk").groups()
        if quoted := _QUOTED.fullmatch(text or ""):
            text = quoted[1].replace('""', '"')
        if label := values.name(text):
            yield Entry(
                place, video, label, values.seconds(start, place), values.seconds(end, place)
            )
        else:
            source.warn(f"{place}: has no label, and is left out.")


def recognises(source: Source) -> bool:
    return source.begins(_LINE) or (source.suffix == ".txt" and not source.text.strip())


FORMAT = Format("audacity", recognises, read)
