"""The decoders that training starts from, for spans and for clips, and their live forms."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motionwords.models.context import Tap
from motionwords.models.decoder import Decoder, Emission, Onset
from motionwords.models.hmm import Hmm, build_hmm
from motionwords.models.scene import ENERGY, STILL_ENERGY
from motionwords.models.segmenter import Segmenter
from motionwords.models.shots import MOVES

EVIDENCE_WEIGHTS = (2.5, 1.5, 5.0)  # for training to choose from, the default first

_LAG = 300  # steps, for a recording
_CLIP_ACTION_STEPS = 100
_PAUSE = 0.1  # an action's likelihood in a step without motion, against the background's
_SURE = 0.99
_LIVE_LAG, _LIVE_CLIP_LAG = 20, 5  # a clip's head looks only one step ahead
_LIVE_CLIP_WEIGHT = 3.0
_NEWS = 0.45  # of a step's calibrated log-odds; the rest is what its neighbours have said
_LIVE_WEIGHTS = 1.5, 8.0


def span_decoder(groups: Sequence[Hmm], least_steps: int) -> Decoder:
    """The decoder of a model that was shown background, and no action under `least_steps`."""
    no_term = np.zeros(sum(group.n_classes for group in groups), np.float32)
    motion = Tap(ENERGY, (-2, 0, 2))
    emission = Emission(EVIDENCE_WEIGHTS[0], motion, 0.3, 0.4, STILL_ENERGY, no_term, no_term)
    # A brief action may be over between two thumbnails, and so seem to move in no step.
    onset = Onset(6, 3, least=2 if least_steps > 1 else 0)
    return Decoder(tuple(groups), emission, onset, _LAG, least_steps)


def clip_decoder(labels: tuple[str, ...]) -> Decoder:
    """Clips teach no lengths and no order, and where nothing moves there is no action."""
    size = len(labels) + 1
    lengths, one_each = np.full(size, float(_CLIP_ACTION_STEPS)), np.ones(size, np.intp)
    hmm = build_hmm(labels, lengths, np.ones((size, size)), one_each, opening_odds=1)
    pause = np.log([1, *[_PAUSE] * len(labels)]).astype(np.float32)
    emission = Emission(0.5, Tap(MOVES), 1e-9, 0.0, 0.5, pause, np.zeros_like(pause))
    return Decoder((hmm,), emission, Onset(0, 0, least=0), _LAG, least_steps=2)


def made_live(segmenter: Segmenter) -> Segmenter:
    """The same head, with a decoder that waits only while it is in doubt."""
    decoder, emission = segmenter.decoder, segmenter.decoder.emission
    if segmenter.open_set:
        pause = _LIVE_CLIP_WEIGHT * emission.if_still
        emission = replace(emission, weight=_LIVE_CLIP_WEIGHT, if_still=pause)
        # Two steps of motion rule out a switched lamp as well as two of one class, and come sooner.
        decoder = replace(decoder, lag=_LIVE_CLIP_LAG, onset=Onset(2, 2, least=2), least_steps=1)
    else:
        # So a model that was seldom wrong on its inner folds is sure after fewer steps.
        weight = float(np.clip(_NEWS / segmenter.head.temperature, *_LIVE_WEIGHTS))
        emission, decoder = replace(emission, weight=weight), replace(decoder, lag=_LIVE_LAG)
    return replace(segmenter, decoder=replace(decoder, emission=emission, sure=_SURE))
