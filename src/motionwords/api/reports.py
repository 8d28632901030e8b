"""Evaluating one method or several, with a page that shows the outcome."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from motionwords.api.jobs import Labelled, Trial, try_methods
from motionwords.evaluation.clips import Evaluation
from motionwords.evaluation.learning import learning_curve
from motionwords.extraction import Compute, Extraction
from motionwords.labels.grouping import fold_caveat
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
        if labelled.dataset and (caveat := fold_caveat(labelled.dataset)):
            trials = [_qualified(trial, caveat) for trial in trials]
        if report:
            _write_report(extraction, report / INDEX, labelled, trials)
    return [trial.evaluation for trial in trials]


def _qualified(trial: Trial, caveat: str) -> Trial:
    protocol = f"{trial.evaluation.protocol} {caveat}"
    return replace(trial, evaluation=replace(trial.evaluation, protocol=protocol))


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
