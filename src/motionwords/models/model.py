"""A trained model: everything that its file holds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from motionwords.features.streams import FeatureSequence, PooledWords, Stream, fold_sides
from motionwords.models.calibration import softmax
from motionwords.models.context import Inputs
from motionwords.models.head import Head
from motionwords.models.method import DIRECTION, POOLED
from motionwords.models.provenance import Provenance
from motionwords.models.segmenter import Segmenter
from motionwords.models.settings import Settings
from motionwords.models.shots import MOTION, read_shots
from motionwords.records import Prediction
from motionwords.tracking import Actors
from motionwords.words.arrays import Floats

STEP_SCORES = "step scores"
MOTIONLESS = "shows no motion."

Statistics = Mapping[str, NDArray[Any]]
"""The sum of each pooled stream over a clip, by the stream's name."""


@dataclass(frozen=True)
class Choice:
    """A number that training chose on its inner folds, or that the user set."""

    name: str
    value: float


@dataclass(frozen=True)
class Model:
    """`live` decides sooner than `timeline`. `labels` are the `clip_head`'s classes.

    That head takes the vectors of the `pooled` streams. Without any, as for a model of spans, it
    only picks the actions out of the timeline head's mean scores.

    `settings` are what the user asked for, and of them only the regions affect an answer.
    `numeric_labels` says that Python gave the labels as numbers, which they spell. A model of
    format 1 has no `provenance`.
    """

    settings: Settings
    labels: tuple[str, ...]
    timeline: Segmenter
    live: Segmenter
    pooled: tuple[PooledWords, ...]
    clip_head: Head
    actors: Actors
    choices: tuple[Choice, ...] = ()
    numeric_labels: bool = False
    provenance: Provenance | None = None

    @property
    def clip_streams(self) -> Sequence[Stream]:
        """The streams that naming a clip takes."""
        return self.pooled or self.timeline.streams

    def predict(self, features: Iterable[FeatureSequence], name: str) -> Prediction:
        """Name a clip from all its features of the `clip_streams`, in order."""
        if self.pooled:
            names = [term.tap.source for term in self.clip_head.terms]
            inputs = clip_vectors(self.pooled, [add_pooled(self.pooled, features)], names)
        else:
            inputs = _mean_of_steps(self.timeline, features)
        (prediction,) = predict_clips(self.clip_head, self.labels, inputs, [name])
        is_still = bool(self.pooled) and not inputs[MOTION].any()
        return replace(prediction, warnings=(MOTIONLESS,)) if is_still else prediction


def predict_clips(
    head: Head, labels: Sequence[str], inputs: Inputs, names: Sequence[str]
) -> list[Prediction]:
    """A prediction for each row of a clip head's inputs."""
    assert head.novelty
    rows = np.arange(len(names))
    probabilities = softmax(head.scores(inputs), head.temperature)
    unfamiliar = head.similarity(inputs, rows) <= head.novelty.threshold
    return [
        Prediction(
            path=name,
            label=labels[shares.argmax()],
            confidence=float(shares.max()),
            scores=dict(zip(labels, shares.tolist(), strict=True)),
            unfamiliar=bool(is_new),
        )
        for name, shares, is_new in zip(names, probabilities, unfamiliar, strict=True)
    ]


def add_pooled(streams: Sequence[PooledWords], features: Iterable[FeatureSequence]) -> Statistics:
    """The statistics of a clip, from those of its chunks."""
    totals: dict[str, NDArray[Any]] = {}
    for part in features:
        for name in (stream.name for stream in streams):
            row = part.values[name][0]
            totals[name] = np.add(totals[name], row, dtype=np.float32) if name in totals else row
    return totals


def clip_vectors(
    streams: Iterable[PooledWords], clips: Sequence[Statistics], names: Iterable[str]
) -> dict[str, Floats]:
    """The vectors with these `names`, a row a clip. Direction is taken from the motion's words."""
    by_name = {stream.name.removeprefix(POOLED): stream for stream in streams}
    vectors = {}
    for name in names:
        stream = by_name[MOTION if name == DIRECTION else name]
        vectors[name] = np.empty((len(clips), sum(stream.encoder.widths)), np.float32)
        for first in range(0, len(clips), 16):  # a few at a time stay in the processor's cache
            counted = pooled_statistics(stream, clips[first : first + 16], name == DIRECTION)
            vectors[name][first : first + 16] = stream.encoder.vectors(counted)
    return vectors


def pooled_statistics(
    stream: PooledWords, clips: Sequence[Statistics], directed: bool = False
) -> list[Floats]:
    """Each channel's statistics, with a row a clip."""
    stacked = np.stack([clip[stream.name] for clip in clips], dtype=np.float32)
    return stream.encoder.unflatten(fold_sides(stacked, directed))


def _mean_of_steps(segmenter: Segmenter, features: Iterable[FeatureSequence]) -> dict[str, Floats]:
    shots = read_shots(segmenter.streams, segmenter.scene, features)
    scores = np.concatenate([segmenter.head.scores(shot.values) for shot in shots])
    words = np.concatenate([shot.values[MOTION] for shot in shots])
    return {STEP_SCORES: scores.mean(axis=0)[None], MOTION: words.mean(0, np.float32)[None]}
