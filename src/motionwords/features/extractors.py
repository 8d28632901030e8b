"""Every extractor that a model file may name."""

from collections.abc import Iterator
from dataclasses import replace

from motionwords.features.appearance import WithAppearance
from motionwords.features.dense import Dense
from motionwords.features.descriptors import Extractor
from motionwords.features.hoirm import Hoirm
from motionwords.features.region import InRegion
from motionwords.features.sift import Sift

EXTRACTORS: tuple[type[Extractor], ...] = (Dense, Hoirm, Sift, WithAppearance, InRegion)


def dense_in(extractor: Extractor) -> Dense | None:
    """The dense extractor, if this is one or wraps one."""
    return next((layer for layer in layers_of(extractor) if isinstance(layer, Dense)), None)


def looking_ahead(extractor: Extractor, seconds: float) -> Extractor:
    """The extractor, with any dense one in it waiting only this long for later motion."""
    if isinstance(extractor, Dense):
        return replace(extractor, look_ahead=seconds)
    if isinstance(extractor, WithAppearance | InRegion):
        return replace(extractor, inner=looking_ahead(extractor.inner, seconds))
    return extractor


def layers_of(extractor: Extractor) -> Iterator[Extractor]:
    """The extractor, then the one that it wraps, and so on."""
    yield extractor
    if inner := getattr(extractor, "inner", None):
        yield from layers_of(inner)
