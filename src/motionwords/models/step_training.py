"""Fitting to labelled steps: a head, its decoder, and a head for clips on top."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from motionwords.features.streams import Stream, Words
from motionwords.models.decoder_presets import clip_decoder, span_decoder
from motionwords.models.feeds import choose_feeds
from motionwords.models.head import Head
from motionwords.models.network_training import train_network
from motionwords.models.scene import Scene
from motionwords.models.segmenter_fit import MARGIN, Fitted, SegmenterFit
from motionwords.models.selection import Options
from motionwords.models.shots import MOTION
from motionwords.models.step_sample import StepSample
from motionwords.models.targets import fit_hmm, label_groups, least_steps
from motionwords.models.training_steps import LabelledShot, gather_steps
from motionwords.models.tuning import with_stillness
from motionwords.models.unfinished import unfinished_stretches

_COMPONENTS, _OTHER_COMPONENTS = 128, 64


@dataclass(frozen=True)
class StepModels:
    """What labelled steps teach. `clip_head` names a clip from the `timeline`'s mean scores.

    `unfinished_seconds` of unlabelled time were taken to be uncoded, and `guessed_seconds` of
    uncoded time were learned from guesses.
    """

    timeline: Fitted
    labels: tuple[str, ...]
    clip_head: Head
    unfinished_seconds: float
    guessed_seconds: float = 0.0


@dataclass(frozen=True)
class StepTrainer:
    """Without a `scene` the shots are clips, which show no background.

    `options` has the penalty and each stream's weight. The choices, the temperature and the
    calibration come from inner folds that keep groups apart. A model of spans has a network beside
    its regression unless it `is_quick`.
    """

    streams: tuple[Stream, ...]
    scene: Scene | None
    options: Options
    seed: int
    threads: int
    is_quick: bool = False

    def fit(self, shots: Sequence[LabelledShot], earlier: StepModels | None = None) -> StepModels:
        """Learn from the shots. A refit is quick, and keeps the `earlier` designs and choices."""
        unfinished = unfinished_stretches(shots)
        shots = [
            shot._replace(annotation=shot.annotation.with_uncoded(stretches))
            for shot, stretches in zip(shots, unfinished, strict=True)
        ]
        groups = label_groups([shot.annotation for shot in shots])
        classes = [
            np.column_stack([truth.classes(each, inputs.first, inputs.end) for each in groups])
            for inputs, truth, *_ in shots
        ]
        steps = gather_steps(shots, classes, MARGIN if self.scene else 2, self.seed)
        hmms = [fit_hmm(each, (c[:, n] for c in classes)) for n, each in enumerate(groups)]
        design = earlier.timeline.design if earlier else None
        sample = StepSample(steps, self._sizes(), self.scene is not None, design)
        if self.scene:
            decoder = with_stillness(span_decoder(hmms, least_steps(classes)), steps)
        else:
            decoder = clip_decoder(groups[0])
        kept = earlier.timeline if earlier else None
        fit = SegmenterFit(self.streams, self.scene, sample, decoder, kept)
        with ThreadPoolExecutor(self.threads) as pool:
            choices = kept.choices if kept else fit.choose(self.options, pool)
        network = None
        if self.scene and not (earlier or self.is_quick):
            feeds = choose_feeds(sample, self.scene, choices)
            network = train_network(feeds, sample, decoder.columns, self.seed)
        fitted = fit.finish(choices, network)
        labels = tuple(sorted(label for group in groups for label in group))
        clip_head = fit.clip_head(labels, earlier.clip_head if earlier else None)
        seconds = sum(end - start for stretches in unfinished for start, end in stretches)
        return StepModels(fitted, labels, clip_head, seconds)

    def _sizes(self) -> dict[str, int]:
        """How many components to keep of each stream of words that may get a weight."""
        motion = _COMPONENTS if self.scene else 2 * _COMPONENTS  # clips have a single window
        names = (one.name for one in self.streams if isinstance(one, Words))
        return {
            name: motion if name == MOTION else _OTHER_COMPONENTS
            for name in names
            if max(self.options[name])
        }
