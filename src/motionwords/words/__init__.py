"""Descriptors to words, and words to vectors. Nothing here knows about video."""
