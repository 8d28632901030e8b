"""The default method's table of parts."""

from dataclasses import replace
from pathlib import Path

from motionwords.features import appearance
from motionwords.features.appearance.weights import find_weights, fingerprint_of
from motionwords.features.dense import CHANNELS, N_PLACE_COLUMNS, Dense
from motionwords.model.method import Channel, Method

# Edges, flow and motion boundaries each have a third of the say.
_SHARES = {"hog": 1 / 3, "hof": 1 / 3, "mbhx": 1 / 6, "mbhy": 1 / 6}


def dense(*, tuned: bool = False, keep_direction: bool = False) -> Method:
    """A Fisher vector for each kind of histogram. It has one set of settings, `tuned` or not."""
    recipe = Channel(
        "",
        words=48,
        components=48,
        kept=N_PLACE_COLUMNS,
        emphasis=0.5,  # the quick moments of a clip say the most
        encoding="broad-fisher",
        sample=16_000,
    )
    channels = tuple(replace(recipe, name=name, weight=_SHARES[name] ** 0.5) for name in CHANNELS)
    return Method("dense", Dense(keep_direction), channels, c=30.0)


def with_appearance(method: Method, weights: str | None, *, keep_direction: bool) -> Method:
    """Add an image model's channels to a method. Fetches the weights if they are not here yet."""
    appearance.require_extra()
    name = weights or appearance.DEFAULT_WEIGHTS
    name = str(Path(name).resolve()) if Path(name).is_dir() else name
    extractor = appearance.WithAppearance(
        method.extractor, name, fingerprint_of(find_weights(name)), keep_direction
    )
    added = tuple(
        Channel(own, words=1, encoding="mean", normalisation="centre+l2", weight=0.3, sample=100)
        for own in appearance.CHANNELS
    )
    return replace(method, extractor=extractor, channels=method.channels + added)
