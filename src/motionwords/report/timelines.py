"""Timelines as lanes of spans, and the page that plays each video above its lanes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from motionwords.errors import VideoError
from motionwords.extraction import Extraction
from motionwords.model.examples import warn
from motionwords.records import Span, Timeline
from motionwords.report.page import write_page
from motionwords.report.previews import Playable, playable
from motionwords.timeline.budget import Share, time_budget
from motionwords.video.finding import natural_key

if TYPE_CHECKING:
    from motionwords.evaluation.spans import SpanEvaluation


class Lane(NamedTuple):
    """One action of one actor, as it was found or as it `is_true`."""

    label: str
    is_true: bool
    actor: str | None


@dataclass(frozen=True)
class Chart:
    """A timeline, with the true spans where they are known."""

    timeline: Timeline
    truth: Sequence[Span] | None = None

    @cached_property
    def seconds(self) -> float:
        return max([self.timeline.seconds, *(span.end for span in self.truth or ())]) or 1.0

    @property
    def lanes(self) -> list[tuple[Lane, list[Span]]]:
        """Each actor's lanes stand together; with true spans, each action's do."""
        spans = defaultdict(list)
        for is_true, own in enumerate((self.timeline.spans, self.truth or ())):
            for span in own:
                spans[Lane(span.label, bool(is_true), span.actor)].append(span)

        def order(lane: Lane) -> tuple[Any, ...]:
            actor = natural_key(lane.actor or "")
            return (lane.label, lane.is_true, actor) if self.truth else (actor, lane.label)

        return [(lane, spans[lane]) for lane in sorted(spans, key=order)]

    @property
    def budget(self) -> list[Share]:
        return time_budget([self.timeline])

    @property
    def boxes(self) -> list[tuple[Any, ...]]:
        """Each sighting's time, actor and four edges, in order of time."""
        return sorted(
            (round(own.time, 2), own.actor, *(round(edge, 3) for edge in map(float, own.box)))
            for own in self.timeline.sightings
        )


def charts_of(evaluation: "SpanEvaluation") -> list[Chart]:
    """Each tested recording's held-out timeline against the true one."""
    pairs = zip(evaluation.timelines, evaluation.truths, strict=True)
    return [Chart(found, truth.spans) for found, truth in pairs]


def write_timeline_page(
    extraction: Extraction,
    path: Path,
    timelines: Sequence[Timeline],
    truths: Mapping[Path, Sequence[Span]],
) -> None:
    """Write one page for all the timelines, and previews beside it where they are needed."""
    damaged = {own.path for own in timelines if own.warnings}

    def prepare(video: Path) -> Playable:
        return playable(path, video, is_damaged=video in damaged)

    recordings = []
    prepared = extraction.map(prepare, [own.path for own in timelines], title="Previews")
    for timeline, video in zip(timelines, prepared, strict=True):
        if isinstance(video, VideoError):
            warn(f"The page has no video for {video}")
        chart = Chart(timeline, truths.get(timeline.path))
        recordings.append((chart, video if isinstance(video, Playable) else None))
    write_page(path, "timelines.html", recordings=recordings)
