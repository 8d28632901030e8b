"""Every extractor that a model file may name."""

from motionwords.features.appearance import WithAppearance
from motionwords.features.dense import Dense
from motionwords.features.descriptors import Extractor
from motionwords.features.hoirm import Hoirm
from motionwords.features.region import InRegion
from motionwords.features.sift import Sift

EXTRACTORS: tuple[type[Extractor], ...] = (Dense, Hoirm, Sift, WithAppearance, InRegion)
