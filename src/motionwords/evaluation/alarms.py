"""What each threshold would have made of live video: events found, false alarms and delays."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from motionwords.evaluation.agreement import Compared
from motionwords.labels import intervals
from motionwords.records import Span

THRESHOLDS = tuple(twentieths / 20 for twentieths in range(20))

_SLACK = 1.0  # seconds by which a labeller may be early or late
_LEAST_HOURS = 3.0  # with no false alarm in so long, the rate is under one an hour


class Candidate(NamedTuple):
    """An action as far as it was known at some `time`. It is an alarm if it is sure enough."""

    span: Span
    time: float


class _Action(NamedTuple):
    """One action that was found: its candidates in turn, each with the true event that it meets."""

    label: str
    candidates: list[tuple[Candidate, tuple[int, Span] | None]]


def measure_alarms(recordings: Sequence[tuple[Compared, Sequence[Candidate]]]) -> dict[str, Any]:
    """For each label, a point for each of the `THRESHOLDS`."""
    truths = [one.judged[0] for one, _ in recordings]
    hours = max(sum(truth.seconds for truth in truths) / 3600, 1e-9)
    actions = [action for n, pair in enumerate(recordings) for action in _actions(n, *pair)]
    labels = [span.label for truth in truths for span in truth.spans]
    points = {}
    for label in sorted({*labels, *(action.label for action in actions)}):
        its, count = [action for action in actions if action.label == label], labels.count(label)
        points[label] = [_point(its, count, hours, threshold) for threshold in THRESHOLDS]
    caveat = (
        f"{60 * hours:.0f} minutes are too short to support a rate of false alarms: even with "
        f"none, it could be {_most_per_hour(0, hours):.1f} an hour. Add hours of ordinary footage."
    )
    return {"hours": hours, "caveat": caveat if hours < _LEAST_HOURS else None, "labels": points}


def turning_points(points: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Those of a label's points at which the events found or the false alarms change."""
    return [next(alike) for _, alike in groupby(points, itemgetter("found", "false_alarms"))]


def _actions(
    number: int, recording: Compared, candidates: Sequence[Candidate]
) -> Iterator[_Action]:
    """An action that meets no true event, and starts in uncoded time, is not judged."""
    by_action, true = defaultdict(list), defaultdict(list)
    for candidate in candidates:
        span = candidate.span
        by_action[span.label, span.actor, span.start].append(candidate)
    for span in recording.truth.spans:
        true[span.label, span.actor].append(span)
    uncoded = intervals.union(recording.uncoded)
    for (label, actor, start), each in by_action.items():
        event = next((one for one in true[label, actor] if one.end + _SLACK > start), None)
        judged = [
            (one, (number, event) if event and event.start - _SLACK < one.span.end else None)
            for one in each
        ]
        if judged[0][1] or not intervals.within((start, start), uncoded):
            yield _Action(label, judged)


def _point(
    actions: Sequence[_Action], n_events: int, hours: float, threshold: float
) -> dict[str, Any]:
    """A second alarm for one event is neither right nor false, but a repeat."""
    delays: dict[tuple[int, Span], float] = {}
    false = repeats = 0
    for action in actions:
        for candidate, event in action.candidates:
            if (candidate.span.confidence or 0) >= threshold:
                false += event is None
                repeats += event in delays
                if event:
                    delays.setdefault(event, candidate.time - event[1].start)
                break
    return {
        "threshold": threshold,
        "events": n_events,
        "found": len(delays),
        "recall": len(delays) / n_events if n_events else None,
        "repeats": repeats,
        "false_alarms": false,
        "false_per_hour": false / hours,
        "false_per_hour_at_most": _most_per_hour(false, hours),
        "delay": round(statistics.median(delays.values()), 2) if delays else None,
        "longest_delay": round(max(delays.values()), 2) if delays else None,
    }


def _most_per_hour(count: int, hours: float) -> float:
    """The one-sided 95% bound on a Poisson rate."""
    from scipy.special import gammaincinv

    return float(gammaincinv(count + 1, 0.95)) / hours
