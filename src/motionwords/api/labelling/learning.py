"""Fitting a segmenter to the little that is labelled, and its guesses for the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from motionwords.api.corpus import Corpus
from motionwords.api.fitting import step_trainer
from motionwords.api.labelled import Labelled
from motionwords.api.labelling.describing import Descriptions
from motionwords.api.labelling.document import Document, Stretch
from motionwords.features.streams import FeatureSequence
from motionwords.labels import intervals
from motionwords.labels.coded import CodedVideo
from motionwords.models.rules import Rules
from motionwords.models.segmenter import Segmenter, Segmenting
from motionwords.models.segmenter_fit import MARGIN
from motionwords.models.self_training import has_two_classes
from motionwords.models.settings import Settings
from motionwords.models.splits import link
from motionwords.models.step_training import StepModels
from motionwords.models.targets import Annotation
from motionwords.models.training_steps import LabelledShot
from motionwords.records import STEP, Interval, Span, step_at, steps_before
from motionwords.store import FeatureStore
from motionwords.words.arrays import Floats

_DECODING_MARGIN = 40  # steps; further ones hardly change what is decoded
_LEAST_CODED_SECONDS = STEP / 2
_LEAST_DISAGREEMENT = 0.7  # seconds


def on_one_thread() -> threadpool_limits:
    """Keep linear algebra to the calling thread: on problems this small, more only wait."""
    import scipy.linalg  # noqa: F401 - it has a BLAS of its own, which must be loaded to be limited

    return threadpool_limits(1)


class Learner:
    """Fits the regression and the decoder as `train` does, on `streams` that need no label."""

    def __init__(self, store: FeatureStore, seed: int) -> None:
        corpus = Corpus(store, Labelled([], ""), Settings(seed=seed), is_unlabelled=True)
        encoded = corpus.encoded(np.arange(0))
        self.streams, self.scene = encoded.by_step, corpus.scene
        self._trainer = replace(step_trainer(corpus, encoded), threads=1, is_quick=True)

    def fit(
        self, descriptions: Descriptions, document: Document, earlier: StepModels | None = None
    ) -> StepModels | None:
        """None until there are two classes to tell apart. With an `earlier` fit it is quick."""
        paths = [path for path in descriptions if path in document.videos]
        recordings = link([descriptions[path].digest for path in paths]).tolist()
        groups = link([document.videos[path].group for path in paths], recordings).tolist()
        shots = [
            LabelledShot(*part, *units)
            for path, *units in zip(paths, groups, recordings, strict=True)
            for region, track in enumerate(document.tracks)
            for part in _coded_parts(
                shots_on(descriptions, path, region), document.videos[path], track
            )
        ]
        return self._trainer.fit(shots, earlier) if has_two_classes(shots) else None


class TrackGuesses(NamedTuple):
    """A track's spans, and each label's probability at each step that has been described."""

    spans: list[Span]
    probabilities: dict[str, Floats]


@dataclass(frozen=True)
class Guesser:
    """A segmenter, and the videos as its streams describe them."""

    segmenter: Segmenter
    descriptions: Descriptions
    tracks: Sequence[str | None]

    @property
    def labels(self) -> list[str]:
        return [label for group in self.segmenter.decoder.groups for label in group.labels]

    def spans_around(self, stretch: Stretch) -> list[Span]:
        """The spans in and near a stretch."""
        return self._decode(self._around(stretch))

    def labels_in(self, stretch: Stretch) -> list[str] | None:
        """The labels that hold for half of a stretch or more. None if it is not described."""
        if not (shots := self._around(stretch)):
            return None
        seconds = dict.fromkeys(self.labels, 0.0)
        for span in self._decode(shots):
            seconds[span.label] += max(
                min(span.end, stretch.end) - max(span.start, stretch.start), 0
            )
        half = (stretch.end - stretch.start) / 2
        leaders = (
            max(one.labels, key=seconds.__getitem__) for one in self.segmenter.decoder.groups
        )
        return [label for label in leaders if seconds[label] >= half - 1e-6]

    def track(self, video: Path, track: str | None) -> TrackGuesses:
        """All that the model says of a track."""
        shots, decoder = self._shots(video, track), self.segmenter.decoder
        shares = np.zeros(
            (max((one.end for one in shots), default=0), decoder.columns[-1].stop), "f"
        )
        for shot in shots:
            rows = np.arange(shot.end - shot.first)
            shares[shot.first : shot.end] = self.segmenter.score(shot.values, rows).probabilities
        by_label = {label: shares[:, decoder.column_of(label)] for label in self.labels}
        return TrackGuesses(self._decode(shots), by_label)

    def _around(self, stretch: Stretch) -> list[FeatureSequence]:
        first, end = step_at(stretch.start), steps_before(stretch.end)
        return [
            shot.between(first - _DECODING_MARGIN, end + _DECODING_MARGIN)
            for shot in self._shots(stretch.video, stretch.track)
            if shot.first < end and first < shot.end
        ]

    def _shots(self, video: Path, track: str | None) -> list[FeatureSequence]:
        if video not in self.descriptions or track not in self.tracks:
            return []
        return shots_on(self.descriptions, video, self.tracks.index(track))

    def _decode(self, shots: Sequence[FeatureSequence]) -> list[Span]:
        rules = Rules()
        segmenting = Segmenting(self.segmenter, rules)
        events = [event for shot in shots for _, event in segmenting.push_inputs(shot)]
        events += (event for _, event in segmenting.finish())
        spans = (span for kind, span in events if kind == "end" and rules.allow(span))
        return sorted(spans, key=lambda span: span.start)


def disagreements(guesses: TrackGuesses, video: CodedVideo, track: str | None) -> list[Interval]:
    """The coded stretches in which the model and the person differ by more than an edge."""
    if not guesses.probabilities:
        return []
    own, differing = video.spans(track), []
    for label in {row.label for row in own}.union(guesses.probabilities):
        true, found = (
            intervals.union((one.start, one.end) for one in spans if one.label == label)
            for spans in (own, guesses.spans)
        )
        differing += intervals.difference(true, found) + intervals.difference(found, true)
    described = 0.0, len(next(iter(guesses.probabilities.values()))) * STEP
    coded = intervals.difference([described], video.uncoded(track))
    parts = intervals.intersection(intervals.union(differing), coded)
    return [(start, end) for start, end in parts if end - start >= _LEAST_DISAGREEMENT]


def shots_on(descriptions: Descriptions, video: Path, region: int) -> list[FeatureSequence]:
    """A video's shots in the region with this number."""
    return [shot for shot in descriptions[video].shots if shot.track.region == region]


