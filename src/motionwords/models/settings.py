"""What a user may choose, and the method that those choices come to."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Integral

from motionwords.errors import SettingError
from motionwords.models.default import APPEARANCE, appearance_recipe, dense
from motionwords.models.method import Method, Recipe
from motionwords.models.published import hoirm, sift
from motionwords.models.shots import MOTION
from motionwords.records import Region
from motionwords.tracking.regions import as_regions
from motionwords.words.encoder import Channel, Encoder

METHODS: dict[str, Callable[..., Method]] = {"dense": dense, "hoirm": hoirm, "sift": sift}
"""Each is called with `tuned` and `keep_direction`."""


@dataclass(frozen=True)
class Settings:
    """The options of `train` and `evaluate`. None leaves a choice to the method or to training."""

    method: str = "dense"
    tuned: bool = False
    appearance: bool = False
    weights: str | None = None
    keep_direction: bool | None = None
    vocabulary: str | None = None
    words: int | None = None
    encoding: str | None = None
    normalize: str | None = None
    channels: tuple[str, ...] | None = None
    c: float | None = None
    region: tuple[Region, ...] = ()
    partial: bool | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise SettingError(f"There is no method {self.method!r}. Use {', '.join(METHODS)}.")
        if self.weights is not None:
            object.__setattr__(self, "weights", str(self.weights))
        object.__setattr__(self, "region", as_regions(self.region))
        if self.channels is not None:
            names = [self.channels] if isinstance(self.channels, str) else self.channels
            object.__setattr__(self, "channels", tuple(names))
        if not (isinstance(self.seed, Integral) and 0 <= self.seed < 2**32):
            raise SettingError(f"seed is {self.seed!r}. Give a whole number from 0 to 2**32 - 1.")

    def resolve(self) -> Method:
        """The method with every swap applied."""
        keeps = bool(self.keep_direction)
        method = METHODS[self.method](tuned=self.tuned, keep_direction=keeps)
        recipes = list(method.recipes)
        if self.appearance or self.weights:
            recipes.append(appearance_recipe(method, self.weights, keep_direction=keeps))
        known = [channel.name for recipe in recipes for channel in recipe.channels]
        if unknown := sorted(set(self.channels or ()) - set(known)):
            raise SettingError(
                f"{method.name} has no channel {unknown[0]!r}. Choose from {', '.join(known)}."
            )
        first, *others = filter(None, map(self._swapped, recipes))
        c = method.c if self.c is None else float(self.c)
        swaps = self.vocabulary, self.words, self.encoding, self.normalize, self.channels
        extras = () if any(swaps) else method.extras  # they would blur a comparison
        return replace(method, recipes=(replace(first, name=MOTION), *others), c=c, extras=extras)

    def _swapped(self, recipe: Recipe) -> Recipe | None:
        """The recipe with its chosen channels. Asking for other words means learning them."""
        chosen = [one for one in recipe.channels if one.name in (self.channels or ())]
        if not chosen and (recipe.name == APPEARANCE or not self.channels):  # it was asked for
            chosen = list(recipe.channels)
        swapped = {channel.name: self._swap_parts(channel) for channel in chosen}
        encoder = None
        if (recipe.for_clips() if self.vocabulary or self.words else recipe).encoder:
            assert recipe.encoder
            parts = (part for part in recipe.encoder.parts if part.channel.name in swapped)
            encoder = Encoder(tuple(replace(p, channel=swapped[p.channel.name]) for p in parts))
        return (
            replace(recipe, channels=tuple(swapped.values()), encoder=encoder) if swapped else None
        )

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
