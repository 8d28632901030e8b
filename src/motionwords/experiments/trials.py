"""Cross-validation for many related methods: shared vocabularies, and results kept on disk."""

import hashlib
import json
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from motionwords import __version__
from motionwords.errors import MotionwordsWarning, VideoError
from motionwords.evaluation.protocol import Protocol
from motionwords.extraction import Extraction
from motionwords.files import write_bytes
from motionwords.model.classifier import fit_classifier
from motionwords.model.encoder import ChannelEncoder, Encoder, add_up
from motionwords.model.examples import Example, check_classes, span_of, survey, ties
from motionwords.model.fitting import every, training_sample
from motionwords.model.method import Channel, Method
from motionwords.model.trained import tally_sources
from motionwords.splits import Fold
from motionwords.video.frames import REVISION
from motionwords.words.arrays import Floats


@dataclass(frozen=True)
class Score:
    """One method under one protocol. `rows` are the tested examples, fold after fold.

    `words` and `igp` are the first channel's, as means over the folds. `word_seconds` is a fold's
    time to learn its words, and `svm_seconds` to normalise, train and predict. Those are medians,
    because a process's first fold also loads libraries.
    """

    rows: list[int]
    truth: list[str]
    predicted: list[str]
    words: float
    igp: float | None
    word_seconds: float
    svm_seconds: float

    @property
    def right(self) -> NDArray[np.bool_]:
        """Whether each answer is its label."""
        return np.array(self.truth) == np.array(self.predicted)

    @property
    def accuracy(self) -> float:
        """The share of right answers."""
        return float(self.right.mean())

    @property
    def class_rates(self) -> dict[str, float]:
        """Each class's share of right answers."""
        truth = np.array(self.truth)
        return {label: float(self.right[truth == label].mean()) for label in sorted({*self.truth})}

    @property
    def mean_rate(self) -> float:
        """The mean of the classes' rates."""
        return fmean(self.class_rates.values())


class _Lesson(NamedTuple):
    """What one fold learns from: a sample a channel, and the first sample's nearest neighbours."""

    samples: list[NDArray[Any]]
    nearest: NDArray[np.intp] | None


class _Learned(NamedTuple):
    encoder: Encoder
    igp: float | None
    seconds: float


