"""Fitting: from a corpus's features and labels to a model."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from motionwords.api.corpus import Corpus, Encoded
from motionwords.errors import LabelError, warn
from motionwords.features.streams import PooledWords
from motionwords.models.clip_training import MOST_AT_ONCE, fit_clip_head
from motionwords.models.decoder_presets import made_live
from motionwords.models.head import Head
from motionwords.models.method import DIRECTION, POOLED, Method
from motionwords.models.model import Choice, Model, clip_vectors, pooled_statistics
from motionwords.models.provenance import GUESSED_SECONDS
from motionwords.models.regression import SCENE
from motionwords.models.selection import PENALTY, Choices, Options
from motionwords.models.self_training import fit_with_self_training
from motionwords.models.settings import Settings
from motionwords.models.shots import MOTION
from motionwords.models.splits import link, linked_groups
from motionwords.models.step_training import StepModels, StepTrainer
from motionwords.models.targets import Annotation
from motionwords.models.training_steps import LabelledShot
from motionwords.records import Recording, Span, Track
from motionwords.tracking import Actors
from motionwords.tracking.regions import track_name
from motionwords.words.arrays import Floats, Indices

_STEP_PENALTIES = (5.0, 1.5, 15.0)
_SCENE_WEIGHTS = (3.0, 10.0, 0.0)
_APPEARANCE_WEIGHTS = (1.0, 4.0, 0.25)
_EXTRA_WEIGHTS = (0.0, 1.0, 3.0)


class ClipClassifier(NamedTuple):
    """What names clips: `labels` in the order of the head's classes."""

    labels: tuple[str, ...]
    pooled: tuple[PooledWords, ...]
    head: Head
    choices: Choices


def fit_model(corpus: Corpus, encoded: Encoded, rows: Indices) -> Model:
    """Learn everything from these rows, and from nothing else."""
    clips = None if corpus.has_spans else fit_clips(corpus, encoded, rows, corpus.method)
    steps = fit_steps(corpus, encoded, rows, step_trainer(corpus, encoded, clips))
    choices = clips.choices if clips else steps.timeline.choices
    if steps.guessed_seconds:
        choices = {**choices, GUESSED_SECONDS: round(steps.guessed_seconds)}
    if steps.unfinished_seconds:
        choices = {**choices, "uncoded seconds": round(steps.unfinished_seconds)}
    if steps.unfinished_seconds and not corpus.settings.partial:
        warn(
            f"{corpus.origin}: {steps.unfinished_seconds:.0f} s without labels look like the "
            "labelled actions, so they are not learned as background. If they are, add --complete."
        )
    return Model(
        corpus.settings,
        clips.labels if clips else steps.labels,
        steps.timeline.segmenter,
        made_live(steps.timeline.segmenter),
        clips.pooled if clips else (),
        clips.head if clips else steps.clip_head,
        # A model that learned from single actors' boxes would make nothing of a group.
        Actors(together=not any(corpus.recordings[row].detections for row in rows)),
        tuple(Choice(*pair) for pair in choices.items()),
    )


def fit_clips(corpus: Corpus, encoded: Encoded, rows: Indices, method: Method) -> ClipClassifier:
    """Fit the head that names clips."""
    recordings = [corpus.recordings[row] for row in rows]
    clips = [encoded.recordings[row].pooled for row in rows]
    sample = clips[:: math.ceil(len(clips) / MOST_AT_ONCE)]
    pooled = tuple(
        replace(one, encoder=one.encoder.with_columns(pooled_statistics(one, sample)))
        if one.encoder.learns_columns
        else one
        for one in encoded.pooled
    )

    def vectors(among: Indices, names: Iterable[str]) -> dict[str, Floats]:
        return clip_vectors(pooled, [clips[row] for row in among], names)

    labels, classes = np.unique([str(one.label) for one in recordings], return_inverse=True)
    moving = np.array([clip[pooled[0].name].any() for clip in clips])
    options = {PENALTY: (1 / (2 * method.c),), **_stream_options(corpus.settings, method)}
    options |= {recipe.name: _EXTRA_WEIGHTS for recipe in corpus.method.extras}
    groups, seed = linked_groups(recordings), corpus.settings.seed
    with threadpool_limits(1):  # the last digit of a sum must not depend on the number of cores
        head, choices = fit_clip_head(
            vectors, classes, moving, groups, options, method.classifier, seed
        )
    used = tuple(one for one in pooled if choices[one.name.removeprefix(POOLED)])
    return ClipClassifier(tuple(labels.tolist()), used, head, choices)


def step_trainer(
    corpus: Corpus, encoded: Encoded, clips: ClipClassifier | None = None
) -> StepTrainer:
    """What fits the segmenter. For clips it keeps the weights that their own head chose."""
    settings, options = corpus.settings, dict(_stream_options(corpus.settings, corpus.method))
    penalties = _STEP_PENALTIES if settings.c is None else (1 / (2 * settings.c),)
    if clips:
        # A step's streams all have unit length, where a clip's have that of their channels.
        says = {
            one.name: sum(channel.weight**2 for channel in one.channels)
            for one in corpus.method.recipes[1:]
        }
        options = {name: (clips.choices[name] * says.get(name, 1.0),) for name in options}
        options[PENALTY] = _STEP_PENALTIES[:1]
    else:
        options |= {SCENE: _SCENE_WEIGHTS, PENALTY: penalties}
    threads = corpus.store.compute.cores
    return StepTrainer(encoded.by_step, corpus.scene, options, settings.seed, threads)


def fit_steps(
    corpus: Corpus,
    encoded: Encoded,
    rows: Indices,
    trainer: StepTrainer,
    earlier: StepModels | None = None,
) -> StepModels:
    """Fit the segmenter to the labels that the corpus's recordings have now."""
    recordings = [corpus.recordings[row] for row in rows]
    units = zip(linked_groups(recordings), link([one.digest for one in recordings]), strict=True)
    shots = [
        LabelledShot(shot, _annotation(recording, shot.track, corpus.settings), *unit)
        for row, recording, unit in zip(rows, recordings, units, strict=True)
        for shot in encoded.recordings[row].shots
    ]
    if not any(shot.annotation.touches(shot.inputs.first, shot.inputs.end) for shot in shots):
        raise LabelError(f"{corpus.origin}: no labelled span has any frames. Check any boxes.")
    with threadpool_limits(1):
        return trainer.fit(shots, earlier) if earlier else fit_with_self_training(trainer, shots)


def _stream_options(settings: Settings, method: Method) -> Options:
    options: dict[str, Sequence[float]] = {one.name: _APPEARANCE_WEIGHTS for one in method.recipes}
    options[MOTION] = (1.0,)
    if method.motion.extractor.mirrors:
        options[DIRECTION] = (
            (0.0, 0.5) if settings.keep_direction is None else (1.0 * settings.keep_direction,)
        )
    return options


def _annotation(recording: Recording, track: Track, settings: Settings) -> Annotation:
    if recording.label is not None:
        return Annotation([Span(recording.label, 0.0, math.inf)])
    name = track_name(track, settings.region if len(settings.region) > 1 else ())
    spans = [span for span in recording.spans if span.actor == name]
    may_be_unfinished = settings.partial is not False and not recording.is_coded
    uncoded = recording.uncoded_by_track.get(name, recording.uncoded)
    return Annotation(spans, uncoded, bool(settings.partial), may_be_unfinished)
