"""Fitting one segmenter: its regression, the choices for it, and its calibration."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from motionwords.features.grids import GRIDS
from motionwords.features.streams import Stream
from motionwords.models.calibration import expected_mistakes, fit_temperature
from motionwords.models.clip_training import fit_novelty
from motionwords.models.context import Tap, gather
from motionwords.models.decoder import Decoder, OpenSet
from motionwords.models.decoder_presets import EVIDENCE_WEIGHTS
from motionwords.models.head import Head, LinearTerm
from motionwords.models.model import STEP_SCORES
from motionwords.models.network import Network
from motionwords.models.regression import (
    CLIP_WINDOWS,
    SCENE,
    SPAN_WINDOWS,
    Design,
    Ridge,
    scene_context,
)
from motionwords.models.scene import Scene
from motionwords.models.segmenter import Segmenter
from motionwords.models.segments import runs
from motionwords.models.selection import Choices, Options, choose, defaults
from motionwords.models.shots import MOTION, MOVES
from motionwords.models.splits import Fold
from motionwords.models.step_sample import StepSample
from motionwords.models.targets import UNCODED
from motionwords.models.tuning import (
    EVIDENCE,
    HANDICAP,
    HeldOut,
    calibrate_decoder,
    is_background,
    tune_decoder,
    weighted,
)
from motionwords.words.arrays import Floats, Indices

MARGIN = 24  # steps; no regression's context reaches further

_NETWORK_SHARE = 0.75
_FEW_ACTION_STEPS = 100
_MOST_HELD_OUT = 18_000  # steps
# Labellers start late and stop early, so background holds some action.
_HANDICAPS = (0.1, 0.0, 0.25, 0.5)
_TEMPERATURE = 0.2  # for when nothing could be held out, and the most for an open set
_PART_ROWS = 30  # mistakes this far apart are taken to be independent
_KNOWN_SIMILARITY = 0.7  # of what held-out steps reach
_CLEAR_LEAD = 0.36  # of the lead that a perfect score has


class Fitted(NamedTuple):
    """A segmenter, the design that it came from, and all that was chosen for it."""

    segmenter: Segmenter
    design: Design
    choices: Choices


class SegmenterFit:
    """A regression, from its normal equations to a calibrated segmenter."""

    def __init__(
        self,
        streams: Sequence[Stream],
        scene: Scene | None,
        sample: StepSample,
        decoder: Decoder,
        earlier: Fitted | None,
    ) -> None:
        self._streams, self._scene, self._sample = streams, scene, sample
        self._decoder, self._earlier, self._steps = decoder, earlier, sample.steps
        self._design = earlier.design if earlier else self._new_design()
        self._features = self._design.features(sample.steps.inputs, sample.reduced, sample.rows)
        self._folds = sample.steps.folds[sample.positions] * (earlier is None)
        self._can_hold_out = earlier is None and sample.steps.answerable.max() > 0
        self._ridges = [
            Ridge(self._design, self._features, classes, hmm.n_classes, weights, self._folds)
            for hmm, classes, weights in zip(
                decoder.groups, sample.classes.T, sample.weights, strict=True
            )
        ]
        self._scores: Floats | None = None

    def choose(self, options: Options, pool: ThreadPoolExecutor) -> Choices:
        """The penalty and the streams' weights that make the fewest held-out mistakes."""
        if not self._can_hold_out:
            return defaults(options)
        truths = self._steps.answerable[self._sample.positions].T
        by_fold = [self._features[self._folds == fold] for fold in range(self._folds.max() + 1)]

        def mistakes(choices: Choices) -> NDArray[np.float64]:
            costs = np.zeros(len(self._folds))

            def test(fold: int) -> None:
                rows = self._folds == fold
                for ridge, truth, weights in zip(
                    self._ridges, truths, self._sample.weights, strict=True
                ):
                    scores = by_fold[fold] @ ridge.solve(choices, fold)
                    wrong = expected_mistakes(scores, truth[rows], _TEMPERATURE)
                    costs[rows] += weights[rows] * wrong * (truth[rows] != UNCODED)

            list(pool.map(test, range(len(by_fold))))
            return np.add.reduceat(costs, np.arange(0, len(costs), _PART_ROWS))

        if SCENE in options and (self._steps.classes > 0).sum() < _FEW_ACTION_STEPS:
            # The scenes of so few moments are learned by heart, unless held-out ones say otherwise.
            options = {**options, SCENE: sorted(options[SCENE])}
        return choose(options, mistakes)

    def finish(self, choices: Choices, network: Network | None) -> Fitted:
        """The segmenter with these choices, tuned and calibrated on the inner folds.

        Those refit the regression alone. A network for each would take four times as long.
        """
        head = self._head(choices, [None])
        head = head.blended(network, _NETWORK_SHARE) if network else head
        unused = {*GRIDS} - {feed.source for feed in (network.feeds if network else ())}
        unused |= {name for name, weight in choices.items() if not weight}
        streams = tuple(stream for stream in self._streams if stream.name not in unused)
        segmenter = Segmenter(streams, self._scene, head, None, self._decoder)
        if earlier := self._earlier:
            known = earlier.segmenter
            emission = replace(self._decoder.emission, weight=known.decoder.emission.weight)
            decoder = replace(known.decoder, groups=self._decoder.groups, emission=emission)
            head = replace(head, temperature=known.head.temperature)
            segmenter, tuned = replace(segmenter, head=head, decoder=decoder), earlier.choices
        elif self._scene:
            segmenter, tuned = self._tuned_on_spans(segmenter, choices)
        else:
            return Fitted(self._open_set(segmenter, choices), self._design, choices)
        biases = segmenter.head.biases - tuned[HANDICAP] * is_background(self._decoder)
        segmenter = replace(segmenter, head=replace(segmenter.head, biases=biases))
        return Fitted(segmenter, self._design, {**tuned, **choices})

    def clip_head(self, labels: tuple[str, ...], earlier: Head | None) -> Head:
        """The head over a clip's mean scores, calibrated on the true spans."""
        steps, columns = self._steps, [self._decoder.column_of(label) for label in labels]
        spans = [
            (group.labels[classes[first] - 1], slice(first, end), truth[first] != UNCODED)
            for group, classes, truth in zip(
                self._decoder.groups, steps.classes.T, steps.answerable.T, strict=True
            )
            for first, end in runs(classes * steps.n_folds + steps.folds).tolist()
            if classes[first] > 0
        ]
        classes = np.array([labels.index(label) for label, *_ in spans])
        words = steps.inputs[MOTION]
        means = np.array([words[steps.rows[part]].mean(0, np.float32) for _, part, _ in spans])
        in_fold = steps.folds[[part.start for _, part, _ in spans]]
        can_test = np.array([is_answerable for *_, is_answerable in spans])
        folds = _folds_of(in_fold, can_test)
        temperature = earlier.temperature if earlier else _TEMPERATURE
        if self._scene and (scores := self._scores) is not None:
            tested = [n for n in np.flatnonzero(can_test) if spans[n][1].stop <= len(scores)]
            pooled = np.reshape(
                [scores[spans[n][1]].mean(0) for n in tested], (-1, scores.shape[1])
            )
            temperature = fit_temperature(pooled[:, columns], classes[tested])
        picks = np.eye(self._decoder.columns[-1].stop, dtype=np.float32)[:, columns]
        terms, biases = (LinearTerm(Tap(STEP_SCORES), picks),), np.zeros(len(labels), np.float32)
        return Head(
            terms, biases, temperature, None, fit_novelty(Tap(MOTION), means, classes, folds)
        )

    def _new_design(self) -> Design:
        scene, sample = self._scene, self._sample
        if scene is None:
            return Design(sample.axes, CLIP_WINDOWS)
        design = Design(sample.axes, SPAN_WINDOWS)
        return design.with_scene(scene_context(scene), sample.steps.inputs, sample.rows)

    def _head(self, choices: Choices, folds: Sequence[int | None]) -> Head:
        """The heads without each of `folds`, side by side. None leaves out no fold."""
        first = 0 if self._scene else 1  # clips have no background to score
        solved = [ridge.solve(choices, fold)[:, first:] for fold in folds for ridge in self._ridges]
        return self._design.head(np.hstack(solved), _TEMPERATURE)

    def _held_out(self, choices: Choices) -> HeldOut:
        """Some steps' scores, each by the head that did not see its fold."""
        steps, n_folds = self._steps, int(self._folds.max()) + 1
        rows = steps.rows[:_MOST_HELD_OUT]
        inputs = {name: values[: rows[-1] + MARGIN + 1] for name, values in steps.inputs.items()}
        scores = self._head(choices, range(n_folds)).scores(inputs, rows)
        folds = steps.folds[: len(rows)].clip(max=n_folds - 1)
        self._scores = scores.reshape(len(rows), n_folds, -1)[np.arange(len(rows)), folds]
        trust, stillness = self._decoder.emission.trust(inputs, rows)
        may_start, truth = self._decoder.onset.allows(inputs, rows), steps.answerable[: len(rows)]
        truth = np.where(steps.is_partial[: len(rows), None] & (truth == 0), UNCODED, truth)
        return HeldOut(self._scores, trust, stillness, may_start, truth)

    def _tuned_on_spans(self, segmenter: Segmenter, choices: Choices) -> tuple[Segmenter, Choices]:
        options = {EVIDENCE: EVIDENCE_WEIGHTS, HANDICAP: _HANDICAPS}
        if not self._can_hold_out:
            return segmenter, defaults(options)
        held_out, decoder = self._held_out(choices), self._decoder
        if not (held_out.truth == 0).any():  # nothing would speak against a larger handicap
            options[HANDICAP] = _HANDICAPS[:1]
        tuned = tune_decoder(decoder, held_out, options)
        held_out = held_out._replace(odds=held_out.odds - tuned[HANDICAP] * is_background(decoder))
        temperature = _step_temperature(held_out.odds[:, decoder.columns[0]], held_out.truth[:, 0])
        segmenter = replace(segmenter, head=replace(segmenter.head, temperature=temperature))
        probabilities, _ = segmenter.classify(held_out.odds, None)
        decoder = calibrate_decoder(weighted(decoder, tuned[EVIDENCE]), held_out, probabilities)
        return replace(segmenter, decoder=decoder), tuned

    def _open_set(self, segmenter: Segmenter, choices: Choices) -> Segmenter:
        """Set the bars for a known action by what held-out steps reach."""
        sample, steps = self._sample, self._steps
        tap = self._design.windows[0].tap(MOTION)
        folds = _folds_of(self._folds, steps.answerable[sample.positions, 0] != UNCODED)
        novelty = fit_novelty(
            tap, gather([tap], steps.inputs, sample.rows), sample.classes[:, 0] - 1, folds
        )
        n_labels = len(segmenter.head.biases)
        bars = (
            max(_KNOWN_SIMILARITY * novelty.threshold, 0.1),
            _CLEAR_LEAD * (1 - 1 / n_labels),
        )
        open_set = OpenSet(*bars, softness=0.25, least_odds=1e-3, most_odds=1.4)
        head = replace(segmenter.head, novelty=novelty)
        if not self._can_hold_out:
            return replace(segmenter, head=head, open_set=open_set)
        held_out = self._held_out(choices)
        rows = steps.rows[: len(held_out.odds)]
        moves, truth = steps.inputs[MOVES][rows, 0], held_out.truth[:, 0]
        temperature = _step_temperature(held_out.odds, np.where(moves & (truth > 0), truth - 1, -1))
        head = replace(head, temperature=min(temperature, _TEMPERATURE))
        segmenter = replace(segmenter, head=head, open_set=open_set)
        probabilities, odds = segmenter.classify(held_out.odds, head.similarity(steps.inputs, rows))
        decoder = calibrate_decoder(self._decoder, held_out._replace(odds=odds), probabilities)
        return replace(segmenter, decoder=decoder)


def _folds_of(numbers: Indices, can_test: NDArray[np.bool_]) -> list[Fold]:
    tests = (np.flatnonzero((numbers == fold) & can_test) for fold in np.unique(numbers))
    return [Fold(np.flatnonzero(numbers != numbers[test[0]]), test) for test in tests if len(test)]


def _step_temperature(scores: Floats, truth: NDArray[np.integer]) -> float:
    rows = np.flatnonzero(truth != UNCODED)
    rows = rows[:: max(len(rows) // 2000, 1)]
    return fit_temperature(scores[rows], truth[rows].astype(np.intp)) if len(rows) else _TEMPERATURE
