"""From summaries to evidence: how likely each class is at each tick, before any smoothing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from motionwords.model.calibration import softmax
from motionwords.model.spans import SpanModel, Tier
from motionwords.timeline.contexts import REACH, Context, Contexts, as_rows
from motionwords.timeline.smoothing import Chain
from motionwords.timeline.summaries import Summary
from motionwords.words.arrays import Floats

_CLIP_ACTION_SECONDS = 20.0
_LEAST_ODDS = 1e-3  # no one tick outweighs all those around it
_MOST_UNKNOWN_ODDS = 1.4  # the change from one action to another is unfamiliar too, but is short
_LIVE_CLIP_EVIDENCE = 3.0  # a live decision cannot wait for more
_PAUSE = 0.1  # an action's likelihood in a tick without motion, against the background's

_RECORDED_BATCH = 100
_SPAN_SHARPNESS = 5.0
_RECORDED_EVIDENCE, _LIVE_EVIDENCE = 3.2, 6.0  # log-likelihood for a score of 1; live cannot wait
_STILLNESS_EVIDENCE = 0.1
_BACKGROUND_HANDICAP = 0.1  # labellers start late and stop early, so background holds some action
_STILL_EVIDENCE, _HALF_STIR = 0.4, 0.3


class Verdict(NamedTuple):
    """For each tier, its classes' probabilities and the log-likelihoods to smooth.

    Where nothing `may_start`, the background goes on.
    """

    tick: int
    probabilities: list[Floats]
    evidence: list[Floats]
    may_start: bool = True


class ClipJudge:
    """Clips teach no lengths and no order. What is still or unfamiliar is background."""

    def __init__(self, labels: tuple[str, ...], *, live: bool) -> None:
        self._evidence = _LIVE_CLIP_EVIDENCE if live else 1.0
        size = len(labels) + 1
        lengths = np.full(size, _CLIP_ACTION_SECONDS, np.float32)
        self.tiers = (Tier(labels, lengths, np.zeros((size, size), np.float32)),)
        self.chains = [Chain(self.tiers[0], most_phases=1, opening_odds=1)]
        self._pause = np.array([1, *[_PAUSE] * len(labels)], np.float32)

    def push(self, summary: Summary) -> Iterator[Verdict]:
        """Judge the next tick."""
        unknown, shares = summary.values[0], summary.values[1:]
        likelihoods = self._pause
        if summary.moves:
            odds = np.clip(unknown / max(1 - unknown, 1e-6), _LEAST_ODDS, _MOST_UNKNOWN_ODDS)
            actions = shares / max(shares.max(), 1e-30) + _LEAST_ODDS
            likelihoods = np.append(odds, actions)
        yield Verdict(
            summary.tick, [summary.values], [np.log(likelihoods) * np.float32(self._evidence)]
        )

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
        self._evidence = _LIVE_EVIDENCE if live else _RECORDED_EVIDENCE
        self._still_shares = spans.still_shares
        self._backgrounds = np.cumsum([0, *(tier.size for tier in spans.tiers[:-1])])
        self._batch = 1 if live else _RECORDED_BATCH
        self._waiting: list[Context] = []

    def push(self, summary: Summary) -> Iterator[Verdict]:
        """Take the next tick, and judge those whose context is complete."""
        self._waiting += self._contexts.push(summary)
        return self._judge_waiting() if len(self._waiting) >= self._batch else iter(())

    def finish(self) -> Iterator[Verdict]:
        """Judge the rest."""
        self._waiting += self._contexts.finish()
        return self._judge_waiting() if self._waiting else iter(())

    def _judge_waiting(self) -> Iterator[Verdict]:
        contexts, self._waiting = self._waiting, []
        return map(self._judge, contexts, self._ridge.scores(*as_rows(contexts)))

    def _judge(self, context: Context, scores: Floats) -> Verdict:
        scores[self._backgrounds] -= _BACKGROUND_HANDICAP
        # A still picture is the same evidence over and over, so what came before counts for more.
        weight = max(context.stir / (context.stir + _HALF_STIR), _STILL_EVIDENCE)
        usual = self._still_shares if context.is_still else 1 - self._still_shares
        evidence = self._evidence * weight * scores + _STILLNESS_EVIDENCE * np.log(usual)
        tiers = self._backgrounds[1:]
        return Verdict(
            context.tick,
            [softmax(own, _SPAN_SHARPNESS).astype(np.float32) for own in np.split(scores, tiers)],
            np.split(evidence, tiers),
            may_start=context.moves,
        )
