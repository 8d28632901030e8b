"""Measures of timelines against the truth. A span matches one of its own label and actor."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from motionwords.labels.intervals import union, within
from motionwords.records import Interval, Span, Timeline, merge_spans

OVERLAPS = (10, 25, 50)  # per cent: the intersection of two spans over their union
CLASS_OVERLAP = 25
THUMOS, ACTIVITYNET = range(30, 71, 10), range(50, 96, 5)  # the overlaps of those benchmarks

_ROUNDING = 1e-9
_SLIVER = 0.5  # seconds; what ignoring leaves of a span found, if less than this, is not judged

_Pairs = Sequence[tuple[Sequence[Span], Sequence[Span]]]


class Match(NamedTuple):
    """A span that was found, and whether it is the one that stands for a true span."""

    span: Span
    is_right: bool


class _Rivals(NamedTuple):
    """A span that was found, and its overlap with each true one that it meets, the most first."""

    span: Span
    overlaps: list[tuple[float, object]]


def measure_segments(truths: Sequence[Timeline], found: Sequence[Timeline]) -> dict[str, Any]:
    """The measures that rank no spans, from a true and a found timeline of each recording."""
    return _unranked(*_side_by_side(truths, found))


def measure_spans(truths: Sequence[Timeline], found: Sequence[Timeline]) -> dict[str, Any]:
    """Those and all the other measures. Rates are 0 to 1."""
    pairs, true, rivals = _side_by_side(truths, found)
    matches = {
        overlap: _match(rivals, overlap / 100) for overlap in {*OVERLAPS, *THUMOS, *ACTIVITYNET}
    }
    labels = sorted({span.label for pair in pairs for spans in pair for span in spans})
    precisions = {overlap: _mean_precision(true, each) for overlap, each in matches.items()}
    hours = sum(truth.seconds for truth in truths) / 3600
    return _unranked(pairs, true, rivals) | {
        "map": fmean(precisions[overlap] for overlap in OVERLAPS),
        "map_by_overlap": {str(overlap): precisions[overlap] for overlap in OVERLAPS},
        "map_at": {str(each): precisions[each] for each in sorted({*THUMOS, *ACTIVITYNET})},
        "map_thumos": fmean(precisions[overlap] for overlap in THUMOS),
        "map_activitynet": fmean(precisions[overlap] for overlap in ACTIVITYNET),
        "false_events_per_hour": _share(sum(not match.is_right for match in matches[10]), hours),
        "classes": {label: _of_class(label, pairs, matches[CLASS_OVERLAP]) for label in labels},
    }


def _side_by_side(
    truths: Sequence[Timeline], found: Sequence[Timeline]
) -> tuple[_Pairs, list[Span], list[_Rivals]]:
    """Each recording's true and found spans, all the true ones, and all the found ones."""
    pairs = [(truth.spans, one.spans) for truth, one in zip(truths, found, strict=True)]
    true = [span for spans, _ in pairs for span in spans]
    return pairs, true, [rival for pair in pairs for rival in _rivals(*pair)]


def _unranked(pairs: _Pairs, true: Sequence[Span], rivals: Sequence[_Rivals]) -> dict[str, Any]:
    return {
        "time_right": _share(sum(_seconds_right(*pair) for pair in pairs), _seconds(true)),
        "f1": {str(overlap): _f1(len(true), rivals, overlap / 100) for overlap in OVERLAPS},
        "edit": fmean([score for pair in pairs for score in _edit_scores(*pair)] or [1]),
    }


def _rivals(true: Sequence[Span], found: Sequence[Span]) -> list[_Rivals]:
    """The found spans, the surest first. True spans of one label and actor do not overlap."""
    alike = defaultdict(list)
    for span in sorted(true, key=lambda span: span.start):
        alike[span.label, span.actor].append((span, object()))
    rivals = []
    for span in sorted(found, key=lambda span: -(span.confidence or 0)):
        spans = alike[span.label, span.actor]
        first = bisect_right(spans, span.start, key=lambda one: one[0].end)
        end = bisect_left(spans, span.end, key=lambda one: one[0].start)
        overlaps = [(_overlap(span, other), key) for other, key in spans[first:end]]
        rivals.append(_Rivals(span, sorted(overlaps, key=lambda pair: -pair[0])))
    return rivals


def _match(rivals: Iterable[_Rivals], least_overlap: float) -> list[Match]:
    """One to one: the surest first, each takes the free true span that it overlaps most."""
    taken: set[object] = {None}
    matches = []
    for span, overlaps in rivals:
        enough = (key for overlap, key in overlaps if overlap >= least_overlap - _ROUNDING)
        key = next((key for key in enough if key not in taken), None)
        taken.add(key)
        matches.append(Match(span, key is not None))
    return matches


