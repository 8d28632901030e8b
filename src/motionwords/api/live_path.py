"""From frames, as they come, to the starts and ends of actions."""

import itertools
import statistics
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from motionwords.api.predicting import tracks_for
from motionwords.features.extraction import Extraction, sampling_for
from motionwords.features.streams import by_name
from motionwords.models.model import Model
from motionwords.models.rules import Rules
from motionwords.models.segmenter import Segmenter, Segmenting
from motionwords.models.segments import Event
from motionwords.records import STEP, Region, Track
from motionwords.tracking import Tracks
from motionwords.tracking.regions import track_name
from motionwords.video.backlog import Item, Outage, Resumed
from motionwords.video.frames import Frame, FrameArray, Sampling


class LivePath:
    """From frames, as they come, to events. `regions` replace the model's."""

    def __init__(
        self, model: Model, rules: Rules, regions: Sequence[Region] = (), *, actors: bool = False
    ) -> None:
        self._segmenter, self._rules = model.live, rules
        self._regions = regions or model.settings.region
        self._tracks = tracks_for(self._regions, model.actors if actors else None)
        self.sampling = sampling_for(model.live.streams, self._tracks.regions[0])
        # Cameras take turns. Side by side, they lose more in handing over the GIL than they gain.
        self._turn = threading.Lock()

    def events(self, items: Iterable[Item]) -> Iterator[Event | Outage | Resumed]:
        """The starts and ends of actions, between the outages. An outage ends every action."""
        counters: dict[int, Iterator[int]] = defaultdict(lambda: itertools.count(1))
        for are_frames, run in itertools.groupby(items, lambda item: isinstance(item, Frame)):
            if not are_frames:
                yield from (item for item in run if not isinstance(item, Frame))
                continue
            # Actors get their numbers with their first event, so a passing shadow takes none.
            numbers: dict[tuple[int, str], str] = {}
            for (region, actors), (kind, span) in self._follow(run):
                for actor in actors:
                    if (region, actor) not in numbers:
                        numbers[region, actor] = str(next(counters[region]))
                track = Track(region, tuple(numbers[region, actor] for actor in actors))
                yield Event(kind, replace(span, actor=track_name(track, self._regions)))

    def warm_up(self) -> None:
        """Load all the compiled code, so that no first event comes late."""
        list(self.events(_sliding_square(self.sampling, 30)))

    def _follow(self, frames: Iterable[Item]) -> Iterator[tuple[Track, Event]]:
        extraction = Extraction(by_name(self._segmenter.streams), self._tracks, self.sampling)
        segmenting = Segmenting(self._segmenter, self._rules)
        for frame in frames:
            assert isinstance(frame, Frame)
            with self._turn:
                extraction.push(frame)
                extraction.take_detections()
                taken = extraction.take(extraction.complete_steps)
                events = [event for features in taken for event in segmenting.push(features)]
                events += segmenting.finish(but=extraction.tracks)
            yield from events
        extraction.finish()
        for features in extraction.take():
            yield from segmenting.push(features)
        yield from segmenting.finish()


def latency_of(segmenter: Segmenter) -> float:
    """The mean seconds of video from a step's end until its features are complete."""
    sampling, waits, done = sampling_for(segmenter.streams), [], 0
    extraction = Extraction(by_name(segmenter.streams), Tracks(), sampling)
    for frame in _sliding_square(sampling, 220):
        extraction.push(frame)
        ends = range(done + 1, extraction.complete_steps + 1)
        waits += [frame.time - end * STEP for end in ends]
        done += len(ends)
    return statistics.fmean(waits)


def _sliding_square(sampling: Sampling, n_frames: int) -> Iterator[Frame]:
    from motionwords.video.reader import Video

    pixels = np.full((n_frames, 72, 96), 200, np.uint8)
    for number, picture in enumerate(pixels):
        left = 2 * abs(number % 60 - 30)
        picture[20:50, left : left + 20] = 50
    with Video(FrameArray(pixels)) as video:
        yield from video.frames(replace(sampling, region=None))
