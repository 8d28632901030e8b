"""From summaries to evidence: how likely each class is at each tick, before any smoothing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from motionwords.model.calibration import softmax
from motionwords.model.spans import SpanModel, Tier
from motionwords.timeline.contexts import REACH, Context, Contexts
from motionwords.timeline.smoothing import Chain
from motionwords.timeline.summaries import Summary
from motionwords.words.arrays import Floats

_CLIP_ACTION_SECONDS = 10.0
_LEAST_PROBABILITY = 1e-3  # no one tick outweighs all those around it
_PAUSE = 0.1  # an action's likelihood in a tick without motion, against the background's

_SPAN_SHARPNESS, _SPAN_EVIDENCE = 5.0, 2.5
_BACKGROUND_HANDICAP = 0.1  # labellers start late and stop early, so background holds some action
_STILL_EVIDENCE, _HALF_STIR = 0.3, 0.3


class Verdict(NamedTuple):
    """For each tier, its classes' probabilities and the log-likelihoods to smooth."""

    tick: int
    probabilities: list[Floats]
    evidence: list[Floats]


class ClipJudge:
    """Clips teach no lengths and no order. What is still or unfamiliar is background."""

    def __init__(self, labels: tuple[str, ...]) -> None:
        size = len(labels) + 1
        lengths = np.full(size, _CLIP_ACTION_SECONDS, np.float32)
        self.tiers = (Tier(labels, lengths, np.zeros((size, size), np.float32)),)
        self.chains = [Chain(self.tiers[0], most_phases=1)]
        self._pause = np.float32([1, *[_PAUSE] * len(labels)])

    def push(self, summary: Summary) -> Iterator[Verdict]:
        """Judge the next tick."""
        likelihoods = summary.values + _LEAST_PROBABILITY if summary.moves else self._pause
        yield Verdict(summary.tick, [summary.values], [np.log(likelihoods)])

    def finish(self) -> Iterator[Verdict]:
        """Nothing is held back."""
        return iter(())


class SpanJudge:
    """Scores each tick in its context, which for a recording takes in the seconds that follow."""

    def __init__(self, spans: SpanModel, *, live: bool) -> None:
        self.tiers = spans.tiers
        self.chains = [Chain(tier) for tier in spans.tiers]
        self._ridge = spans.live if live else spans.recorded
        self._contexts = Contexts(0 if live else REACH)
        self._ends = np.cumsum([tier.size for tier in spans.tiers])[:-1]

    def push(self, summary: Summary) -> Iterator[Verdict]:
        """Take the next tick, and judge those whose context is complete."""
        return map(self._judge, self._contexts.push(summary))

    def finish(self) -> Iterator[Verdict]:
        """Judge the rest."""
        return map(self._judge, self._contexts.finish())

    def _judge(self, context: Context) -> Verdict:
        scores = self._ridge.scores(np.concatenate(context.scene), context.words)
        by_tier = np.split(scores, self._ends)
        for own in by_tier:
            own[0] -= _BACKGROUND_HANDICAP
        # A still picture is the same evidence over and over, so what came before counts for more.
        weight = _SPAN_EVIDENCE * max(context.stir / (context.stir + _HALF_STIR), _STILL_EVIDENCE)
        return Verdict(
            context.tick,
            [softmax(own, _SPAN_SHARPNESS).astype(np.float32) for own in by_tier],
            [weight * own for own in by_tier],
        )
