"""What labelled spans teach beyond what clips do. `timeline/` learns it and uses it."""

from dataclasses import dataclass

import numpy as np

from motionwords.words.arrays import Floats

_LEAST_EXPONENT = -30  # less would change no sum, and make slow denormal numbers


@dataclass(frozen=True)
class Tier:
    """Labels that exclude each other. Those of different tiers may overlap in time.

    Arrays count the background first, then the `labels`. `successions[a, b]` is how often b
    came straight after a.
    """

    labels: tuple[str, ...]
    mean_seconds: Floats
    successions: Floats

    def __post_init__(self) -> None:
        shapes = self.mean_seconds.shape, self.successions.shape
        if shapes != ((self.size,), (self.size, self.size)) or (self.successions < 0).any():
            raise ValueError("its lengths and successions do not fit its labels")

    @property
    def size(self) -> int:
        """The number of its classes, with the background."""
        return len(self.labels) + 1


@dataclass(frozen=True)
class Ridge:
    """A kernel ridge regression on a moment's `scene` measures and its `words`.

    It is linear in the words. In the scene, once that is standardised by `centre` and `scale`,
    it is a sum of Gaussians around the `landmarks`.
    """

    centre: Floats
    scale: Floats
    landmarks: Floats
    heights: Floats
    weights: Floats
    biases: Floats

    def scores(self, scenes: Floats, words: Floats) -> Floats:
        """A row a moment, and a column for each class of each tier: about 1 if it holds, else 0."""
        nearness = gaussians((scenes - self.centre) * self.scale, self.landmarks)
        return nearness @ self.heights + words @ self.weights + self.biases


def gaussians(points: Floats, landmarks: Floats) -> Floats:
    """exp(-squared distance), with a row a point and a column a landmark."""
    exponents = (2 * points) @ landmarks.T
    exponents -= np.vecdot(landmarks, landmarks)
    exponents -= np.vecdot(points, points)[:, None]
    return np.exp(exponents.clip(_LEAST_EXPONENT, 0, out=exponents), out=exponents)


@dataclass(frozen=True)
class SpanModel:
    """`basis` shortens a window's vector to its words. `recorded` may look ahead; `live` may not.

    `still_shares` has, for each class of each tier, the share of its time in which nothing moved.
    `by_actor` says that the spans were those of single actors in boxes.
    """

    tiers: tuple[Tier, ...]
    basis: Floats
    recorded: Ridge
    live: Ridge
    still_shares: Floats
    by_actor: bool = False

    def __post_init__(self) -> None:
        n_classes = sum(tier.size for tier in self.tiers)
        for ridge in (self.recorded, self.live):
            moment = ridge.centre[None], np.zeros((1, len(ridge.weights)), np.float32)
            if not ridge.scores(*moment)[0].shape == self.still_shares.shape == (n_classes,):
                raise ValueError("its scores of spans do not fit its labels")
