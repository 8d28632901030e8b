"""Affinity propagation (Frey and Dueck, 2007), exact or over nearest neighbours."""

from motionwords.words.affinity.estimator import AffinityPropagation, find_exemplars

__all__ = ["AffinityPropagation", "find_exemplars"]
