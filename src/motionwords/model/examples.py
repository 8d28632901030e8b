"""The first pass over labelled clips: which can be read, and a bounded sample of each."""

import math
import warnings
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from motionwords.errors import LabelError, MotionwordsWarning, VideoError
from motionwords.extraction import Extraction, Outcome, Piece, Source
from motionwords.model.method import Method
from motionwords.model.trained import name_of
from motionwords.records import Clip
from motionwords.splits import Indices, tie

Sample = Mapping[str, NDArray[Any]]

_SPARE = 1.5  # clips differ in length, and a fold has only some of them


@dataclass(frozen=True)
class Example:
    """A labelled source. `name` is for results. `survey` fills in the `digest` and `sample`."""

    source: Source
    label: str
    name: str
    group: str | None = None
    split: str | None = None
    digest: str | None = None
    sample: Sample = field(default_factory=dict, repr=False, compare=False)


def survey(
    extraction: Extraction, method: Method, examples: Sequence[Example], seed: int
) -> list[Example]:
    """Describe the examples and return those that could be read, with a warning for each other."""
    quotas = {
        channel.name: math.ceil(_SPARE * channel.sample / len(examples))
        for channel in method.channels
    }
    sources = [example.source for example in examples]
    streams = extraction.stream(method.extractor, sources, partial(_sample, quotas, seed))
    usable = []
    for example, pieces in zip(examples, streams, strict=True):
        try:
            usable.append(_surveyed(example, pieces, quotas, seed))
        except VideoError as error:
            warn(f"Left out {error}")
    return usable


def _surveyed(
    example: Example, pieces: Iterable[Outcome[Sample]], quotas: Mapping[str, int], seed: int
) -> Example:
    """Keep the rows with the lowest random keys, so that a long clip needs no more room."""
    random = np.random.default_rng(seed)
    sample: dict[str, NDArray[Any]] = {}
    keys = {name: np.empty(0) for name in quotas}
    notes: dict[str, None] = {}
    for piece in pieces:
        notes |= dict.fromkeys(piece.warnings)
        for name, rows in piece.result.items():
            drawn = np.concatenate([keys[name], random.random(len(rows))])
            kept = np.sort(drawn.argsort()[: quotas[name]])
            keys[name] = drawn[kept]
            sample[name] = np.concatenate([sample.get(name, rows[:0]), rows])[kept]
    for text in notes:
        warn(f"{name_of(example.source)}: {text}")
    return replace(example, digest=piece.digest, sample=sample)


def thin(rows: NDArray[Any], most: int, seed: int) -> NDArray[Any]:
    """A copy of at most `most` of the rows, chosen at random."""
    return rows[np.sort(np.random.default_rng(seed).permutation(len(rows))[:most])]


def ties(examples: Sequence[Example]) -> Indices:
    """One number for all examples that share a group or a file's content."""
    return tie([example.group for example in examples], [example.digest for example in examples])


def check_classes(examples: Sequence[Example], origin: str) -> None:
    """Raise unless there are two classes or more, each of two clips or more."""
    counts = Counter(example.label for example in examples)
    if not counts:
        raise LabelError(
            f"{origin}: has no usable labelled clip. Add videos of two actions or more."
        )
    if len(counts) == 1:
        raise LabelError(
            f"{origin}: has only the class {examples[0].label!r}. Add clips of at least one other "
            "action, such as what happens the rest of the time."
        )
    if lone := [repr(label) for label, count in counts.items() if count == 1]:
        raise LabelError(
            f"{origin}: has only one usable clip of {', '.join(lone)}. "
            "Give each class two clips or more, or leave it out."
        )


def warn(text: str) -> None:
    """Tell the user of something that did not stop the work."""
    warnings.warn(text, MotionwordsWarning, stacklevel=2)


def span_of(source: Source) -> tuple[float | None, float | None]:
    """The start and end of a source, where it is only a part of a video."""
    return (source.start, source.end) if isinstance(source, Clip) else (None, None)


def _sample(quotas: Mapping[str, int], seed: int, piece: Piece) -> Sample:
    # Seeded by content, so that neither a file's name nor its place in the list matters.
    own_seed = zlib.crc32(f"{seed} {piece.digest} {piece.start}".encode())
    return {
        name: thin(piece.description[name].values, quota, own_seed)
        for name, quota in quotas.items()
    }
