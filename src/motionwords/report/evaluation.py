"""The report of an evaluation: what was measured, what went wrong, and what would help."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from motionwords.evaluation import measures
from motionwords.evaluation.alarms import turning_points
from motionwords.evaluation.alignment import BACKGROUND
from motionwords.evaluation.clips import Answer, Evaluation
from motionwords.evaluation.learning import CurvePoint, McNemar
from motionwords.evaluation.spans import SpanEvaluation
from motionwords.records import Source, bounds_of
from motionwords.report.page import write_page
from motionwords.report.previews import thumbnail
from motionwords.report.timelines import charts_of
from motionwords.store import FeatureStore

MOST_THUMBNAILS = 300

_MOST_STRETCHES = 20  # of one kind


class Rate(NamedTuple):
    """How many clips of one class or group there were, and the share that was right."""

    name: Hashable
    clips: int
    right: float


@dataclass(frozen=True)
class Findings:
    """One method's part of a report. The `curve` ends with the evaluation on all the labels."""

    curve: Sequence[CurvePoint]

    @property
    def evaluation(self) -> Evaluation:
        return self.curve[-1].evaluation

    @property
    def has_spans(self) -> bool:
        return isinstance(self.evaluation, SpanEvaluation)

    @cached_property
    def answers(self) -> list[Answer]:
        """Clips, the surest first, or else stretches of the recordings, the longest first."""
        if isinstance(self.evaluation, SpanEvaluation):
            return self.evaluation.stretches
        return sorted(self.evaluation.clips, key=lambda answer: -answer.confidence)

    @property
    def mistakes(self) -> list[Answer]:
        wrong = [answer for answer in self.answers if not answer.right]
        return wrong[: 5 * _MOST_STRETCHES] if self.has_spans else wrong

    @cached_property
    def cells(self) -> dict[tuple[int, int], list[Answer]]:
        """The answers in each cell of the confusion matrix that has any."""
        position = {label: index for index, label in enumerate(matrix_of(self.evaluation)[0])}
        cells = defaultdict(list)
        for answer in self.answers:
            cells[position[answer.label], position[answer.predicted]].append(answer)
        most = _MOST_STRETCHES if self.has_spans else None
        return {cell: answers[:most] for cell, answers in cells.items()}

    @property
    def classes(self) -> list[Rate]:
        return _rates((clip.label, clip.right) for clip in self.evaluation.clips)

    @property
    def groups(self) -> list[Rate]:
        return _rates((clip.group, clip.right) for clip in self.evaluation.clips if clip.group)

    @property
    def bins(self) -> list[measures.ConfidenceBin]:
        return measures.confidence_bins(*self.evaluation.confidences)

    @property
    def last_doubling(self) -> McNemar | None:
        """All the labels against half of them."""
        if len(self.curve) < 2:
            return None
        return McNemar.of(self.evaluation, self.curve[-2].evaluation)


def matrix_of(evaluation: Evaluation) -> tuple[list[str], Sequence[Sequence[float]]]:
    """The labels and the rows of the confusion matrix: in clips, or for spans in seconds."""
    if not isinstance(evaluation, SpanEvaluation):
        return evaluation.labels, evaluation.confusion
    seconds = evaluation.confusion_seconds
    shown = [
        [round(x) if x >= 10 else round(x, 1) for x in row.values()] for row in seconds.values()
    ]
    return list(seconds), shown


def write_report(
    store: FeatureStore,
    path: Path,
    origin: str,
    findings: Sequence[Findings],
    left_out: Sequence[str] = (),
    *,
    force: bool = False,
) -> None:
    """Write the page for one or more methods that were evaluated on the same folds."""
    chosen = choose_thumbnails(findings)
    made = zip(chosen, store.map(thumbnail, chosen, title="Previews"), strict=True)
    thumbnails = {source: video for source, video in made if isinstance(video, str)}
    best = max((one.evaluation for one in findings), key=lambda evaluation: evaluation.headline)
    write_page(
        path,
        "evaluation.html",
        force=force,
        origin=origin,
        findings=findings,
        left_out=left_out,
        best=best,
        tests=[McNemar.of(best, one.evaluation) for one in findings],
        numbers={source: number for number, source in enumerate(thumbnails)},
        thumbnails=list(thumbnails.values()),
        background=BACKGROUND,
        bounds_of=bounds_of,
        turning_points=turning_points,
        charts_of=charts_of,
        matrix_of=matrix_of,
    )


def choose_thumbnails(findings: Sequence[Findings]) -> list[Source]:
    """What to show: the first mistakes, then some of every cell."""
    mistakes = _in_turns(one.mistakes for one in findings)[: MOST_THUMBNAILS // 3]
    others = _in_turns(cell for one in findings for cell in one.cells.values())
    return list(dict.fromkeys(mistakes + others))[:MOST_THUMBNAILS]


def _in_turns(lists: Iterable[list[Answer]]) -> list[Source]:
    return [answer.source for answer in chain.from_iterable(zip_longest(*lists)) if answer]


def _rates(outcomes: Iterable[tuple[Hashable, bool]]) -> list[Rate]:
    """A rate for each name, the weakest first."""
    by_name = defaultdict(list)
    for name, right in outcomes:
        by_name[name].append(right)
    rates = [Rate(name, len(each), sum(each) / len(each)) for name, each in by_name.items()]
    return sorted(rates, key=lambda rate: (rate.right, str(rate.name)))
