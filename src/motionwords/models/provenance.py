"""What a model remembers of its training. It names no file."""

from dataclasses import dataclass

import numpy as np

from motionwords.models.scene import MAP_SHAPE
from motionwords.words.arrays import Floats
from motionwords.words.normalisation import unit_length

GUESSED_SECONDS = "self-trained seconds"  # the name of a choice

_FEW_EXAMPLES, _SOME_EXAMPLES, _FEW_SECONDS = 5, 10, 10.0
_RATE_USED = 11.0  # frames a second; more than this changes little
_SHARE_OF_RATE = 0.7
_USUAL_LIKENESS, _LIKENESS_MARGIN = 0.65, 0.2  # correlations
_MOST_VIEWS = 200


@dataclass(frozen=True)
class Examples:
    """A label's clips or spans, and the share of them, or of their time, that was `right`."""

    label: str
    count: int
    seconds: float
    right: float | None = None

    @property
    def are_few(self) -> bool:
        """Whether they are too little to learn from."""
        is_brief = self.count < _SOME_EXAMPLES and self.seconds < _FEW_SECONDS
        return self.count < _FEW_EXAMPLES or is_brief


@dataclass(frozen=True)
class HeldOutScore:
    """The `value` of a `measure`, from 0 to 1, and a few sentences on how it was measured."""

    measure: str
    value: float
    protocol: str


@dataclass(frozen=True)
class Views:
    """The gradients of coarse mean pictures in training, and the least likeness that is no news."""

    gradients: Floats
    least: float

    @classmethod
    def of(cls, pictures: Floats) -> "Views":
        """The more the training views differ among themselves, the more another may."""
        kept = _gradients(pictures[:: len(pictures) // _MOST_VIEWS + 1])
        likeness = kept @ kept.T
        likeness.flat[:: len(kept) + 1] = -1
        usual = float(np.quantile(likeness.max(axis=1), 0.25)) if len(kept) > 1 else 1.0
        return cls(kept, min(_USUAL_LIKENESS, usual - _LIKENESS_MARGIN))

    def include(self, picture: Floats) -> bool:
        """Whether a mean picture is like one of them."""
        return bool((self.gradients @ _gradients(picture).T).max() >= self.least)


@dataclass(frozen=True)
class Provenance:
    """When and by which `version` it was `trained`, on how much, and how well it did."""

    trained: str
    version: str
    n_videos: int
    n_groups: int
    seconds: float
    examples: tuple[Examples, ...]
    held_out: HeldOutScore | None
    least_rate: float
    views: Views | None

    def doubts(self, rate: float, pictures: list[Floats]) -> list[str]:
        """How a recording, with its tracks' mean pictures, is unlike the training footage."""
        doubts = []
        if rate < _SHARE_OF_RATE * min(self.least_rate, _RATE_USED):
            doubts.append(
                f"has {rate:.3g} frames a second, and the model learned from {self.least_rate:.3g}"
                " or more. Check its timeline, or add such video to the training."
            )
        if self.views and not all(map(self.views.include, pictures)):
            doubts.append(
                "looks unlike the training videos, as from another camera. "
                "Check its timeline, or add such video to the training."
            )
        return doubts


def _gradients(pictures: Floats) -> Floats:
    """The pictures themselves are alike in any two rooms that are lit from the middle."""
    maps = pictures.reshape(-1, *MAP_SHAPE)
    steps = np.hstack([np.diff(maps, axis=axis).reshape(len(maps), -1) for axis in (1, 2)])
    return unit_length(steps - steps.mean(axis=1, keepdims=True))
