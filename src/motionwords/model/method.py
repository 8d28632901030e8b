"""A method is a choice of parts: an extractor, a recipe for each of its channels, and a C."""

import math
from dataclasses import dataclass

from motionwords.errors import SettingError
from motionwords.features.descriptors import Extractor
from motionwords.words.clustering import CLUSTERINGS
from motionwords.words.encoding import ENCODINGS
from motionwords.words.normalisation import NORMALISATIONS

MOST_WORDS = 20_000


@dataclass(frozen=True)
class Channel:
    """How one kind of descriptor becomes a part of the clip vector.

    About `sample` descriptors from the training clips teach a projection to `components` values
    (None: no projection; the last `kept` columns bypass it) and a vocabulary of `words` (None:
    the clustering's own choice). The encoded, normalised vector is multiplied by `weight`.

    A descriptor counts exp(`emphasis` z) times, where z is its first kept column, standardised.
    """

    name: str
    clustering: str = "gmm"
    words: int | None = None
    components: int | None = None
    kept: int = 0
    emphasis: float = 0.0
    encoding: str = "fisher"
    normalisation: str = "power+l2"
    weight: float = 1.0
    sample: int = 12_000

    def __post_init__(self) -> None:
        for setting, value, known in (
            ("vocabulary", self.clustering, CLUSTERINGS),
            ("encoding", self.encoding, ENCODINGS),
            ("normalisation", self.normalisation, NORMALISATIONS),
        ):
            if value not in known:
                raise SettingError(f"There is no {setting} {value!r}. Use {', '.join(known)}.")
        if self.words is not None and not 1 <= self.words <= MOST_WORDS:
            raise SettingError(f"words is {self.words}. Give a number from 1 to {MOST_WORDS:,}.")


@dataclass(frozen=True)
class Method:
    """`c` is the linear SVM's penalty for a training clip on the wrong side of its margin."""

    name: str
    extractor: Extractor
    channels: tuple[Channel, ...]
    c: float = 10.0

    def __post_init__(self) -> None:
        if not 0 < self.c < math.inf:
            raise SettingError(f"C is {self.c}. Give a number above 0.")
