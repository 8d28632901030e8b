"""What a user may choose, and the method that those choices come to."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Integral

from motionwords.errors import SettingError
from motionwords.features.region import as_region, in_region
from motionwords.model.default import dense, with_appearance
from motionwords.model.method import Channel, Method
from motionwords.model.published import hoirm, sift
from motionwords.records import Box

METHODS: dict[str, Callable[..., Method]] = {"dense": dense, "hoirm": hoirm, "sift": sift}
"""Each is called with `tuned` and `keep_direction`."""


@dataclass(frozen=True)
class Settings:
    """The options of `train` and `evaluate`. None leaves a part as the method has it."""

    method: str = "dense"
    tuned: bool = False
    appearance: bool = False
    weights: str | None = None
    keep_direction: bool = False
    vocabulary: str | None = None
    words: int | None = None
    encoding: str | None = None
    normalize: str | None = None
    channels: tuple[str, ...] | None = None
    c: float | None = None
    region: Box | None = None
    partial: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise SettingError(f"There is no method {self.method!r}. Use {', '.join(METHODS)}.")
        if self.weights is not None:
            object.__setattr__(self, "weights", str(self.weights))
        if self.region is not None:
            object.__setattr__(self, "region", as_region(self.region))
        if self.channels is not None:
            names = [self.channels] if isinstance(self.channels, str) else self.channels
            object.__setattr__(self, "channels", tuple(names))
        if not (isinstance(self.seed, Integral) and 0 <= self.seed < 2**32):
            raise SettingError(f"seed is {self.seed!r}. Give a whole number from 0 to 2**32 - 1.")

    def resolve(self) -> Method:
        """The method with every swap applied."""
        method = METHODS[self.method](tuned=self.tuned, keep_direction=self.keep_direction)
        if self.appearance or self.weights:
            method = with_appearance(method, self.weights, keep_direction=self.keep_direction)
        method = replace(method, extractor=in_region(method.extractor, self.region))
        channels = tuple(self._swap_parts(channel) for channel in self._chosen(method))
        return replace(method, channels=channels, c=method.c if self.c is None else float(self.c))

    def _chosen(self, method: Method) -> list[Channel]:
        known = [channel.name for channel in method.channels]
        if unknown := sorted(set(self.channels or ()) - set(known)):
            raise SettingError(
                f"{method.name} has no channel {unknown[0]!r}. Choose from {', '.join(known)}."
            )
        return [channel for channel in method.channels if channel.name in (self.channels or known)]

    def _swap_parts(self, channel: Channel) -> Channel:
        if channel.encoding == "mean":  # it has no words to swap
            return channel
        words = channel.words if self.vocabulary in (None, channel.clustering) else None
        return replace(
            channel,
            clustering=self.vocabulary or channel.clustering,
            words=words if self.words is None else int(self.words),
            encoding=self.encoding or channel.encoding,
            normalisation=self.normalize or channel.normalisation,
        )
