"""How good the model is so far: cross-validation, scored on the moments that nobody chose."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from motionwords.api.labelling.describing import Descriptions
from motionwords.api.labelling.document import Document, Stretch
from motionwords.api.labelling.learning import Guesser
from motionwords.api.labelling.pool import MomentPool
from motionwords.evaluation.measures import accuracy_interval
from motionwords.labels import intervals
from motionwords.labels.coded import Row
from motionwords.labels.relabelling import UNCODED
from motionwords.models.splits import link
from motionwords.models.step_training import StepModels
from motionwords.records import STEP, Interval, Span
from motionwords.words.arrays import Flags

Fit = Callable[[Descriptions, Document, StepModels | None], StepModels | None]
"""As `Learner.fit`."""

LEAST_CHECKS = 15
LEAST_CHECKS_OF_A_LABEL = 5

_MOST_CHECKS = 300
_N_FOLDS = 4
_SHARES = (1, 1 / 2, 1 / 4, 1 / 8)  # of the labels, for the learning curve
_THINNING_SECONDS = 6.0
_BLOCK_SECONDS, _GAP_SECONDS = 20.0, 4.0  # for holding out parts of a single recording


class Score(NamedTuple):
    """With so many `seconds` coded: the share of the checks' time that is right, and each label's
    F1 over that time. Labels that too few checks show have none.
    """

    seconds: float
    accuracy: float
    f1: dict[str, float]


class Assessment(NamedTuple):
    """The `curve` ends with all the labels, and is empty if the checks are too few.

    `interval` is the last accuracy's, at 95%. `held_out` says what the model had not seen:
    "groups", "recordings" or "stretches".
    """

    checks: int
    checks_by_label: dict[str, int]
    curve: Sequence[Score] = ()
    interval: tuple[float, float] | None = None
    held_out: str | None = None


class _Check(NamedTuple):
    """A moment's coded `times`, and which labels are true at each."""

    stretch: Stretch
    times: NDArray[np.float64]
    truth: Flags


class _Fold(NamedTuple):
    hidden: list[Stretch]
    checks: list[_Check]


def assess(fit: Fit, pool: MomentPool, document: Document) -> Assessment:
    """Answer each spot check with models that were fitted and tuned without its fold."""
    checks = [_check(document, stretch) for stretch in pool.spot_checks(document)[:_MOST_CHECKS]]
    counts = {
        label: sum(bool(check.truth[:, column].any()) for check in checks)
        for column, label in enumerate(document.labels)
    }
    if len(checks) < LEAST_CHECKS:
        return Assessment(len(checks), counts)
    held_out, folds = _folds(pool, document, checks)
    thinned = [_without(document, _thinning(pool, share)) for share in _SHARES]
    guesses: list[list[Flags]] = [[] for _ in _SHARES]
    for hidden, tested in folds:
        tuned = None  # fewer labels keep what all of the fold's labels chose
        for some, found in zip(thinned, guesses, strict=True):
            fitted = fit(pool.descriptions, _without(some, hidden), tuned)
            found += _answer(fitted, pool, tested, document.labels)
            tuned = tuned or fitted
    truths = [check.truth for fold in folds for check in fold.checks]
    curve = [
        Score(
            _coded_seconds(pool, some),
            float(np.mean(_rights(truths, found))),
            _f1(truths, found, counts),
        )
        for some, found in zip(thinned, guesses, strict=True)
    ]
    interval = accuracy_interval(_rights(truths, guesses[0]), [None] * len(checks))
    return Assessment(len(checks), counts, curve[::-1], interval, held_out)


def _check(document: Document, stretch: Stretch) -> _Check:
    video = document.videos[stretch.video]
    uncoded = video.uncoded(stretch.track)
    middles = np.arange(stretch.start + STEP / 2, stretch.end, STEP).tolist()
    times = np.array([time for time in middles if not intervals.within((time, time), uncoded)])
    return _Check(stretch, times, _presence(video.spans(stretch.track), document.labels, times))