class Bench:
    """The usable examples of a data set, and the trials on them.

    Each finished trial is a file in `steps`, named for everything that it depends on. A run that
    was interrupted finds them there; one with other data or settings does not.
    """

    def __init__(
        self,
        extraction: Extraction,
        method: Method,
        examples: Sequence[Example],
        *,
        origin: str,
        steps: Path,
        seed: int,
    ) -> None:
        check_classes(examples, origin)
        self.examples = survey(extraction, method, examples, seed)
        check_classes(self.examples, origin)
        self.extraction, self.origin, self.seed = extraction, origin, seed
        self.labels = sorted({example.label for example in self.examples})
        self._steps = steps
        self._surveys = {_survey_key(method): self.examples}
        self._nearest: dict[str, list[NDArray[np.intp]]] = {}

    def score(
        self,
        title: str,
        protocol: Protocol,
        *methods: Method,
        igp: bool = False,
        teachers: int | None = None,
    ) -> list[Score]:
        """Score each method. All use the first one's descriptors and words, or some channels.

        `igp` measures the in-group proportion too. With `teachers`, words are learned from only
        that many of a fold's training groups.
        """
        clips = [(own.digest, span_of(own.source), own.label, own.group) for own in self.examples]
        folds = [fold.test.tolist() for fold in protocol.folds]
        trial = repr((__version__, REVISION, self.seed, clips, folds, methods, igp, teachers))
        step = self._steps / f"{hashlib.sha256(trial.encode()).hexdigest()[:20]}.json"
        with suppress(OSError, ValueError, TypeError):
            return [Score(**saved) for saved in json.loads(step.read_bytes())]

        learned = self._learn(title, protocol, methods[0], igp, teachers)
        by_fold = [
            list(self._test(f"{title}: fold {number}", methods, fold, own))
            for number, (fold, own) in enumerate(zip(protocol.folds, learned, strict=True), 1)
        ]
        scores = [_pool(own) for own in zip(*by_fold, strict=True)]
        write_bytes(step, json.dumps([asdict(score) for score in scores]).encode())
        return scores

    def _learn(
        self, title: str, protocol: Protocol, method: Method, igp: bool, teachers: int | None
    ) -> list[_Learned]:
        """Every fold's vocabularies, side by side on the workers."""
        examples, groups = self._surveyed(method), ties(self.examples)
        samples = []
        for train, _ in protocol.folds:
            rows = train[np.isin(groups[train], np.unique(groups[train])[:teachers])]
            taught = [examples[row] for row in rows]
            samples.append([training_sample(own, taught, self.seed) for own in method.channels])

        key = repr((_survey_key(method), protocol.description, teachers))
        if igp and key not in self._nearest:
            found = self.extraction.map(_nearest, [own[0] for own in samples], title="Neighbours")
            self._nearest[key] = list(every(found))
        lessons = [
            _Lesson(own, self._nearest[key][fold] if igp else None)
            for fold, own in enumerate(samples)
        ]
        job = partial(_learn, method.channels, self.seed)
        return list(every(self.extraction.map(job, lessons, title=f"{title}: words")))

    def _surveyed(self, method: Method) -> list[Example]:
        key = _survey_key(method)
        if key not in self._surveys:
            with warnings.catch_warnings(action="ignore", category=MotionwordsWarning):  # said once
                usable = survey(self.extraction, method, self.examples, self.seed)
            if [own.digest for own in usable] != [own.digest for own in self.examples]:
                raise VideoError(f"{self.origin}: a video changed during the run. Run it again.")
            self._surveys[key] = usable
        return self._surveys[key]

    def _test(
        self, title: str, methods: Sequence[Method], fold: Fold, learned: _Learned
    ) -> Iterator[Score]:
        encoder, sources = learned.encoder, [example.source for example in self.examples]
        tallied = tally_sources(self.extraction, methods[0].extractor, encoder, sources, title)
        vectors = np.array([encoder.unnormalised(add_up(own.results)) for own in every(tallied)])
        names = [part.channel.name for part in encoder.parts]
        parts = dict(zip(names, encoder.parts, strict=True))
        blocks = dict(zip(names, encoder.split(vectors), strict=True))
        for method in methods:
            chosen = Encoder(
                tuple(replace(parts[own.name], channel=own) for own in method.channels)
            )
            joined = np.hstack([blocks[own.name] for own in method.channels])
            started = time.perf_counter()
            predicted = self._classify(chosen, joined, fold, method.c)
            yield Score(
                rows=fold.test.tolist(),
                truth=[self.examples[row].label for row in fold.test],
                predicted=predicted,
                words=len(encoder.parts[0].vocabulary),
                igp=learned.igp,
                word_seconds=learned.seconds,
                svm_seconds=time.perf_counter() - started,
            )

    def _classify(self, encoder: Encoder, vectors: Floats, fold: Fold, c: float) -> list[str]:
        taught, training = [self.examples[row] for row in fold.train], vectors[fold.train]
        labels, classes = np.unique([example.label for example in taught], return_inverse=True)
        encoder = encoder.fit_normalise(training)
        classifier = fit_classifier(training, classes, ties(taught), c=c, seed=self.seed)
        blocks = zip(encoder.parts, encoder.split(vectors[fold.test]), strict=True)
        testing = np.hstack([part.normalise(block) for part, block in blocks])
        return labels[classifier.scores(testing).argmax(axis=1)].tolist()


def with_words(method: Method, **changes: Any) -> Method:
    """The method with some fields of its first channel changed."""
    first, *others = method.channels
    return replace(method, channels=(replace(first, **changes), *others))


def _survey_key(method: Method) -> str:
    return repr((method.extractor, [(own.name, own.sample) for own in method.channels]))


def _nearest(sample: NDArray[Any]) -> NDArray[np.intp]:
    from motionwords.words.igp import nearest_others

    return nearest_others(sample.astype(np.float32))


def _learn(channels: Sequence[Channel], seed: int, lesson: _Lesson) -> _Learned:
    from motionwords.words.igp import mean_igp

    started = time.perf_counter()
    pairs = zip(channels, lesson.samples, strict=True)
    encoder = Encoder(tuple(ChannelEncoder.learn(*pair, seed) for pair in pairs))
    seconds = time.perf_counter() - started
    if lesson.nearest is None:
        return _Learned(encoder, None, seconds)
    first = encoder.parts[0]
    words = first.vocabulary.nearest(first.points(lesson.samples[0]))
    return _Learned(encoder, mean_igp(words, lesson.nearest), seconds)


def _pool(folds: Sequence[Score]) -> Score:
    igps = [fold.igp for fold in folds if fold.igp is not None]
    return Score(
        rows=[row for fold in folds for row in fold.rows],
        truth=[label for fold in folds for label in fold.truth],
        predicted=[label for fold in folds for label in fold.predicted],
        words=fmean(fold.words for fold in folds),
        igp=fmean(igps) if igps else None,
        word_seconds=median(fold.word_seconds for fold in folds),
        svm_seconds=median(fold.svm_seconds for fold in folds),
    )
