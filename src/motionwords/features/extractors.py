"""Every extractor that a model file may name."""

from collections.abc import Iterator

from motionwords.features.appearance import WithAppearance
from motionwords.features.dense import Dense
from motionwords.features.descriptors import Extractor
from motionwords.features.hoirm import Hoirm
from motionwords.features.region import InRegion
from motionwords.features.sift import Sift

EXTRACTORS: tuple[type[Extractor], ...] = (Dense, Hoirm, Sift, WithAppearance, InRegion)


def layers_of(extractor: Extractor) -> Iterator[Extractor]:
    """The extractor, then the one that it wraps, and so on."""
    yield extractor
    if inner := getattr(extractor, "inner", None):
        yield from layers_of(inner)
