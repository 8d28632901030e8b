"""Scoring a model, a saved timeline or a second coder against the true labels."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from motionwords.api.codings import Coding, read_codings
from motionwords.api.labelled import PathLike, drawn_regions
from motionwords.api.options import split_options
from motionwords.api.predicting import predict
from motionwords.api.timelines import find_timelines
from motionwords.api.videos import as_places
from motionwords.errors import (
    LabelError,
    OutputError,
    SettingError,
    VideoError,
    refuse_address,
    warn,
)
from motionwords.evaluation.agreement import Compared, measure_agreement
from motionwords.labels import Dataset, ReadOptions, intervals, values
from motionwords.models.model import Model
from motionwords.models.rules import Rules
from motionwords.models.storage import is_meant_as_model, load_model
from motionwords.records import Clip, Span, Timeline, merge_spans
from motionwords.report.page import INDEX, check_report_folder, render, write_page
from motionwords.report.timelines import Chart
from motionwords.store import Compute, FeatureStore


@dataclass(frozen=True)
class Score:
    """Each recording's two timelines. `measures` is what `score --json` prints."""

    recordings: tuple[Compared, ...] = field(repr=False)

    @cached_property
    def measures(self) -> dict[str, Any]:
        return measure_agreement(self.recordings)

    def _repr_html_(self) -> str:
        return render("score-notebook.html", **self._shown)

    @property
    def _shown(self) -> dict[str, Any]:
        charts = [Chart(one.found, one.truth.spans) for one in self.recordings]
        return {"measures": self.measures, "charts": charts}


def score(
    found: Any,
    truth: PathLike | Sequence[PathLike],
    *,
    report: PathLike | None = None,
    force: bool = False,
    **options: Any,
) -> Score:
    """Compare what was `found` with the true labels.

    `found` is a fitted `Recognizer`, a model file, a label file or a folder of timelines. `options`
    are those of `load`, those for label files, `min_confidence` and `min_seconds`.
    """
    truths = as_places(truth)
    refuse_address(report or "", OutputError)
    folder = None if report is None else Path(report)
    reading, compute, rules = split_options(options, ReadOptions, Compute, Rules)
    return compare(getattr(found, "model_", found), truths, reading, compute, rules, folder, force)


def compare(
    found: Model | PathLike,
    truth: Sequence[PathLike],
    reading: ReadOptions,
    compute: Compute,
    rules: Rules,
    report: Path | None,
    force: bool,
) -> Score:
    """As `score`, with its options sorted."""
    if model := next((one for one in truth if is_meant_as_model(Path(one))), None):
        raise SettingError(f"{model}: is a model. Give it first, and then the true labels.")
    if report:
        check_report_folder(report, force=force)
    if not isinstance(found, Model) and is_meant_as_model(Path(found)):
        found = load_model(Path(found))
    if isinstance(found, Model):
        truths, dataset = read_codings(truth, reading)
        founds = list(_by_model(found, truths, dataset, reading, compute, rules))
    else:
        founds = _by_labels(found, reading, rules)
        truths, _ = read_codings(truth, reading, beside=founds)
    result = Score(tuple(_paired(truths, founds, str(truth[0]))))
    if report:
        name = Path(truth[0]).name
        write_page(report / INDEX, "score.html", force=force, truth=name, **result._shown)
    return result


def _by_labels(place: PathLike, reading: ReadOptions, rules: Rules) -> list[Coding]:
    """The options that say how the true labels are laid out need not hold for this file."""
    try:
        codings, _ = read_codings([place], replace(reading, format=None, columns=(), videos=None))
    except LabelError as plainly:
        try:
            codings, _ = read_codings([place], reading)
        except LabelError as as_told:
            if str(plainly) == str(as_told):
                raise
            raise LabelError(f"{as_told} Without the options for labels: {plainly}") from as_told
    kept = (tuple(filter(rules.allow, one.timeline.spans)) for one in codings)
    return [replace(one, timeline=replace(one.timeline, spans=next(kept))) for one in codings]


