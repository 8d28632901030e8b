"""Learning from spans: a model of the spans as clips first, then one of every tick."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from motionwords.errors import LabelError, VideoError
from motionwords.extraction import Extraction
from motionwords.features.glimpses import WithGlimpses
from motionwords.model.examples import warn
from motionwords.model.fitting import every
from motionwords.model.method import Method
from motionwords.model.spans import SpanModel, Tier
from motionwords.model.trained import Model
from motionwords.records import Clip
from motionwords.timeline.actors.recordings import Boxes, Reading
from motionwords.timeline.contexts import REACH, Context, Contexts
from motionwords.timeline.following import follow
from motionwords.timeline.recordings import summarise_pieces
from motionwords.timeline.ridge import fit_ridge
from motionwords.timeline.summaries import Lens, Summary, span_lens
from motionwords.timeline.thinning import Thinned
from motionwords.timeline.truth import IGNORED, Recording, learn_tiers
from motionwords.timeline.windows import MARGIN
from motionwords.words.arrays import Floats
from motionwords.words.normalisation import unit_length

MOST_TICKS = 4000  # to learn from; fitting takes their number cubed

_N_WORDS, _BASIS_WINDOWS, _BASIS_STRIDE = 128, 1000, 3
_BALANCE = 0.75  # 1 would make every class weigh the same in all, and 0 every tick

# For partial labels: the weight of doubtful background, the cosine between words at which motion
# is like an action's, and the share of still labelled time at which stillness is doubtful.
_DOUBTED, _LIKE_AN_ACTION, _STILL_SHARE = 0.05, 0.25, 0.1


class _Take(NamedTuple):
    """One unbroken run of an actor's summaries, and every tick's class in each tier."""

    summaries: Iterable[Summary]
    classes: NDArray[np.int16]

    def classes_at(self, tick: int) -> tuple[int, ...]:
        return tuple(self.classes[min(tick, len(self.classes) - 1)].tolist())


class _Tick(NamedTuple):
    """A tick's class in each tier, and its contexts with and without what follows."""

    classes: tuple[int, ...]
    recorded: Context
    live: Context


def survey_recordings(
    extraction: Extraction, method: Method, recordings: Sequence[Recording]
) -> list[Recording]:
    """Describe the recordings, and return those that could be read. Warns of each other."""
    sources = [Clip(recording.path) for recording in recordings]
    described = extraction.describe(
        WithGlimpses(method.extractor), sources, lambda _: None, title="Reading", margin=MARGIN
    )
    usable = []
    for recording, outcome in zip(recordings, described, strict=True):
        if isinstance(outcome, VideoError):
            warn(f"Left out {outcome}")
            continue
        for text in outcome.warnings:
            warn(f"{recording.path}: {text}")
        usable.append(replace(recording, seconds=outcome.seconds, digest=outcome.digest))
    return usable


def learn_spans(
    extraction: Extraction, model: Model, recordings: Sequence[Recording], title: str = "Learning"
) -> Model:
    """Add what these surveyed recordings teach to a `model` of their spans as clips."""
    tiers = learn_tiers(recordings)
    takes = partial(_takes, extraction, recordings, tiers, f"{title}: spans")
    with threadpool_limits(1):  # the last digit of a sum must not depend on the number of cores
        basis = _learn_basis(takes(span_lens(model, None), sample=True), recordings[0].name)
        chosen = _choose_ticks(takes(span_lens(model, basis), sample=False))
        ticks, counts = [tick for tick, _ in chosen], np.array([count for _, count in chosen])
        classes = list(np.array([tick.classes for tick in ticks]).T)
        trust = _partial_trust(ticks) if model.settings.partial else np.float32(1)
        weights = [_balance(own, counts) * trust for own in classes]
        sizes = [tier.size for tier in tiers]
        recorded = fit_ridge([tick.recorded for tick in ticks], classes, weights, sizes)
        live = fit_ridge([tick.live for tick in ticks], classes, weights, sizes)
    is_still = np.array([tick.recorded.is_still for tick in ticks])
    still_shares = np.concatenate(
        [_shares(is_still, own, counts, size) for own, size in zip(classes, sizes, strict=True)]
    )
    by_actor = any(recording.sightings for recording in recordings)
    return replace(model, spans=SpanModel(tiers, basis, recorded, live, still_shares, by_actor))


