"""Training and evaluating, from labelled clips to the result."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from motionwords.api.recordings import recordings_of, survey_spans
from motionwords.evaluation.clips import Evaluation, cross_validate
from motionwords.evaluation.protocol import Protocol, choose_protocol
from motionwords.evaluation.spans import choose_span_protocol, cross_validate_spans
from motionwords.extraction import Compute, Extraction
from motionwords.labels import Dataset, ReadOptions, fold_keys, read_dataset
from motionwords.model.examples import Example, check_classes, survey, warn
from motionwords.model.fitting import fit_model
from motionwords.model.method import Method
from motionwords.model.settings import Settings
from motionwords.model.trained import Model
from motionwords.timeline.learning import learn_spans
from motionwords.timeline.truth import Recording

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Labelled:
    """Examples, a name for them in messages, and the data set that they came from, if any.

    Where the examples are spans, `recordings` has the videos that they lie in.
    """

    examples: Sequence[Example]
    origin: str
    dataset: Dataset | None = None
    recordings: Sequence[Recording] = ()

    @property
    def inputs(self) -> list[Path]:
        """The files that no output may replace."""
        return [*self.dataset.files, *self.dataset.videos] if self.dataset else []


@dataclass(frozen=True)
class Training:
    """A model, and how many clips of each class it learned from."""

    model: Model
    counts: dict[str, int]


@dataclass(frozen=True)
class Trial:
    """An evaluation, and what it would take to repeat it."""

    settings: Settings
    examples: Sequence[Example]
    protocol: Protocol
    evaluation: Evaluation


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
    return Labelled(
        examples, ", ".join(os.fspath(source) for source in data), dataset, recordings_of(dataset)
    )


def train(labelled: Labelled, settings: Settings, compute: Compute) -> Training:
    """Learn from every usable example that the labels do not set aside for testing."""
    kept = [example for example in labelled.examples if example.split != "test"]
    if 0 < len(kept) < len(labelled.examples):
        warn(f"Left out the {len(labelled.examples) - len(kept)} clips of the test split.")
        recordings = [own for own in labelled.recordings if own.split != "test"]
        labelled = replace(labelled, examples=kept, recordings=recordings)
    method = settings.resolve()
    with Extraction(compute) as extraction:
        examples, recordings = usable(extraction, labelled, method, settings.seed)
        model = fit_model(extraction, settings, method, examples)
        if recordings:
            model = learn_spans(extraction, model, recordings)
    return Training(model, dict(sorted(Counter(example.label for example in examples).items())))


def evaluate(labelled: Labelled, settings: Settings, compute: Compute) -> Evaluation:
    """Cross-validate by the most honest protocol that the labels allow."""
    with Extraction(compute) as extraction:
        return try_methods(extraction, labelled, [settings])[0].evaluation


def try_methods(
    extraction: Extraction, labelled: Labelled, choices: Sequence[Settings]
) -> list[Trial]:
    """Cross-validate each choice on the same folds, of the examples that all of them can use."""
    methods, seed = [settings.resolve() for settings in choices], choices[0].seed
    surveys, (recordings, *_) = zip(
        *(usable(extraction, labelled, method, seed) for method in methods), strict=True
    )
    shared = set.intersection(*({example.source for example in own} for own in surveys))
    surveys = tuple([example for example in own if example.source in shared] for own in surveys)
    protocol: Protocol
    validate: Callable[[Settings, Method, Sequence[Example]], Evaluation]
    if recordings:
        protocol = folds = choose_span_protocol(surveys[0], recordings, labelled.origin, seed)
        validate = partial(cross_validate_spans, extraction, recordings=recordings, protocol=folds)
    else:
        protocol = choose_protocol(surveys[0], labelled.origin, seed)
        validate = partial(cross_validate, extraction, protocol=protocol)
    return [
        Trial(settings, examples, protocol, validate(settings, method, examples))
        for settings, method, examples in zip(choices, methods, surveys, strict=True)
    ]


def usable(
    extraction: Extraction, labelled: Labelled, method: Method, seed: int
) -> tuple[list[Example], list[Recording]]:
    """Survey the examples, and the recordings if there are any."""
    if not labelled.recordings:
        return usable_examples(extraction, labelled, method, seed), []
    examples, recordings = labelled.examples, labelled.recordings
    return survey_spans(extraction, method, examples, recordings, labelled.origin, seed)


def usable_examples(
    extraction: Extraction, labelled: Labelled, method: Method, seed: int
) -> list[Example]:
    """Survey the examples. Too few is an error, before the long work if it shows by then."""
    check_classes(labelled.examples, labelled.origin)
    examples = survey(extraction, method, labelled.examples, seed)
    check_classes(examples, labelled.origin)
    return examples
