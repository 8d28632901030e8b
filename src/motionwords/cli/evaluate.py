"""`motionwords evaluate`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from motionwords.cli import options
from motionwords.cli.agreement import say_agreement
from motionwords.cli.printing import say, say_json, say_table
from motionwords.cli.reading import reading_options

if TYPE_CHECKING:
    from motionwords.evaluation.clips import Evaluation
    from motionwords.labels import ReadOptions
    from motionwords.models.settings import Settings
    from motionwords.store import Compute

_MOST_COLUMNS = 30


@options.with_options(
    reading=reading_options,
    choices=options.several_methods,
    compute=options.compute_options,
)
def evaluate(
    data: options.Data,
    reading: "ReadOptions",
    choices: list["Settings"],
    compute: "Compute",
    json: options.Json = False,
    live: Annotated[
        bool, Option("--live", help="Measure `watch`, and its alarms at each threshold.")
    ] = False,
    report: Annotated[
        Path | None, Option(metavar="DIR", help="Write a page here that shows the mistakes.")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Write the report into a folder that holds other files.")
    ] = False,
) -> None:
    """Measure how well a model does on videos that it has not seen."""
    from motionwords.api.evaluating import compare
    from motionwords.api.labelled import read_labelled
    from motionwords.report.page import INDEX

    labelled = read_labelled(data, reading, choices[0].region)
    evaluations = compare(labelled, choices, compute, report, force=force, live=live)
    if json:
        for evaluation in evaluations:
            say_json(evaluation.to_dict())
        return
    if len(evaluations) == 1:
        say_evaluation(evaluations[0])
    else:
        _say_comparison(evaluations)
    if report:
        say(f"Wrote {report / INDEX}")


def _say_comparison(evaluations: Sequence["Evaluation"]) -> None:
    for evaluation in evaluations:
        say(f"== {evaluation.method} ==")
        say_evaluation(evaluation)
        say()
    rate = "time right" if hasattr(evaluations[0], "measures") else "accuracy"
    say_table(
        ("on the same folds", rate), ([one.method, f"{one.headline:.1%}"] for one in evaluations)
    )


def _say_alarms(live: dict[str, Any]) -> None:
    from motionwords.evaluation.alarms import turning_points

    for label, points in live["labels"].items():
        rows = [
            (
                f"{one['threshold']:.2f}",
                f"{one['found']} of {one['events']}",
                one["false_alarms"],
                *(f"{one[name]:.1f}" for name in ("false_per_hour", "false_per_hour_at_most")),
                *("-" if one[d] is None else f"{one[d]:.1f}" for d in ("delay", "longest_delay")),
            )
            for one in turning_points(points)
        ]
        say()
        say(f"Alarms for {label}:")
        header = "threshold", "found", "false", "an hour", "at most", "delay s", "longest"
        say_table(header, rows)
    say()
    say("A threshold is listed where the counts change. 'at most' is a 95% bound on the rate.")
    say("Give one to `watch` as --label LABEL=THRESHOLD.")
    if live["caveat"]:
        say(live["caveat"])


def say_evaluation(evaluation: "Evaluation") -> None:
    """Print the protocol, the accuracy, and each class's rate beside its confusions."""
    from motionwords.evaluation.spans import SpanEvaluation

    say(evaluation.protocol)
    if isinstance(evaluation, SpanEvaluation):
        say_agreement(evaluation.measures)
        if evaluation.live:
            _say_alarms(evaluation.live)
            return
    if evaluation.interval is None:
        return
    if isinstance(evaluation, SpanEvaluation):
        say()
        say("With each true span as a clip, named as the timeline named most of it:")
    low, high = evaluation.interval
    say(
        f"Accuracy {evaluation.accuracy:.1%} on {len(evaluation.clips)} clips "
        f"(95% interval {low:.1%} to {high:.1%}); balanced {evaluation.balanced_accuracy:.1%}."
    )
    say()
    labels, rates = evaluation.labels, evaluation.class_rates
    fits = len(labels) <= _MOST_COLUMNS
    rows = []
    for number, (label, counts) in enumerate(zip(labels, evaluation.confusion, strict=True), 1):
        rate = f"{rates[label]:.1%}" if label in rates else "-"
        confusions = [count or "." for count in counts] if fits else []
        rows.append([f"{number:>2} {label}", sum(counts), rate, *confusions])
    columns = [f"{number:>2}" for number in range(1, len(labels) + 1)] if fits else []
    say_table(["   class", "clips", "right", *columns], rows)
    say()
    say(
        "A numbered column counts the clips that were taken for that class."
        if fits
        else "The confusion matrix is too wide to print; --json has it."
    )