def _coded_parts(
    shots: Sequence[FeatureSequence], video: CodedVideo, track: str | None
) -> Iterator[tuple[FeatureSequence, Annotation]]:
    """The coded stretches with their context, so that a fit takes no longer for more footage."""
    uncoded, rows = video.uncoded(track), [row for row in video.spans(track) if row.start < row.end]
    starts, ends = np.reshape([row[:2] for row in rows], (-1, 2)).T
    for shot in shots:
        whole = shot.first * STEP, shot.end * STEP
        # A video's last step reaches past its end, and so past the end of its uncoded time.
        padded = intervals.union(
            (step_at(start) - MARGIN, steps_before(end) + MARGIN)
            for start, end in intervals.difference([whole], intervals.within(whole, uncoded))
            if end - start >= (STEP if end == whole[1] else _LEAST_CODED_SECONDS)
        )
        for first, stop in padded:
            part = shot.between(int(first), int(stop))
            low, high = part.first * STEP, part.end * STEP
            own = (rows[n] for n in np.flatnonzero((starts < high) & (ends > low)))
            spans = [Span(row.label, max(row.start, low), min(row.end, high)) for row in own]
            gaps = [
                (start, high if end > whole[1] - STEP else end)
                for start, end in intervals.within((low, high), uncoded)
            ]
            yield part, Annotation(spans, gaps)
