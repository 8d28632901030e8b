"""Training: vocabularies from a sample, then a vector a clip, then the classifier."""

import tempfile
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from motionwords.errors import LabelError, OutputError, VideoError
from motionwords.extraction import Extraction
from motionwords.model.classifier import fit_classifier
from motionwords.model.encoder import ChannelEncoder, Encoder, add_up
from motionwords.model.examples import Example, thin, ties
from motionwords.model.method import Channel, Method
from motionwords.model.settings import Settings
from motionwords.model.trained import Model, tally_sources
from motionwords.words.arrays import Floats

Result = TypeVar("Result")

MOST_VECTOR_BYTES_IN_MEMORY = 256 * 2**20


def fit_model(
    extraction: Extraction,
    settings: Settings,
    method: Method,
    examples: Sequence[Example],
    title: str = "Learning",
) -> Model:
    """Learn everything from these surveyed examples, and from nothing else."""
    encoder = learn_encoder(extraction, method, examples, settings.seed, title)
    sources = [example.source for example in examples]
    tallied = tally_sources(extraction, method.extractor, encoder, sources, f"{title}: clips")
    vectors = empty_vectors(len(examples), encoder.width)
    for row, described in enumerate(every(tallied)):
        vectors[row] = encoder.unnormalised(add_up(described.results))
    encoder = encoder.fit_normalise(vectors)

    labels = sorted({example.label for example in examples})
    numbers = {label: number for number, label in enumerate(labels)}
    classes = np.array([numbers[example.label] for example in examples])
    classifier = fit_classifier(vectors, classes, ties(examples), c=method.c, seed=settings.seed)
    return Model(settings, method.extractor, encoder, tuple(labels), classifier)


def learn_encoder(
    extraction: Extraction, method: Method, examples: Sequence[Example], seed: int, title: str
) -> Encoder:
    """Learn each channel's projection and vocabulary from the examples' samples."""
    lessons = [(channel, training_sample(channel, examples, seed)) for channel in method.channels]
    learned = extraction.map(partial(_learn, seed), lessons, title=f"{title}: words")
    return Encoder(tuple(every(learned)))


def training_sample(channel: Channel, examples: Sequence[Example], seed: int) -> NDArray[Any]:
    """The descriptors that a channel learns from."""
    sample = np.concatenate([example.sample[channel.name] for example in examples])
    if len(sample) < 2:
        raise LabelError(
            f"{examples[0].name} and the other training clips give no {channel.name} "
            "descriptors. Check that something moves in them, and that they last a second."
        )
    return thin(sample, channel.sample, seed)


def empty_vectors(count: int, width: int) -> Floats:
    """Room for clip vectors: in memory, or in a temporary file if they are many."""
    if count * width * 4 <= MOST_VECTOR_BYTES_IN_MEMORY:
        return np.empty((count, width), np.float32)
    try:
        with tempfile.TemporaryFile() as file:
            row = bytes(width * 4)
            file.writelines(row for _ in range(count))  # a full disk must fail here, not later
            file.flush()
            return np.asarray(np.memmap(file, np.float32, "r+", shape=(count, width)))
    except OSError as error:
        raise OutputError(
            f"{tempfile.gettempdir()}: cannot hold the clip vectors ({error.strerror}). "
            "Free some space, or set TMPDIR to another folder."
        ) from error


def every(results: Iterable[Result | VideoError]) -> Iterable[Result]:
    """The results, where none may be missing: raises the first error among them."""
    for result in results:
        if isinstance(result, VideoError):
            raise result
        yield result


def _learn(seed: int, lesson: tuple[Channel, NDArray[Any]]) -> ChannelEncoder:
    return ChannelEncoder.learn(*lesson, seed)
