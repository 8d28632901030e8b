"""What WebVTT and SRT share: blocks of a line of times and the text under it."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from motionwords.labels import values
from motionwords.labels.source import Source


class Cue(NamedTuple):
    place: str
    start: float
    end: float
    text: str


_TIMES = re.compile(r"(\S+?) *--> *(\S+)(?:\s.*)?")
_LOOKS_TIMED = re.compile(r"\d+:\d\d:\d\d[.,]\d+ *[-–—>→]+ *\d+:\d\d")
TIMED_LINE = re.compile(r"^ *\d+:\d\d[:.,\d]* *-->", re.MULTILINE)


def read_cues(source: Source) -> Iterator[Cue]:
    """Yield each cue. Whatever stands before its times (a number, an id, a note) is passed over."""
    lines = [line.strip() for line in source.text.split("\n")]
    timed = [index for index, line in enumerate(lines) if "-->" in line or _LOOKS_TIMED.match(line)]
    for index, following in pairwise([*timed, len(lines)]):
        place = f"{source.path}, line {index + 1}"
        times = source.match(_TIMES, place, lines[index], "00:00:01.000 --> 00:00:04.000")
        start, end = (values.seconds(time, place) for time in times.groups())
        text = list(takewhile(bool, lines[index + 1 : following]))
        runs_on = following < len(lines) and index + 1 + len(text) == following
        if runs_on and text and text[-1].isdigit():  # the next cue's number, with no gap before it
            text.pop()
        yield Cue(place, start, end, " ".join(text))


def clock(seconds: float, decimal_mark: str) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    whole, fraction = divmod(milliseconds, 1000)
    return f"{minutes // 60:02d}:{minutes % 60:02d}:{whole:02d}{decimal_mark}{fraction:03d}"