def without(ignored: Iterable[Interval], timeline: Timeline) -> Timeline:
    """The timeline on a clock that stands still during the ignored stretches."""
    if not (stretches := union(ignored)):
        return timeline
    edges = np.ravel(stretches)
    stood = np.r_[0, np.diff(stretches).cumsum()].repeat(2)[1:-1]

    def clock(time: float) -> float:
        return round(time - float(np.interp(time, edges, stood)), 9)

    kept = []
    for span in timeline.spans:
        start, end = clock(span.start), clock(span.end)
        if end - start >= min(_SLIVER, (span.end - span.start) / 2):
            kept.append(replace(span, start=start, end=end))
    return replace(timeline, seconds=clock(timeline.seconds), spans=tuple(kept))


def transitions(spans: Iterable[Span], uncoded: Iterable[Interval]) -> Iterator[tuple[str, str]]:
    """The labels of each two spans of one actor that start in turn, with no uncoded time between.

    Background between them does not count, so a label may follow itself.
    """
    gaps = union(uncoded)
    latest: dict[str | None, Span] = {}
    for span in sorted(spans, key=lambda span: (span.start, span.end, span.label)):
        if span.start < span.end and within((span.start, span.end), gaps) == [
            (span.start, span.end)
        ]:
            continue
        before, latest[span.actor] = latest.get(span.actor), span
        if before and not (before.end < span.start and within((before.end, span.start), gaps)):
            yield before.label, span.label


def edit_distance(one: Sequence[str], other: Sequence[str]) -> int:
    """Levenshtein's: the fewest insertions, deletions and replacements between two sequences."""
    labels, steps = np.array(other, dtype=object), np.arange(len(other) + 1)
    row = steps
    for number, label in enumerate(one, 1):
        row = np.append(number, np.minimum(row[:-1] + (labels != label), row[1:] + 1))
        row = np.minimum.accumulate(row - steps) + steps
    return int(row[-1])


def _edit_scores(true: Sequence[Span], found: Sequence[Span]) -> Iterable[float]:
    for actor in {span.actor for span in (*true, *found)}:
        one, other = ([s.label for s in spans if s.actor == actor] for spans in (true, found))
        yield 1 - edit_distance(one, other) / max(len(one), len(other))


def _of_class(label: str, pairs: _Pairs, matches: Sequence[Match]) -> dict[str, float | None]:
    alike = [[[span for span in spans if span.label == label] for spans in pair] for pair in pairs]
    true = [span for spans, _ in alike for span in spans]
    rights = [match.is_right for match in matches if match.span.label == label]
    found_seconds = _seconds(span for _, spans in alike for span in spans)
    return {
        "spans": len(true),
        "found": len(rights),
        "seconds": round(_seconds(true), 3),
        "found_seconds": round(found_seconds, 3),
        "time_bias": found_seconds / _seconds(true) - 1 if true else None,
        "count_bias": len(rights) / len(true) - 1 if true else None,
        "time_right": _share(sum(_seconds_right(*pair) for pair in alike), _seconds(true)),
        "recall": _share(sum(rights), len(true)),
        "precision": _share(sum(rights), len(rights)),
    }


def _f1(n_true: int, rivals: Sequence[_Rivals], least_overlap: float) -> float:
    """As by Lea and others (2017): a span can hit only the true one that it overlaps most."""
    best = (overlaps[0] for _, overlaps in rivals if overlaps)
    hit = {key for overlap, key in best if overlap >= least_overlap - _ROUNDING}
    return _share(2 * len(hit), n_true + len(rivals))


def _mean_precision(true: Sequence[Span], matches: Sequence[Match]) -> float:
    """The mean over the true classes of the area under the interpolated precision-recall curve."""
    ranked = defaultdict(list)
    for match in sorted(matches, key=lambda match: -(match.span.confidence or 0)):
        ranked[match.span.label].append((-(match.span.confidence or 0), match.is_right))
    areas = []
    for label, count in Counter(span.label for span in true).items():
        doubts, rights = np.reshape(ranked[label], (-1, 2)).T
        passed = doubts.searchsorted(doubts, "right")  # no threshold parts spans that tie
        best_from_here = np.maximum.accumulate((rights.cumsum()[passed - 1] / passed)[::-1])[::-1]
        areas.append(best_from_here @ rights / count)
    return _share(sum(areas), len(areas))


def _seconds_right(true: Sequence[Span], found: Sequence[Span]) -> float:
    """What both cover is what each covers, less what they cover together."""
    return (
        _seconds(merge_spans(true))
        + _seconds(merge_spans(found))
        - _seconds(merge_spans([*true, *found]))
    )


def _seconds(spans: Iterable[Span]) -> float:
    return sum(span.end - span.start for span in spans)


def _overlap(one: Span, other: Span) -> float:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return _share(max(shared, 0), max(one.end, other.end) - min(one.start, other.start))


def _share(part: float, whole: float) -> float:
    return float(max(part, 0) / whole) if whole > 0 else 0.0
