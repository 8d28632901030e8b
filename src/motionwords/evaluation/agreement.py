"""How far found timelines agree with true ones: over all, and in each recording and group."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from motionwords.evaluation.alignment import BACKGROUND, Stretch, align
from motionwords.evaluation.span_measures import (
    measure_segments,
    measure_spans,
    transitions,
    without,
)
from motionwords.records import Interval, Timeline

SPREAD_MEASURES = ("frame_accuracy", "kappa", "time_right", "edit", "f1_50")

Confusion = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class Compared:
    """A recording's two timelines, and the time that is not to be judged."""

    name: str
    group: str | None
    truth: Timeline
    found: Timeline
    uncoded: tuple[Interval, ...] = ()

    @cached_property
    def stretches(self) -> list[Stretch]:
        return align(self.truth.spans, self.found.spans, self.truth.seconds, self.uncoded)

    @cached_property
    def judged(self) -> tuple[Timeline, Timeline]:
        """The true and the found timeline, on a clock without the uncoded time."""
        return without(self.uncoded, self.truth), without(self.uncoded, self.found)


def measure_agreement(recordings: Sequence[Compared]) -> dict[str, Any]:
    """Every measure, as `score --json` prints them."""
    groups = defaultdict(list)
    for one in recordings:
        if one.group is not None:
            groups[one.group].append(one)
    by_recording = [{"path": one.name, "group": one.group} | _brief([one]) for one in recordings]
    by_group = [{"group": name} | _brief(members) for name, members in groups.items()]
    confusion = confusion_seconds(recordings)
    return {
        **measure_spans(*_judged(recordings)),
        **measure_frames(confusion),
        "confusion_seconds": confusion,
        "transitions": _transitions(recordings),
        "recordings": by_recording,
        "groups": by_group,
        "spread": {"recordings": _spread(by_recording), "groups": _spread(by_group)},
    }


def confusion_seconds(recordings: Iterable[Compared]) -> dict[str, dict[str, float]]:
    """For each true label, the seconds that were given each label. The background is last."""
    seconds: dict[tuple[str, str], float] = defaultdict(float)
    for stretch in (stretch for one in recordings for stretch in one.stretches):
        seconds[stretch.labels] += stretch.seconds
    labels = [*sorted({label for pair in seconds for label in pair} - {BACKGROUND}), BACKGROUND]
    return {true: {found: round(seconds[true, found], 3) for found in labels} for true in labels}


def measure_frames(confusion: Confusion) -> dict[str, Any]:
    """Accuracy, Cohen's kappa and each action's F1, as over frames of no length.

    Kappa is None where chance alone would agree throughout, and both are where no time is coded.
    """
    matrix = np.array([list(row.values()) for row in confusion.values()])
    true, found, total = matrix.sum(axis=1), matrix.sum(axis=0), matrix.sum()
    observed = float(matrix.trace() / total) if total else None
    chance = float(true @ found / total**2) if total else 1.0
    f1 = 2 * matrix.diagonal() / np.maximum(true + found, 1e-9)
    return {
        "frame_accuracy": observed,
        "kappa": ((observed or 0) - chance) / (1 - chance) if chance < 1 - 1e-12 else None,
        "class_f1": dict(zip(list(confusion)[:-1], f1.tolist(), strict=False)),
    }


def _judged(recordings: Sequence[Compared]) -> tuple[list[Timeline], list[Timeline]]:
    return [one.judged[0] for one in recordings], [one.judged[1] for one in recordings]


def _brief(recordings: Sequence[Compared]) -> dict[str, float | None]:
    """Measures of spans are None where they would divide by nothing."""
    truths, found = _judged(recordings)
    measures = measure_segments(truths, found) | measure_frames(confusion_seconds(recordings))
    measures["f1_50"] = measures["f1"]["50"]
    if not any(one.spans for one in truths):
        measures["time_right"] = None
    if not any(one.spans for one in (*truths, *found)):
        measures["edit"] = measures["f1_50"] = None
    return {name: measures[name] for name in SPREAD_MEASURES}


def _spread(rows: Sequence[Mapping[str, Any]]) -> dict[str, dict[str, float | None]]:
    columns = {
        name: [row[name] for row in rows if row[name] is not None] for name in SPREAD_MEASURES
    }
    return {
        name: {
            "mean": statistics.fmean(values),
            "sd": statistics.stdev(values) if len(values) > 1 else None,
            "min": min(values),
            "max": max(values),
        }
        for name, values in columns.items()
        if values
    }


def _transitions(recordings: Sequence[Compared]) -> list[dict[str, Any]]:
    true: Counter[tuple[str, str]] = Counter()
    found: Counter[tuple[str, str]] = Counter()
    for one in recordings:
        true.update(transitions(one.truth.spans, one.uncoded))
        found.update(transitions(one.found.spans, one.uncoded))
    return [
        {"from": pair[0], "to": pair[1], "true": true[pair], "found": found[pair]}
        for pair in sorted(true | found)
    ]
