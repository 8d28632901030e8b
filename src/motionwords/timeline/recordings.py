"""Timelines of recordings: the workers sum pieces up, and this process tells the story."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from motionwords.errors import VideoError
from motionwords.extraction import Extraction, Outcome, Piece, Source
from motionwords.model.trained import Model, name_of
from motionwords.records import Timeline
from motionwords.timeline.events import Event
from motionwords.timeline.narration import Narrator, spans_of
from motionwords.timeline.rules import Rules
from motionwords.timeline.summaries import Lens, Summary, lens_of
from motionwords.timeline.windows import MARGIN, windows_of


def scan(
    extraction: Extraction,
    model: Model,
    sources: Sequence[Source],
    rules: Rules,
    title: str = "Reading",
) -> Iterator[Timeline | VideoError]:
    """Each source's timeline in turn, or the reason why there is none."""
    streams = summarise_pieces(extraction, lens_of(model, live=False), sources, title)
    for source, outcomes in zip(sources, streams, strict=True):
        try:
            yield _timeline(model, rules, Path(name_of(source)), outcomes)
        except VideoError as error:
            yield error


def summarise_pieces(
    extraction: Extraction, lens: Lens, sources: Sequence[Source], title: str, stride: int = 1
) -> Iterator[Iterator[Outcome[list[Summary]]]]:
    """For each source, the summaries of every `stride`th tick, a piece at a time."""
    then = partial(_summarise, lens, stride)
    return extraction.stream(lens.extractor, sources, then, title=title, margin=MARGIN)


def _summarise(lens: Lens, stride: int, piece: Piece) -> list[Summary]:
    return lens.summarise(islice(windows_of(lens.encoder, piece, lens.side), 0, None, stride))


def _timeline(
    model: Model, rules: Rules, path: Path, outcomes: Iterable[Outcome[list[Summary]]]
) -> Timeline:
    narrator = Narrator(model, rules, live=False)
    events: list[Event] = []
    warnings: dict[str, None] = {}
    end, next_tick = 0.0, 0
    for outcome in outcomes:
        for summary in outcome.result:
            if summary.tick >= next_tick:  # a clip that starts within a tick has it in two pieces
                events += narrator.push(summary)
                next_tick = summary.tick + 1
        warnings |= dict.fromkeys(outcome.warnings)
        end = outcome.end
    events += narrator.finish()
    return Timeline(path, end, spans_of(events, rules, end), (), tuple(warnings))
