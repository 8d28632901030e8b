"""Summaries of frames as they come, for the whole view or for each party of actors."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from motionwords.features.descriptors import TIME, Description, Extractor
from motionwords.timeline.actors.boxes import Corners
from motionwords.timeline.actors.company import Party
from motionwords.timeline.summaries import Lens, Summary
from motionwords.timeline.windows import Windows, tick_at
from motionwords.video.frames import Frame

WHOLE_VIEW: Party = ()

_LONGEST_DELAY = 0.9  # seconds; a descriptor that takes longer than this counts for a later tick


class Moment(NamedTuple):
    """What each party that is present has had `described` by the frame at `time`.

    `boxes` holds each actor's, in fractions of the frames that are read.
    """

    time: float
    described: Mapping[Party, Sequence[Description]]
    boxes: Mapping[str, Corners]


def whole_moments(extractor: Extractor, frames: Iterable[Frame]) -> Iterator[Moment]:
    """Describe the whole view, as one party."""
    clock = 0.0

    def timed() -> Iterator[Frame]:
        nonlocal clock
        for frame in frames:
            clock = frame.time
            yield frame

    for description in extractor.describe(timed()):
        yield Moment(clock, {WHOLE_VIEW: [description]}, {})


def follow(lens: Lens, moments: Iterable[Moment]) -> Iterator[tuple[Party, Summary | None]]:
    """Each party's summaries as soon as they are complete, and None when the party is gone."""
    windows: dict[Party, Windows] = {}
    time = 0.0
    for moment in moments:
        for party in [party for party in windows if party not in moment.described]:
            yield from _last_of(lens, party, windows.pop(party), time)
        time = moment.time
        for party, descriptions in moment.described.items():
            reached = _reached(lens, descriptions, time)
            if party not in windows:
                windows[party] = Windows(lens.encoder, tick_at(time), lens.side)
            for description in descriptions:
                windows[party].add(description)
            for summary in lens.summarise(windows[party].close_before(tick_at(reached))):
                yield party, summary
    for party, own in windows.items():
        yield from _last_of(lens, party, own, time)


def _reached(lens: Lens, descriptions: Sequence[Description], time: float) -> float:
    """The time before which the descriptors of motion are all in."""
    motion = (own.get(lens.encoder.parts[0].channel.name) for own in descriptions)
    latest = (float(own.places[-1, TIME]) + lens.spacing for own in motion if own)
    return max([time - _LONGEST_DELAY, *latest])


def _last_of(
    lens: Lens, party: Party, windows: Windows, time: float
) -> Iterator[tuple[Party, Summary | None]]:
    yield from ((party, summary) for summary in lens.summarise(windows.finish(time + 1e-3)))
    yield party, None
