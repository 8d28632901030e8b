"""Downloading public data sets, and laying them out with their label files."""

from motionwords.labels.public_sets.catalogue import PUBLIC_SETS, PublicSet
from motionwords.labels.public_sets.fetching import fetch

__all__ = ["PUBLIC_SETS", "PublicSet", "fetch"]
