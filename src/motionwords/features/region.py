"""Describing only a part of a fixed camera's view."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from motionwords.errors import SettingError
from motionwords.features.descriptors import Description, Extractor
from motionwords.records import Box
from motionwords.video.frames import Frame, Sampling

_LEAST_SIDE = 0.02


@dataclass(frozen=True)
class InRegion:
    """The `inner` extractor, given only the `region` of each frame."""

    inner: Extractor
    region: Box

    @property
    def sampling(self) -> Sampling:
        return replace(self.inner.sampling, region=self.region)

    @property
    def reach(self) -> float:
        return self.inner.reach

    def describe(self, frames: Iterable[Frame]) -> Iterator[Description]:
        return self.inner.describe(frames)


def in_region(extractor: Extractor, region: Box | None) -> Extractor:
    """The extractor limited to `region` in place of any that it had. None changes nothing."""
    if region is None:
        return extractor
    return InRegion(extractor.inner if isinstance(extractor, InRegion) else extractor, region)


def as_region(given: str | Iterable[float]) -> Box:
    """A region from four fractions of the frame, or from text such as "0,0,0.5,1"."""
    try:
        box = Box(*map(float, given.replace(",", " ").split() if isinstance(given, str) else given))
    except (TypeError, ValueError):
        box = Box(0, 0, 0, 0)
    if not all(0 <= box[axis] <= box[axis + 2] - _LEAST_SIDE <= 1 - _LEAST_SIDE for axis in (0, 1)):
        raise SettingError(
            f"The region {given} is no part of the frame. Give its left, top, right and bottom as "
            "fractions, not pixels: 0,0,0.5,1 is the left half."
        )
    return box
