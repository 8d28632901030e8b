"""Tidy tables of what happened: a row an observation, and uncoded time left out."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from motionwords.evaluation.span_measures import transitions
from motionwords.labels import intervals
from motionwords.records import Interval, Span
from motionwords.video.finding import natural_key

Row = dict[str, Any]

_OF_TRACK = ("actor", "group")
COLUMNS = {
    "totals": (
        *("path", "label", "count", "seconds", "mean_seconds", "latency"),
        *(*_OF_TRACK, "coded_seconds", "share", "coded_latency"),
    ),
    "bins": (
        *("path", "label", "start", "end", "count", "seconds"),
        *(*_OF_TRACK, "coded_seconds", "clock"),
    ),
    "transitions": ("path", "from", "to", "count", *_OF_TRACK),
    "events": ("path", "label", "start", "end", "seconds", *_OF_TRACK, "clock"),
    "groups": (
        *("group", "label", "tracks", "count", "seconds", "mean_seconds", "coded_seconds"),
        *("share_mean", "share_sd"),
    ),
}


@dataclass(frozen=True)
class Observation:
    """One track of a recording: all of it, or one `actor` or region. `began` is its clock time.

    `spans` are in order, and those of one label do not overlap. An instant has no length.
    """

    video: Path
    name: str
    actor: str | None
    group: str | None
    seconds: float
    spans: tuple[Span, ...]
    uncoded: tuple[Interval, ...]
    began: datetime | None = None

    @cached_property
    def coded(self) -> list[Interval]:
        """Time with a span is coded, whatever else is said of it."""
        rest = intervals.difference([(0.0, self.seconds)], intervals.union(self.uncoded))
        return intervals.union([*rest, *((span.start, span.end) for span in self.spans)])

    @property
    def gaps(self) -> list[Interval]:
        """The time that is not coded."""
        return intervals.difference([(0.0, self.seconds)], self.coded)

    def coded_seconds(self, start: float, end: float) -> float:
        return sum(high - low for low, high in intervals.within((start, end), self.coded))

    def clock(self, time: float) -> str | None:
        moment = self.began and self.began + timedelta(seconds=time)
        return moment.isoformat(timespec="milliseconds") if moment else None

    def row(self, **values: Any) -> Row:
        return {"path": self.name, "actor": self.actor, "group": self.group, **values}


def tabulate(observations: Sequence[Observation], bin_seconds: float) -> dict[str, list[Row]]:
    """The tables of `COLUMNS`. A track in which a label never occurs has zeros for it."""
    labels = labels_of(observations)
    totals = [row for one in observations for row in _totals(one, labels)]
    tables = {
        "totals": totals,
        "bins": [row for one in observations for row in _bins(one, labels, bin_seconds)],
        "transitions": [row for one in observations for row in _transitions(one)],
        "events": [_event(one, span) for one in observations for span in one.spans],
        "groups": list(_groups(totals)),
    }
    return {
        name: [{column: _rounded(row[column]) for column in COLUMNS[name]} for row in rows]
        for name, rows in tables.items()
    }


def labels_of(observations: Sequence[Observation]) -> list[str]:
    """Every label that occurs, sorted so that G2 comes before G10."""
    return sorted({span.label for one in observations for span in one.spans}, key=natural_key)


def count_bins(seconds: float, bin_seconds: float) -> int:
    """The last bin may be short, but is no sliver of rounding."""
    return max(math.ceil((seconds - 1e-3) / bin_seconds), 1)


def _totals(track: Observation, labels: Sequence[str]) -> Iterator[Row]:
    by_label, coded = defaultdict(list), track.coded_seconds(0, math.inf)
    for span in track.spans:
        by_label[span.label].append(span)
    for label in labels:
        spans = by_label[label]
        seconds = math.fsum(span.end - span.start for span in spans)
        yield track.row(
            label=label,
            count=len(spans),
            seconds=seconds,
            mean_seconds=seconds / len(spans) if spans else None,
            latency=spans[0].start if spans else None,
            coded_seconds=coded,
            share=seconds / coded if coded else None,
            coded_latency=track.coded_seconds(0, spans[0].start) if spans else None,
        )


def _bins(track: Observation, labels: Sequence[str], width: float) -> Iterator[Row]:
    """A span counts in the bin where it starts, and its seconds in each that it lies in."""
    last = count_bins(track.seconds, width) - 1
    counts: Counter[tuple[str, int]] = Counter()
    seconds: dict[tuple[str, int], float] = defaultdict(float)
    for span in track.spans:
        first, final = (min(int(time / width + 1e-9), last) for time in (span.start, span.end))
        counts[span.label, first] += 1
        for number in range(first, final + 1):
            end = span.end if number == final else (number + 1) * width
            seconds[span.label, number] += max(end - max(span.start, number * width), 0)
    for number in range(last + 1):
        start, end = number * width, track.seconds if number == last else (number + 1) * width
        coded, clock = track.coded_seconds(start, end), track.clock(start)
        if not (coded or any(counts[label, number] for label in labels)):
            continue  # zeros would say that nothing happened
        for label in labels:
            amounts = {"count": counts[label, number], "seconds": seconds[label, number]}
            yield track.row(
                label=label, start=start, end=end, coded_seconds=coded, clock=clock, **amounts
            )


def _transitions(track: Observation) -> Iterator[Row]:
    for (before, after), count in sorted(Counter(transitions(track.spans, track.gaps)).items()):
        yield track.row(**{"from": before, "to": after}, count=count)


def _event(track: Observation, span: Span) -> Row:
    times = {"start": span.start, "end": span.end, "seconds": span.end - span.start}
    return track.row(label=span.label, clock=track.clock(span.start), **times)


def _groups(totals: Sequence[Row]) -> Iterator[Row]:
    """Tracks without a group make one of their own."""
    members = defaultdict(list)
    for row in totals:
        if row["coded_seconds"]:
            members[row["group"], row["label"]].append(row)
    for (group, label), rows in members.items():
        sums = {key: sum(row[key] for row in rows) for key in ("count", "seconds", "coded_seconds")}
        shares = [row["share"] for row in rows]
        yield sums | {
            "group": group,
            "label": label,
            "tracks": len(rows),
            "mean_seconds": sums["seconds"] / sums["count"] if sums["count"] else None,
            "share_mean": statistics.fmean(shares),
            "share_sd": statistics.stdev(shares) if len(shares) > 1 else None,
        }


def _rounded(value: Any) -> Any:
    return round(value, 6) if isinstance(value, float) else value
