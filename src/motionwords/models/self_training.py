"""Learning from uncoded time too, where there is more of it than of coded time.

Scattered moments show neither how long actions last nor their order, and a network learns them by
heart. So a regression fitted to them guesses the time between, and the full model learns from both.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from motionwords.labels import intervals
from motionwords.models.rules import Rules
from motionwords.models.segmenter import Segmenter, Segmenting
from motionwords.models.segmenter_fit import Fitted
from motionwords.models.step_training import StepModels, StepTrainer
from motionwords.models.training_steps import MOST_STEPS, LabelledShot
from motionwords.records import STEP, Interval

_PIECE_STEPS = 600
_LEAST_BACKGROUND_SECONDS = 4.0  # a shorter gap between guesses is mostly the teacher's doubt
_MOST_GUESSED_STEPS = MOST_STEPS // 2  # more would crowd the true labels out of training's sample


def fit_with_self_training(trainer: StepTrainer, shots: Sequence[LabelledShot]) -> StepModels:
    """As `trainer.fit`. Confidences are calibrated on the true labels alone."""
    uncoded = list(map(_uncoded, shots))
    seconds = STEP * sum(shot.inputs.end - shot.inputs.first for shot in shots)
    if trainer.is_quick or 2 * sum(map(_length, uncoded)) <= seconds or not has_two_classes(shots):
        return trainer.fit(shots)
    teacher = replace(trainer, is_quick=True).fit(shots)
    pieces = _pieces(shots, uncoded, trainer.seed)
    guessed = [
        _with_guesses(teacher.timeline.segmenter, *each)
        for each in zip(shots, uncoded, pieces, strict=True)
    ]
    student = trainer.fit(guessed)
    return replace(
        student,
        timeline=_calibrated_as(teacher.timeline, student.timeline),
        clip_head=replace(student.clip_head, temperature=teacher.clip_head.temperature),
        guessed_seconds=sum(map(_length, uncoded)) - sum(map(_length, map(_uncoded, guessed))),
    )


def has_two_classes(shots: Sequence[LabelledShot]) -> bool:
    """Whether there are two labels, or one and background. One class alone is seen everywhere."""
    labels = sorted({span.label for shot in shots for span in shot.annotation.spans})
    if len(labels) != 1:
        return len(labels) > 1
    classes = (one.annotation.classes(labels, one.inputs.first, one.inputs.end) for one in shots)
    return any((each[:-1] == 0).any() for each in classes)  # a last step may pass the video's end


def _uncoded(shot: LabelledShot) -> list[Interval]:
    whole = shot.inputs.first * STEP, shot.inputs.end * STEP
    stated = intervals.within(whole, intervals.union(shot.annotation.uncoded))
    spans = intervals.union((span.start, span.end) for span in shot.annotation.spans)
    return intervals.difference(stated, spans)


def _length(times: Iterable[Interval]) -> float:
    return sum(end - start for start, end in times)


def _pieces(
    shots: Sequence[LabelledShot], uncoded: Sequence[Sequence[Interval]], seed: int
) -> list[list[Interval]]:
    """For each shot, the steps to guess: all that are uncoded, or pieces of them at random."""
    pieces = [
        (number, first, min(first + _PIECE_STEPS, shot.inputs.end))
        for number, shot in enumerate(shots)
        for first in range(shot.inputs.first, shot.inputs.end, _PIECE_STEPS)
        if intervals.within((first * STEP, (first + _PIECE_STEPS) * STEP), uncoded[number])
    ]
    chosen: list[list[Interval]] = [[] for _ in shots]
    room = _MOST_GUESSED_STEPS
    for number, first, end in np.random.default_rng(seed).permutation(pieces).tolist():
        if room > 0:
            chosen[number].append((first, end))
            room -= end - first
    return list(map(intervals.union, chosen))


def _with_guesses(
    teacher: Segmenter, shot: LabelledShot, uncoded: Sequence[Interval], pieces: Sequence[Interval]
) -> LabelledShot:
    segmenting = Segmenting(teacher, Rules())
    parts = (shot.inputs.between(int(first), int(end)) for first, end in pieces)
    events = [event for part in parts for _, event in segmenting.push_inputs(part)]
    events += (event for _, event in segmenting.finish())
    guessed = intervals.intersection([(a * STEP, b * STEP) for a, b in pieces], uncoded)
    spans = [
        replace(span, start=start, end=end)
        for kind, span in events
        for start, end in intervals.within((span.start, span.end), guessed)
        if kind == "end" and end - start > STEP / 2
    ]
    actions = intervals.union((span.start, span.end) for span in spans)
    gaps = intervals.difference(guessed, actions)
    background = (gap for gap in gaps if _length([gap]) >= _LEAST_BACKGROUND_SECONDS)
    annotation = shot.annotation._replace(
        spans=sorted([*shot.annotation.spans, *spans], key=lambda span: span.start),
        uncoded=intervals.difference(uncoded, intervals.union([*actions, *background])),
    )
    return shot._replace(annotation=annotation)


def _calibrated_as(teacher: Fitted, student: Fitted) -> Fitted:
    """The student's own folds would measure how well it copies the teacher."""
    known, own = teacher.segmenter, student.segmenter
    decoder = replace(
        own.decoder,
        calibration=known.decoder.calibration,
        start_calibration=known.decoder.start_calibration,
    )
    head = replace(own.head, temperature=known.head.temperature)
    return student._replace(segmenter=replace(own, head=head, decoder=decoder))
