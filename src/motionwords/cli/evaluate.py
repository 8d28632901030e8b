"""`motionwords evaluate`."""

from typing import TYPE_CHECKING

from motionwords.cli import options
from motionwords.cli.printing import say, say_json, say_table

if TYPE_CHECKING:
    from motionwords.evaluation.clips import Evaluation
    from motionwords.extraction import Compute
    from motionwords.labels import ReadOptions
    from motionwords.model.settings import Settings

_MOST_COLUMNS = 30


@options.with_options(
    reading=options.reading_options,
    settings=options.method_options,
    compute=options.compute_options,
)
def evaluate(
    data: options.Data,
    reading: "ReadOptions",
    settings: "Settings",
    compute: "Compute",
    json: options.Json = False,
) -> None:
    """Measure how well a model does on videos that it has not seen."""
    from motionwords.api import jobs

    evaluation = jobs.evaluate(jobs.read_labelled(data, reading), settings, compute)
    if json:
        say_json(evaluation.to_dict())
    else:
        say_evaluation(evaluation)


def say_evaluation(evaluation: "Evaluation") -> None:
    """Print the protocol, the accuracy, and each class's rate beside its confusions."""
    low, high = evaluation.interval
    say(evaluation.protocol)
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
