"""Finding moments like a query, in clips and long recordings."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from motionwords.api.spans import check_span
from motionwords.api.videos import list_videos
from motionwords.errors import SettingError, VideoError
from motionwords.extraction import Extraction, Source
from motionwords.features.glimpses import WithGlimpses
from motionwords.model.encoder import add_up
from motionwords.model.examples import span_of, warn
from motionwords.model.fitting import every
from motionwords.model.trained import Model, name_of, tally_sources
from motionwords.records import Clip, Span, Timeline
from motionwords.timeline.search import MARGIN, Query, merge_matches


@dataclass(frozen=True)
class Match:
    """A stretch of a video, and how like the query it is, from 0 to 1."""

    path: str
    start: float
    end: float
    score: float


@dataclass(frozen=True)
class Search:
    """The matches, best first; the length of each video searched; why others were not."""

    matches: list[Match]
    seconds: dict[str, float]
    errors: list[VideoError]

    def timelines(self, label: str) -> list[Timeline]:
        """The matches as spans of one label, for each video that has any."""
        spans = defaultdict(list)
        for match in sorted(self.matches, key=lambda match: match.start):
            spans[match.path].append(Span(label, match.start, match.end, match.score))
        return [
            Timeline(Path(path), seconds, tuple(spans[path]))
            for path, seconds in self.seconds.items()
            if path in spans
        ]


def search(
    extraction: Extraction, model: Model, example: Source, places: Iterable[str], top: int
) -> Search:
    """The `top` moments in videos and folders that are most like the example, but for its own."""
    if top < 1:
        raise SettingError(f"top is {top}. Give a number of matches, 1 or more.")
    listed = list(list_videos(places))
    names = _each_once(name for name, error in listed if error is None)
    query = _read_query(extraction, model, example)
    sources = [Clip(Path(name)) for name in names]
    scored = extraction.describe(
        WithGlimpses(model.extractor), sources, query.score, title="Searching", margin=MARGIN
    )
    matches, seconds, errors = [], {}, [error for _, error in listed if error]
    for name, described in zip(names, scored, strict=True):
        if isinstance(described, VideoError):
            errors.append(described)
            continue
        for text in described.warnings:
            warn(f"{name}: {text}")
        seconds[name] = described.seconds
        scores, moves = map(np.concatenate, zip(*described.results, strict=True))
        found = merge_matches(scores, moves, seconds[name], _own_moment(example, name))
        matches += [Match(name, *own) for own in found]
    return Search(sorted(matches, key=lambda match: -match.score)[:top], seconds, errors)


def _read_query(extraction: Extraction, model: Model, example: Source) -> Query:
    check_span(example)
    (tallied,) = every(
        tally_sources(extraction, model.extractor, model.encoder, [example], "The query")
    )
    for text in tallied.warnings:
        warn(f"{name_of(example)}: {text}")
    tally = add_up(tallied.results)
    if not tally[0].any():
        raise VideoError(
            f"{name_of(example)}: shows no motion to look for. Choose another clip or other times."
        )
    return Query.of(model, model.encoder.vector(tally))


def _each_once(videos: Iterable[str]) -> Sequence[str]:
    names: dict[str, str] = {}
    for name in videos:
        names.setdefault(os.path.realpath(name), name)
    return list(names.values())


def _own_moment(example: Source, video: str) -> tuple[float, float] | None:
    start, end = span_of(example)
    if isinstance(example, Clip) and os.path.realpath(example.path) == os.path.realpath(video):
        return start or 0.0, end or math.inf
    return None
