"""Cross-validation over recordings with labelled spans."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from motionwords.errors import LabelError
from motionwords.evaluation.clips import Answer, Evaluation, answer_fold
from motionwords.evaluation.protocol import Protocol, choose_protocol
from motionwords.evaluation.spans_measures import Stretch, measure_spans, without
from motionwords.extraction import Extraction
from motionwords.model.examples import Example, ties
from motionwords.model.fitting import every, fit_model
from motionwords.model.method import Method
from motionwords.model.settings import Settings
from motionwords.model.trained import Model
from motionwords.records import Clip, Span, Timeline
from motionwords.splits import Fold
from motionwords.timeline.actors.recordings import scan_actors
from motionwords.timeline.learning import learn_spans
from motionwords.timeline.recordings import scan
from motionwords.timeline.rules import Rules
from motionwords.timeline.truth import Recording, joined

_BACKGROUND = ""


@dataclass(frozen=True)
class SpanEvaluation(Evaluation):
    """The spans as clips, and each tested recording's true and held-out timeline.

    `ignored` has each recording's stretches that count neither for nor against.
    """

    truths: tuple[Timeline, ...] = field(repr=False)
    timelines: tuple[Timeline, ...] = field(repr=False)
    ignored: tuple[tuple[Stretch, ...], ...] = field(repr=False)

    @cached_property
    def measures(self) -> dict[str, Any]:
        """The measures of the timelines: see `measure_spans`."""
        truths, found = (
            list(map(without, self.ignored, timelines))
            for timelines in (self.truths, self.timelines)
        )
        return measure_spans(truths, found)

    def to_dict(self) -> dict[str, Any]:
        """What `evaluate --json` prints."""
        return super().to_dict() | {"spans": self.measures}


@dataclass(frozen=True)
class SpanProtocol(Protocol):
    """`folds` are of the spans, and `recording_folds` the same folds of whole recordings."""

    recording_folds: list[Fold]


def choose_span_protocol(
    examples: Sequence[Example], recordings: Sequence[Recording], origin: str, seed: int
) -> SpanProtocol:
    """As for clips, with each recording, eventless or not, as one more clip of background."""
    wholes = [
        Example(Clip(own.path), _BACKGROUND, own.name, own.group, own.split, own.digest)
        for own in recordings
    ]
    if len(np.unique(ties(wholes))) < 2 and not any(own.split == "test" for own in wholes):
        raise LabelError(
            f"{origin}: has only one recording or group, and a model cannot be tested on what it "
            "learned from. Label a second one, or cut the recording into two files."
        )
    protocol, count = choose_protocol([*examples, *wholes], origin, seed), len(examples)
    span_folds = [Fold(*(rows[rows < count] for rows in fold)) for fold in protocol.folds]
    folds = [Fold(*(rows[rows >= count] - count for rows in fold)) for fold in protocol.folds]
    description = protocol.description
    if len(folds) == 1:
        train, test = map(len, folds[0])
        description = f"The given split: {train} recordings to learn from, {test} to test."
    return SpanProtocol(description, span_folds, folds)


def cross_validate_spans(
    extraction: Extraction,
    settings: Settings,
    method: Method,
    examples: Sequence[Example],
    recordings: Sequence[Recording],
    protocol: SpanProtocol,
) -> SpanEvaluation:
    """Fit a whole model on each fold's training recordings, and make timelines of the others."""
    answers: dict[int, Answer] = {}
    timelines: dict[int, Timeline] = {}
    for number, (spans, fold) in enumerate(
        zip(protocol.folds, protocol.recording_folds, strict=True)
    ):
        title = f"Fold {number + 1} of {len(protocol.folds)}"
        model = fit_model(extraction, settings, method, [examples[i] for i in spans.train], title)
        answers |= answer_fold(extraction, model, examples, spans.test, number, title)
        model = learn_spans(extraction, model, [recordings[i] for i in fold.train], title)
        tested = [recordings[row] for row in fold.test]
        found = {own.path: own for own in _timelines(extraction, model, tested, title)}
        timelines |= {row: found[recordings[row].path] for row in fold.test}
    tested = [recordings[row] for row in sorted(timelines)]
    return SpanEvaluation(
        method.name,
        protocol.description,
        tuple(answers[row] for row in sorted(answers)),
        tuple(Timeline(own.path, own.seconds, own.spans, own.sightings) for own in tested),
        tuple(timelines[row] for row in sorted(timelines)),
        tuple(own.ignored + (_unlabelled(own) if settings.partial else ()) for own in tested),
    )


def _timelines(
    extraction: Extraction, model: Model, recordings: Sequence[Recording], title: str
) -> Iterator[Timeline]:
    boxes = {own.path: own.sightings for own in recordings if own.sightings}
    whole = [Clip(own.path) for own in recordings if own.path not in boxes]
    yield from every(scan(extraction, model, whole, Rules(), title))
    yield from every(scan_actors(extraction, model, list(map(Clip, boxes)), Rules(), boxes, title))


def _unlabelled(recording: Recording) -> tuple[Stretch, ...]:
    labelled = joined(Span(_BACKGROUND, span.start, span.end) for span in recording.spans)
    edges = [0.0, *(edge for span in labelled for edge in (span.start, span.end))]
    return tuple(zip(edges[::2], [*edges[1::2], max(recording.seconds, edges[-1])], strict=True))
