"""A data set of spans, as recordings to learn from."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from motionwords.errors import LabelError
from motionwords.extraction import Extraction
from motionwords.labels import Dataset, fold_keys
from motionwords.model.examples import Example, survey, warn
from motionwords.model.method import Method
from motionwords.records import Clip, Span
from motionwords.timeline.actors.company import members_of
from motionwords.timeline.learning import survey_recordings
from motionwords.timeline.truth import Recording, joined


def recordings_of(dataset: Dataset) -> list[Recording]:
    """Every recording with its spans. Where a video has boxes, a span belongs to its subject's."""
    keys = fold_keys(dataset)
    clips: dict[Path, list[Clip]] = defaultdict(list)
    for clip in (*dataset.clips, *dataset.ignore):
        clips[clip.path].append(clip)
    return [_recording(dataset, own, clips[own.path], keys[own.path]) for own in dataset.recordings]


def survey_spans(
    extraction: Extraction,
    method: Method,
    examples: Sequence[Example],
    recordings: Sequence[Recording],
    origin: str,
    seed: int,
) -> tuple[list[Example], list[Recording]]:
    """The spans and the recordings that can be read. One span of one action is enough."""
    if examples:
        recordings = survey_recordings(extraction, method, recordings)
        readable = {recording.name for recording in recordings}
        examples = [example for example in examples if example.name in readable]
    usable = survey(extraction, method, examples, seed) if examples else []
    if not usable:
        raise LabelError(f"{origin}: has no usable labelled span. Label at least one action.")
    return usable, list(recordings)


def _recording(dataset: Dataset, whole: Clip, clips: Sequence[Clip], group: str) -> Recording:
    name, sightings = dataset.shown(whole.path), dataset.sightings.get(whole.path, ())
    boxed = {sighting.actor for sighting in sightings}
    labelled = [clip for clip in clips if clip.label is not None]
    if boxed and labelled and not any(_actors(clip, boxed) for clip in labelled):
        warn(f"{name}: no span names an actor that has boxes, so the boxes are not used.")
        sightings, boxed = (), set()
    spans, ignored = [], []
    for clip in clips:
        start, end = clip.start or 0.0, clip.end or 0.0
        actors: Sequence[str | None] = _actors(clip, boxed) if boxed else [None]
        if clip.label is not None and actors:
            spans += [Span(clip.label, start, end, actor=actor) for actor in actors]
        else:  # without a box, nobody can say whose background it is not
            ignored.append((start, end))
    return Recording(whole.path, name, joined(spans), tuple(ignored), sightings, group, whole.split)


def _actors(clip: Clip, boxed: set[str]) -> list[str]:
    named = [clip.subject] if clip.subject in boxed else members_of(clip.subject)
    return [actor for actor in named if actor in boxed]
