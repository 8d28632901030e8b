"""Cross-validation over clips."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from motionwords.evaluation import measures
from motionwords.evaluation.protocol import Protocol
from motionwords.extraction import Extraction, Source
from motionwords.model.examples import Example, span_of
from motionwords.model.fitting import every, fit_model
from motionwords.model.method import Method
from motionwords.model.settings import Settings
from motionwords.model.trained import Model
from motionwords.splits import Indices


@dataclass(frozen=True)
class Answer:
    """What a model that had not seen this clip, nor its group, made of it."""

    path: str
    label: str
    predicted: str
    fold: int
    confidence: float
    unfamiliar: bool
    group: str | None
    source: Source = field(repr=False, compare=False)

    @property
    def right(self) -> bool:
        """Whether the prediction is the label."""
        return self.predicted == self.label


@dataclass(frozen=True)
class Evaluation:
    """Held-out answers and their measures. Rates are from 0 to 1."""

    method: str
    protocol: str
    clips: tuple[Answer, ...] = field(repr=False)

    @cached_property
    def labels(self) -> list[str]:
        """Every label that was true or predicted, sorted."""
        return sorted({label for clip in self.clips for label in (clip.label, clip.predicted)})

    @cached_property
    def confusion(self) -> list[list[int]]:
        """Counts of clips: a row a true label, a column a predicted one."""
        position = {label: index for index, label in enumerate(self.labels)}
        counts = [[0] * len(position) for _ in position]
        for clip in self.clips:
            counts[position[clip.label]][position[clip.predicted]] += 1
        return counts

    @property
    def accuracy(self) -> float:
        """The share of clips that got their label."""
        return sum(self._right) / len(self.clips)

    @property
    def class_rates(self) -> dict[str, float]:
        """The accuracy on each class that was tested."""
        rows = enumerate(zip(self.labels, self.confusion, strict=True))
        return {label: row[index] / sum(row) for index, (label, row) in rows if any(row)}

    @property
    def balanced_accuracy(self) -> float:
        """The mean of the classes' rates."""
        return float(np.mean(list(self.class_rates.values())))

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the accuracy."""
        return measures.accuracy_interval(self._right, [clip.group for clip in self.clips])

    @property
    def calibration_error(self) -> float:
        """How far confidence is from accuracy, on average."""
        return measures.calibration_error([clip.confidence for clip in self.clips], self._right)

    def rows(self) -> list[dict[str, Any]]:
        """A dictionary a clip, as `pandas.DataFrame` takes them."""
        return [
            {name: value for name, value in vars(clip).items() if name != "source"}
            | dict(zip(("start", "end"), span_of(clip.source), strict=True))
            for clip in self.clips
        ]

    def to_dict(self) -> dict[str, Any]:
        """What `evaluate --json` prints."""
        return {
            "method": self.method,
            "protocol": self.protocol,
            "accuracy": self.accuracy,
            "balanced_accuracy": self.balanced_accuracy,
            "interval": list(self.interval),
            "calibration_error": self.calibration_error,
            "labels": self.labels,
            "class_rates": self.class_rates,
            "confusion": self.confusion,
            "clips": self.rows(),
        }

    @property
    def _right(self) -> list[bool]:
        return [clip.right for clip in self.clips]


def cross_validate(
    extraction: Extraction,
    settings: Settings,
    method: Method,
    examples: Sequence[Example],
    protocol: Protocol,
) -> Evaluation:
    """Fit a whole model, vocabulary included, on each fold's training side, and test it."""
    answers: dict[int, Answer] = {}
    for number, (train, test) in enumerate(protocol.folds):
        title = f"Fold {number + 1} of {len(protocol.folds)}"
        model = fit_model(extraction, settings, method, [examples[row] for row in train], title)
        answers |= answer_fold(extraction, model, examples, test, number, title)
    in_order = tuple(answers[row] for row in sorted(answers))
    return Evaluation(method.name, protocol.description, in_order)


def answer_fold(
    extraction: Extraction,
    model: Model,
    examples: Sequence[Example],
    rows: Indices,
    fold: int,
    title: str,
) -> dict[int, Answer]:
    """The model's answer for each of the examples in `rows`."""
    predictions = model.predict(extraction, [examples[row].source for row in rows], title)
    answers = {}
    for row, prediction in zip(rows, every(predictions), strict=True):
        example = examples[row]
        answers[row] = Answer(
            example.name,
            example.label,
            prediction.label,
            fold,
            prediction.confidence,
            prediction.unfamiliar,
            example.group,
            example.source,
        )
    return answers
