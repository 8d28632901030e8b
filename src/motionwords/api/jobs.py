"""Training and evaluating, from labelled clips to the result."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from motionwords.evaluation.clips import Evaluation, cross_validate
from motionwords.evaluation.protocol import choose_protocol
from motionwords.extraction import Compute, Extraction
from motionwords.labels import Dataset, ReadOptions, fold_keys, read_dataset
from motionwords.model.examples import Example, check_classes, survey, warn
from motionwords.model.fitting import fit_model
from motionwords.model.method import Method
from motionwords.model.settings import Settings
from motionwords.model.trained import Model

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Labelled:
    """Examples, a name for them in messages, and the data set that they came from, if any."""

    examples: Sequence[Example]
    origin: str
    dataset: Dataset | None = None

    @property
    def inputs(self) -> list[Path]:
        """The files that no output may replace."""
        return [*self.dataset.files, *self.dataset.videos] if self.dataset else []


@dataclass(frozen=True)
class Training:
    """A model, and how many clips of each class it learned from."""

    model: Model
    counts: dict[str, int]


def read_labelled(data: Sequence[PathLike], options: ReadOptions) -> Labelled:
    """Read folders or label files, passing on the reader's warnings."""
    dataset = read_dataset([Path(source) for source in data], options)
    for text in dataset.warnings:
        warn(text)
    keys = fold_keys(dataset)
    examples = []
    for clip in dataset.clips:
        name, key = dataset.shown(clip.path), keys[clip.path]
        is_tied = key != name or clip.start is not None
        if clip.label is not None:
            examples.append(Example(clip, clip.label, name, key if is_tied else None, clip.split))
    return Labelled(examples, ", ".join(map(os.fspath, data)), dataset)


def train(labelled: Labelled, settings: Settings, compute: Compute) -> Training:
    """Learn from every usable example that the labels do not set aside for testing."""
    kept = [example for example in labelled.examples if example.split != "test"]
    if 0 < len(kept) < len(labelled.examples):
        warn(f"Left out the {len(labelled.examples) - len(kept)} clips of the test split.")
        labelled = replace(labelled, examples=kept)
    method = settings.resolve()
    with Extraction(compute) as extraction:
        examples = usable_examples(extraction, labelled, method, settings.seed)
        model = fit_model(extraction, settings, method, examples)
    return Training(model, dict(sorted(Counter(example.label for example in examples).items())))


def evaluate(labelled: Labelled, settings: Settings, compute: Compute) -> Evaluation:
    """Cross-validate by the most honest protocol that the labels allow."""
    method = settings.resolve()
    with Extraction(compute) as extraction:
        examples = usable_examples(extraction, labelled, method, settings.seed)
        protocol = choose_protocol(examples, labelled.origin, settings.seed)
        return cross_validate(extraction, settings, method, examples, protocol)


def usable_examples(
    extraction: Extraction, labelled: Labelled, method: Method, seed: int
) -> list[Example]:
    """Survey the examples. Too few is an error, before the long work if it shows by then."""
    check_classes(labelled.examples, labelled.origin)
    examples = survey(extraction, method, labelled.examples, seed)
    check_classes(examples, labelled.origin)
    return examples
