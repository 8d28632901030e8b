"""Results for Python users, which display themselves in a notebook."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

from motionwords.api.exporting import Export
from motionwords.api.labelled import PathLike
from motionwords.api.truths import read_truths
from motionwords.api.videos import as_places
from motionwords.errors import OutputError, refuse_address
from motionwords.evaluation.clips import Evaluation
from motionwords.evaluation.spans import SpanEvaluation
from motionwords.records import Span, Timeline
from motionwords.report.evaluation import matrix_of
from motionwords.report.page import render
from motionwords.report.timelines import Chart, charts_of
from motionwords.store import Compute

Shown = TypeVar("Shown")


class ShownTimeline(Timeline):
    """A `Timeline` that saves itself, and that a notebook draws as lanes."""

    def rows(self) -> list[dict[str, Any]]:
        """A dictionary a span, as `pandas.DataFrame` takes them."""
        return [_row(self, span) for span in self.spans]

    def save(
        self, path: PathLike, *, truth: PathLike | Sequence[PathLike] = (), force: bool = False
    ) -> None:
        """Write labels, a video or a page, as the suffix says. A page also shows the `truth`."""
        refuse_address(path, OutputError)
        if not self.path.exists():
            raise OutputError(f"{path}: must name a video file, and there is none. Use rows().")
        output, files = Path(path), [Path(place) for place in as_places(truth)]
        export = Export(output, [self.path], force)
        export.check(files)
        truths = read_truths(files, [self.path], output, self.fps)
        replace(export, truths=truths).write([self], Compute())

    def _repr_html_(self) -> str:
        return render("notebook.html", evaluation=None, charts=[Chart(self)])


class ShownEvaluation(Evaluation):
    """An `Evaluation` that a notebook shows with its confusion matrix."""

    def _repr_html_(self) -> str:
        return render("notebook.html", evaluation=self, matrix=matrix_of(self), charts=[])


class ShownSpanEvaluation(SpanEvaluation):
    """A `SpanEvaluation` that a notebook shows with each recording's lanes."""

    def span_rows(self) -> list[dict[str, Any]]:
        """A dictionary for each span of every recording, whose `kind` is "true" or "found"."""
        return [
            _row(timeline, span) | {"kind": kind}
            for kind, timelines in (("true", self.truths), ("found", self.timelines))
            for timeline in timelines
            for span in timeline.spans
        ]

    def _repr_html_(self) -> str:
        return render(
            "notebook.html", evaluation=self, matrix=matrix_of(self), charts=charts_of(self)
        )


def shown_timeline(timeline: Timeline) -> ShownTimeline:
    """The same timeline, able to display itself."""
    return _recast(timeline, ShownTimeline)


def shown_evaluation(evaluation: Evaluation) -> Evaluation:
    """The same evaluation, able to display itself."""
    if isinstance(evaluation, SpanEvaluation):
        return _recast(evaluation, ShownSpanEvaluation)
    return _recast(evaluation, ShownEvaluation)


def _recast(result: Timeline | Evaluation, kind: type[Shown]) -> Shown:
    return kind(**{field.name: getattr(result, field.name) for field in fields(result)})


def _row(timeline: Timeline, span: Span) -> dict[str, Any]:
    return {"path": str(timeline.path), **vars(span)}
