"""Evaluating one method or several, with a page that shows the outcome."""

from collections.abc import Sequence
from pathlib import Path

from motionwords.api.jobs import Labelled, Trial, try_methods
from motionwords.evaluation.clips import Evaluation
from motionwords.evaluation.learning import learning_curve
from motionwords.extraction import Compute, Extraction
from motionwords.model.settings import Settings
from motionwords.report.clips import Findings, write_clip_report
from motionwords.report.page import INDEX, check_report_folder


def compare(
    labelled: Labelled,
    choices: Sequence[Settings],
    compute: Compute,
    report: Path | None = None,
    *,
    force: bool = False,
) -> list[Evaluation]:
    """Evaluate each choice on the same folds, and write a page into the folder `report`."""
    if report:
        check_report_folder(report, force=force)
    with Extraction(compute) as extraction:
        trials = try_methods(extraction, labelled, choices)
        if report:
            _write_report(extraction, report / INDEX, labelled, trials)
    return [trial.evaluation for trial in trials]


def _write_report(
    extraction: Extraction, path: Path, labelled: Labelled, trials: Sequence[Trial]
) -> None:
    used = {example.source for example in trials[0].examples}
    left_out = [example.name for example in labelled.examples if example.source not in used]
    findings = [
        Findings(
            learning_curve(extraction, own.settings, own.examples, own.protocol, own.evaluation)
        )
        for own in trials
    ]
    write_clip_report(extraction, path, labelled.origin, findings, left_out)
