"""Events from a live source, as they happen."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from motionwords.features.prompt import prompt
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


def live_events(
    model: Model, items: Iterable[Item], rules: Rules, *, actors: bool = False
) -> Iterator[Event | Outage | Resumed]:
    """The starts and ends of actions, between the source's outages. An outage ends every action."""
    lens = lens_of(replace(model, extractor=prompt(model.extractor)), live=True)
    numbers = itertools.count(1)
    stream = iter(items)
    for first in stream:
        if not isinstance(first, Frame):
            yield first
            continue
        outages: list[Outage] = []
        frames = itertools.chain([first], _until_outage(stream, outages))
        if actors:
            moments = actors_moments(lens.extractor, frames, Tracker().find, company_for(model))
        else:
            moments = whole_moments(lens.extractor, frames)
        name = partial(_numbered, defaultdict(numbers.__next__))
        yield from narrate(model, rules, follow(lens, moments), name, live=True)
        yield from outages


def _numbered(numbers: Mapping[str, int], party: Party) -> str:
    """Actors get their numbers with their first event, so that a passing shadow takes none."""
    return name_party(str(numbers[actor]) for actor in party)


def _until_outage(stream: Iterator[Item], outages: list[Outage]) -> Iterator[Frame]:
    for item in stream:
        if isinstance(item, Outage):
            outages.append(item)
            return
        if isinstance(item, Frame):
            yield item