def _by_model(
    model: Model,
    truths: Sequence[Coding],
    dataset: Dataset,
    reading: ReadOptions,
    compute: Compute,
    rules: Rules,
) -> Iterator[Coding]:
    """The model's timelines, or where the true labels are clips its name for each."""
    if dataset.has_spans:
        drawn = drawn_regions(dataset)
        sources = [Clip(one.timeline.path, fps=reading.fps) for one in truths]
        results = find_timelines(
            model, sources, compute, rules, regions=drawn, boxes=dataset.sightings
        )
    else:
        results = _named_clips(model, truths, compute)
    for truth, result in zip(truths, results, strict=True):
        if isinstance(result, VideoError):
            warn(f"Left out {result}")
            continue
        for text in result.warnings:
            warn(f"{truth.name}: {text}")
        spans = merge_spans(result.spans)
        yield replace(truth, timeline=replace(result, spans=spans), uncoded=(), instants=())


def _named_clips(
    model: Model, truths: Sequence[Coding], compute: Compute
) -> Iterator[Timeline | VideoError]:
    def clip(whole: Timeline, span: Span) -> Clip:
        if span.end - span.start >= whole.seconds:
            return Clip(whole.path, fps=whole.fps)
        return Clip(whole.path, start=span.start, end=span.end, fps=whole.fps)

    wholes = [one.timeline for one in truths]
    with FeatureStore(compute) as store:
        answers = predict(store, model, [clip(one, span) for one in wholes for span in one.spans])
        for whole in wholes:
            spans, errors = [], []
            for span, answer in zip(whole.spans, answers, strict=False):
                if isinstance(answer, VideoError):
                    errors.append(answer)
                else:
                    spans.append(replace(span, label=answer.label, confidence=answer.confidence))
            yield errors[0] if errors else replace(whole, spans=tuple(spans))


def _paired(truths: Sequence[Coding], founds: Sequence[Coding], name: str) -> Iterator[Compared]:
    by_video = {os.path.realpath(one.timeline.path): one for one in founds}
    pairs = [(one, by_video.pop(os.path.realpath(one.timeline.path), None)) for one in truths]
    if not any(found for _, found in pairs):
        raise LabelError(
            f"{name}: has no recording in common with what was found. "
            "Check that both name the same video files, or give their folder with --videos."
        )
    alone = [truth.name for truth, found in pairs if not found]
    if alone := alone + [one.name for one in by_video.values()]:
        warn(f"Left out the recordings that only one side has: {values.listed(alone)}.")
    if count := sum(len(one.instants) for one in (*truths, *founds)):
        warn(f"{count} point events are not scored. Add --point-seconds to give them a length.")
    spellings = _spellings(truths, founds)
    for truth, found in pairs:
        if found:
            true, said = _by_the_same_actors(truth, found)
            said = [replace(span, label=spellings.get(span.label, span.label)) for span in said]
            uncoded = intervals.union((one.start, one.end) for one in truth.uncoded + found.uncoded)
            sides = (replace(truth.timeline, spans=tuple(spans)) for spans in (true, said))
            yield Compared(truth.name, truth.group, next(sides), next(sides), tuple(uncoded))


def _spellings(truths: Sequence[Coding], founds: Sequence[Coding]) -> Mapping[str, str]:
    """The true labels that the other side spells in another case."""
    true, found = (
        {span.label for one in side for span in one.timeline.spans} for side in (truths, founds)
    )
    by_folded = {values.folded(label): label for label in sorted(true - found)}
    return {label: by_folded.get(values.folded(label), label) for label in found - true}


def _by_the_same_actors(truth: Coding, found: Coding) -> tuple[Sequence[Span], Sequence[Span]]:
    """Actors are told apart only if the two sides have names in common."""
    sides = truth.timeline.spans, found.timeline.spans
    true, said = ({span.actor for span in side} for side in sides)
    by_folded = {values.folded(actor): actor for actor in true if actor}
    renamed = {actor: by_folded.get(values.folded(actor or ""), actor) for actor in said}
    if not (true and said) or not true.isdisjoint(renamed.values()):
        return sides[0], [replace(span, actor=renamed[span.actor]) for span in sides[1]]
    if len(true) > 1 or len(said) > 1:
        warn(f"{truth.name}: the two sides name other actors, so who acts is not scored.")
    return merge_spans(_anybody(sides[0])), merge_spans(_anybody(sides[1]))


def _anybody(spans: Sequence[Span]) -> Iterator[Span]:
    return (replace(span, actor=None) for span in spans)