def _folds(
    pool: MomentPool, document: Document, checks: Sequence[_Check]
) -> tuple[str, list[_Fold]]:
    """Keep groups or recordings apart or, if the checks lie in only one, blocks of time."""
    paths = [path for path in pool.descriptions if path in document.videos]
    groups = [document.videos[path].group for path in paths]
    digests = [pool.descriptions[path].digest for path in paths]
    unit_of = dict(zip(paths, link(groups, digests).tolist(), strict=True))
    units = list(dict.fromkeys(unit_of[check.stretch.video] for check in checks))
    folds: dict[int, _Fold] = defaultdict(lambda: _Fold([], []))
    if len(units) > 1:
        for number, unit in enumerate(units):
            videos = [path for path in paths if unit_of[path] == unit]
            hidden, tested = folds[number % _N_FOLDS]
            hidden += (Stretch(path, None, 0.0, math.inf) for path in videos)
            tested += (check for check in checks if check.stretch.video in videos)
        return "groups" if any(groups) else "recordings", list(folds.values())
    for check in checks:
        block = int(check.stretch.start // _BLOCK_SECONDS)
        start, end = (
            block * _BLOCK_SECONDS - _GAP_SECONDS,
            (block + 1) * _BLOCK_SECONDS + _GAP_SECONDS,
        )
        hidden, tested = folds[block % _N_FOLDS]
        hidden += (
            Stretch(path, None, max(start, 0), end) for path in paths if unit_of[path] in units
        )
        tested.append(check)
    return "stretches", list(folds.values())


def _thinning(pool: MomentPool, share: float) -> Iterator[Stretch]:
    """Blocks of time at random, which leave about a `share`. A smaller one leaves a part of it."""
    random = np.random.default_rng(0)
    for path, description in pool.descriptions.items():
        starts = np.arange(0, description.seconds, _THINNING_SECONDS)
        for start in starts[random.random(len(starts)) >= share].tolist():
            yield Stretch(path, None, start, start + _THINNING_SECONDS)


def _without(document: Document, hidden: Iterable[Stretch]) -> Document:
    """The document in which some time is uncoded, on every track."""
    times: dict[Path, list[Interval]] = defaultdict(list)
    for stretch in hidden:
        times[stretch.video].append(stretch.times)
    videos, unseen = dict(document.videos), [Row(0.0, math.inf, UNCODED)]
    for path in times.keys() & videos.keys():
        videos[path] = videos[path].overwritten(None, intervals.union(times[path]), unseen)
    return replace(document, videos=videos)


def _answer(
    fitted: StepModels | None, pool: MomentPool, checks: Iterable[_Check], labels: Sequence[str]
) -> Iterator[Flags]:
    guesser = fitted and Guesser(fitted.timeline.segmenter, pool.descriptions, pool.tracks)
    for stretch, times, _ in checks:
        yield _presence(guesser.spans_around(stretch) if guesser else [], labels, times)


def _presence(
    spans: Iterable[Span | Row], labels: Sequence[str], times: NDArray[np.float64]
) -> Flags:
    """A row a time and a column a label."""
    present = np.zeros((len(times), len(labels)), np.bool_)
    first, last = float(times[0]), float(times[-1])
    for span in spans:
        if span.start <= last and first < span.end:
            present[(span.start <= times) & (times < span.end), labels.index(span.label)] = True
    return present


def _rights(truths: Sequence[Flags], guesses: Sequence[Flags]) -> list[float]:
    """The share of each check in which every label is right."""
    pairs = zip(truths, guesses, strict=True)
    return [float((truth == guess).all(axis=1).mean()) for truth, guess in pairs]


def _f1(
    truths: Sequence[Flags], guesses: Sequence[Flags], counts: dict[str, int]
) -> dict[str, float]:
    true, found = np.concatenate(truths), np.concatenate(guesses)
    scores = 2 * (true & found).sum(axis=0) / np.maximum(true.sum(axis=0) + found.sum(axis=0), 1)
    return {
        label: score
        for (label, count), score in zip(counts.items(), scores.tolist(), strict=True)
        if count >= LEAST_CHECKS_OF_A_LABEL
    }


def _coded_seconds(pool: MomentPool, document: Document) -> float:
    return sum(document.coded_seconds(path, one.seconds) for path, one in pool.descriptions.items())
