"""Actors in a recording. One worker reads all of it, so that each actor keeps one name."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from motionwords.errors import VideoError
from motionwords.extraction import Extraction, Source
from motionwords.extraction.stalls import Watch
from motionwords.features.descriptors import Extractor
from motionwords.model.examples import span_of
from motionwords.model.trained import Model, name_of
from motionwords.records import Box, Clip, Sighting, Span, Timeline
from motionwords.timeline.actors.boxes import origin_and_extent
from motionwords.timeline.actors.company import Company, company_for, members_of, name_party
from motionwords.timeline.following import Moment, follow
from motionwords.timeline.narration import narrate, spans_of
from motionwords.timeline.rules import Rules
from motionwords.timeline.summaries import lens_of
from motionwords.timeline.windows import TICK, tick_at
from motionwords.video.frames import Frame

Boxes = Mapping[Path, Sequence[Sighting]]

_LEAST_SECONDS = 1.0  # of motion, for a region that does nothing known to count as an actor
_LINGERING_SECONDS = 3.0


class Reading:
    """One pass over a source. Its other facts are complete once the `moments` have run out."""

    def __init__(self, source: Source, given: Sequence[Sighting]) -> None:
        self._source = source
        self._given = given
        self.sightings: list[Sighting] = []
        self.end = 0.0
        self.warnings: tuple[str, ...] = ()

    def moments(self, extractor: Extractor, company: Company | None) -> Iterator[Moment]:
        """Describe the actors, noting each one's box once a tick."""
        from motionwords.timeline.actors.cast import actors_moments
        from motionwords.timeline.actors.given import GivenBoxes
        from motionwords.timeline.actors.tracking import Tracker
        from motionwords.video.reader import Video

        source = self._source.path if isinstance(self._source, Clip) else self._source
        with Watch() as watch:
            video = Video(source, watch.note_progress)
        with video:
            frames = _watched(video.frames(extractor.sampling, *span_of(self._source)), watch)
            finder = GivenBoxes(self._given, lambda: video.picture) if self._given else Tracker()
            noted = None
            for moment in actors_moments(extractor, frames, finder.find, company):
                if tick_at(moment.time) != noted:
                    noted = tick_at(moment.time)
                    self._note(moment, video.picture)
                yield moment
            self.end, self.warnings = video.end_time, tuple(video.warnings)

    def _note(self, moment: Moment, picture: Box) -> None:
        origin, extent = origin_and_extent(picture)
        for actor, box in moment.boxes.items():
            shown = Box(*np.round(origin + box * extent, 4).tolist())
            self.sightings.append(Sighting(round(moment.time, 3), actor, shown))


def scan_actors(
    extraction: Extraction,
    model: Model,
    sources: Sequence[Source],
    rules: Rules,
    boxes: Boxes,
    title: str = "Following",
) -> Iterator[Timeline | VideoError]:
    """A timeline with actors for each source: those of its `boxes`, or else those that move."""
    return extraction.map(partial(_timeline, model, rules, boxes), sources, title=title)


def _timeline(model: Model, rules: Rules, boxes: Boxes, source: Source) -> Timeline:
    path = Path(name_of(source))
    given = boxes.get(path, ())
    reading, lens = Reading(source, given), lens_of(model, live=False)
    moments = reading.moments(lens.extractor, company_for(model, has_boxes=bool(given)))
    events = list(narrate(model, rules, follow(lens, moments), name_party, live=False))
    spans = spans_of(events, rules, reading.end)
    found = Timeline(path, reading.end, spans, tuple(reading.sightings), reading.warnings)
    return found if given else _tidied(found)


def _watched(frames: Iterator[Frame], watch: Watch) -> Iterator[Frame]:
    while True:
        with watch:
            frame = next(frames, None)
        if frame is None:
            return
        yield frame


def _tidied(timeline: Timeline) -> Timeline:
    """Drop the regions that came to nothing, and number the rest from 1 as they appear."""
    acted_until: dict[str, float] = defaultdict(float)
    for span in timeline.spans:
        for actor in members_of(span.actor):
            acted_until[actor] = max(acted_until[actor], span.end)
    tracks = defaultdict(list)
    for sighting in timeline.sightings:
        tracks[sighting.actor].append(sighting)

    names: dict[str, str] = {}
    sightings: list[Sighting] = []
    for actor, track in tracks.items():
        moved = [later.time for earlier, later in pairwise(track) if later.box != earlier.box]
        if actor in acted_until or len(moved) * TICK >= _LEAST_SECONDS:
            name = names[actor] = str(len(names) + 1)
            # A box that stays for good where its actor was last seen may hold nobody.
            until = max([acted_until[actor], *moved[-1:]]) + _LINGERING_SECONDS
            sightings += (replace(own, actor=name) for own in track if own.time <= until)

    def renamed(span: Span) -> Span:
        return replace(span, actor=name_party([names[own] for own in members_of(span.actor)]))

    sightings.sort(key=lambda sighting: sighting.time)
    return replace(timeline, spans=tuple(map(renamed, timeline.spans)), sightings=tuple(sightings))
