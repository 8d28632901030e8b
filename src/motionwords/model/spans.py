"""What labelled spans teach beyond what clips do. `timeline/` learns it and uses it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from motionwords.words.arrays import Floats


@dataclass(frozen=True)
class Tier:
    """Labels that exclude each other. Those of different tiers may overlap in time.

    Arrays count the background first, then the `labels`. `successions[a, b]` is how often b
    came straight after a.
    """

    labels: tuple[str, ...]
    mean_seconds: Floats
    successions: Floats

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

    def scores(self, scene: Floats, words: Floats) -> Floats:
        """A score for each class of each tier: about 1 where it holds, and 0 elsewhere."""
        point = (scene - self.centre) * self.scale
        distances = self._squares - 2 * (self.landmarks @ point) + point @ point
        return np.exp(-distances) @ self.heights + words @ self.weights + self.biases

    @cached_property
    def _squares(self) -> Floats:
        return np.vecdot(self.landmarks, self.landmarks)


@dataclass(frozen=True)
class SpanModel:
    """`basis` shortens a window's vector to its words. `recorded` may look ahead; `live` may not.

    `by_actor` says that the spans were those of single actors in boxes.
    """

    tiers: tuple[Tier, ...]
    basis: Floats
    recorded: Ridge
    live: Ridge
    by_actor: bool = False
