"""Events from a live source, as they happen."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from motionwords.features.extractors import looking_ahead
from motionwords.model.trained import Model
from motionwords.timeline.actors.cast import actors_moments
from motionwords.timeline.actors.company import Party, company_for, name_party
from motionwords.timeline.actors.tracking import Tracker
from motionwords.timeline.events import Event
from motionwords.timeline.following import follow, whole_moments
from motionwords.timeline.narration import narrate
from motionwords.timeline.rules import Rules
from motionwords.timeline.summaries import lens_of
from motionwords.video.backlog import Item, Outage, Resumed
from motionwords.video.frames import Frame

LONGEST_STRETCH = 3 * 24 * 3600.0  # seconds; the float32 times of descriptors grow coarse

_LOOK_AHEAD = 0.06  # seconds: one step, so that descriptors come a third of a second sooner


def live_events(
    model: Model, items: Iterable[Item], rules: Rules, *, actors: bool = False
) -> Iterator[Event | Outage | Resumed]:
    """The starts and ends of actions, between the source's outages. An outage ends every action."""
    extractor = looking_ahead(model.extractor, _LOOK_AHEAD)
    lens = lens_of(replace(model, extractor=extractor), live=True)
    numbers = itertools.count(1)
    stream = iter(items)
    for first in stream:
        if not isinstance(first, Frame):
            yield first
            continue
        outages: list[Outage] = []
        frames = _stretch(itertools.chain([first], stream), first.time, outages)
        if actors:
            moments = actors_moments(lens.extractor, frames, Tracker().find, company_for(model))
        else:
            moments = whole_moments(lens.extractor, frames)
        name = partial(_numbered, defaultdict(numbers.__next__))
        for kind, span in narrate(model, rules, follow(lens, moments), name, live=True):
            start, end = (round(first.time + time, 3) for time in (span.start, span.end))
            yield Event(kind, replace(span, start=start, end=end))
        yield from outages


def _numbered(numbers: Mapping[str, int], party: Party) -> str:
    """Actors get their numbers with their first event, so that a passing shadow takes none."""
    return name_party(str(numbers[actor]) for actor in party)


def _stretch(items: Iterator[Item], origin: float, outages: list[Outage]) -> Iterator[Frame]:
    """The frames until the next outage, which joins `outages`, timed from `origin`."""
    for item in items:
        if isinstance(item, Outage):
            outages.append(item)
            return
        if isinstance(item, Frame):
            if item.time - origin > LONGEST_STRETCH:
                return
            yield replace(item, time=item.time - origin)
