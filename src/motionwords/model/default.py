"""The default method's table of parts."""

from motionwords.features.dense import CHANNELS, N_PLACE_COLUMNS, Dense
from motionwords.model.method import Channel, Method


def dense(*, tuned: bool = False, keep_direction: bool = False) -> Method:
    """A Fisher vector for each kind of histogram. It has one set of settings, `tuned` or not."""
    weight = len(CHANNELS) ** -0.5
    channels = tuple(
        Channel(name, words=32, components=48, kept=N_PLACE_COLUMNS, weight=weight)
        for name in CHANNELS
    )
    return Method("dense", Dense(keep_direction), channels, c=30.0)