def _takes(
    extraction: Extraction,
    recordings: Sequence[Recording],
    tiers: Sequence[Tier],
    title: str,
    lens: Lens,
    *,
    sample: bool,
) -> Iterator[_Take]:
    """The takes of all recordings. Of a `sample`, only a few summaries need arrive."""

    def classes(recording: Recording, actor: str | None) -> NDArray[np.int16]:
        return np.column_stack([recording.classes(tier.labels, actor) for tier in tiers])

    whole = [recording for recording in recordings if not recording.sightings]
    sources = [Clip(recording.path) for recording in whole]
    streams = summarise_pieces(extraction, lens, sources, title, _BASIS_STRIDE if sample else 1)
    for recording, outcomes in zip(whole, streams, strict=True):
        summaries = (summary for outcome in outcomes for summary in outcome.result)
        yield _Take(summaries, classes(recording, None))

    boxed = [recording for recording in recordings if recording.sightings]
    job = partial(_actors_summaries, lens, sample, {own.path: own.sightings for own in boxed})
    by_actor = extraction.map(job, [Clip(own.path) for own in boxed], title=title)
    for recording, runs in zip(boxed, every(by_actor), strict=True):
        yield from (_Take(summaries, classes(recording, actor)) for actor, summaries in runs)


def _actors_summaries(
    lens: Lens, sample: bool, boxes: Boxes, clip: Clip
) -> list[tuple[str, list[Summary]]]:
    """The summaries of each stay of each actor."""
    followed = follow(lens, Reading(clip, boxes[clip.path]).moments(lens.extractor, None))
    if sample:
        kept: Thinned[tuple[str, list[Summary]]] = Thinned(_BASIS_WINDOWS, _BASIS_STRIDE)
        for (actor,), summary in followed:
            kept.offer(None, (actor, [summary] if summary else []))
        return [item for item, _ in kept]
    stays, going_on = [], defaultdict(list)
    for (actor,), summary in followed:
        if summary:
            going_on[actor].append(summary)
        else:
            stays.append((actor, going_on.pop(actor, [])))
    return stays


def _learn_basis(takes: Iterable[_Take], origin: str) -> Floats:
    """The main directions of the windows' vectors, from a sample in which rare classes count."""
    sample: Thinned[Floats] = Thinned(_BASIS_WINDOWS)
    for take in takes:
        for summary in take.summaries:
            if summary.values.any():
                sample.offer(take.classes_at(summary.tick), summary.values)
    vectors = np.array([vector for vector, _ in sample])
    if not len(vectors):
        raise LabelError(f"{origin}: nothing moves in the recordings. Check any boxes or region.")
    strengths, mixtures = np.linalg.eigh(vectors @ vectors.T)
    main = np.flatnonzero(strengths > 1e-5 * strengths[-1])[-_N_WORDS:]
    return (mixtures[:, main] / np.sqrt(strengths[main])).T @ vectors


def _choose_ticks(takes: Iterable[_Take]) -> list[tuple[_Tick, float]]:
    """The ticks to learn from, and how many each stands for."""
    chosen: Thinned[_Tick] = Thinned(MOST_TICKS, stride=2)
    for take in takes:
        for recorded, live in _both_contexts(take.summaries):
            classes = take.classes_at(recorded.tick)
            if set(classes) != {IGNORED}:
                # Hours of an empty room must not crowd out the background in which things move.
                chosen.offer((classes, recorded.stir > 1), _Tick(classes, recorded, live))
    return list(chosen)


def _both_contexts(summaries: Iterable[Summary]) -> Iterator[tuple[Context, Context]]:
    ahead, blind = Contexts(REACH), Contexts(0)
    waiting: dict[int, Context] = {}
    for summary in summaries:
        waiting |= {context.tick: context for context in blind.push(summary)}
        yield from ((context, waiting.pop(context.tick)) for context in ahead.push(summary))
    yield from ((context, waiting.pop(context.tick)) for context in ahead.finish())


def _partial_trust(ticks: Sequence[_Tick]) -> Floats:
    """Unlabelled time is background only as far as it is unlike what is labelled."""
    is_labelled = np.array([max(tick.classes) > 0 for tick in ticks])
    is_still = np.array([tick.recorded.is_still for tick in ticks])
    words = unit_length(np.array([tick.live.words for tick in ticks]))
    likeness = (words @ words[is_labelled].T).max(axis=1, initial=0)
    has_still_actions = (is_still & is_labelled).sum() > _STILL_SHARE * is_labelled.sum()
    return np.select(
        [is_labelled, is_still, likeness > _LIKE_AN_ACTION],
        [1, _DOUBTED if has_still_actions else 1, 1e-6],
        _DOUBTED,
    ).astype(np.float32)


def _shares(
    holds: NDArray[np.bool_], classes: NDArray[np.intp], counts: NDArray[np.float64], size: int
) -> Floats:
    """The share of each class's ticks in which something holds; never quite none or all."""
    part, whole = (
        np.bincount(classes - IGNORED, own, size + 1)[1:] for own in (counts * holds, counts)
    )
    return ((part + 1) / (whole + 2)).astype(np.float32)


def _balance(classes: NDArray[np.intp], counts: NDArray[np.float64]) -> Floats:
    """Weights that average 1, and make up for most of the difference in the classes' time."""
    kinds = classes - IGNORED
    weights = counts * np.bincount(kinds, counts)[kinds] ** -_BALANCE
    return (weights / weights.mean()).astype(np.float32)
