"""A trained model, and its answers for clips."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from motionwords.errors import VideoError
from motionwords.extraction import Described, Extraction, Piece, Source
from motionwords.features.descriptors import Extractor
from motionwords.model.classifier import Classifier
from motionwords.model.encoder import Encoder, Tally, add_up
from motionwords.model.settings import Settings
from motionwords.model.spans import SpanModel
from motionwords.records import Clip, Prediction
from motionwords.words.arrays import Floats

MOTIONLESS = "shows no motion."


@dataclass(frozen=True)
class Model:
    """Everything that a model file holds. `labels` are in the order of the classifier's rows.

    `settings` are what the user asked for; answers depend only on the parts, as they were resolved
    then. `numeric_labels` says that Python gave the labels as numbers, which they spell. `spans` is
    what timelines gain from labelled spans.
    """

    settings: Settings
    extractor: Extractor
    encoder: Encoder
    labels: tuple[str, ...]
    classifier: Classifier
    numeric_labels: bool = False
    spans: SpanModel | None = None

    def answer(self, vector: Floats, name: str, warnings: Sequence[str] = ()) -> Prediction:
        """The prediction for one clip vector."""
        probabilities = self.classifier.probabilities(vector)
        best = int(probabilities.argmax())
        return Prediction(
            path=name,
            label=self.labels[best],
            confidence=float(probabilities[best]),
            scores=dict(zip(self.labels, probabilities.tolist(), strict=True)),
            unfamiliar=bool(
                self.classifier.familiarity(vector) <= self.classifier.least_familiarity
            ),
            warnings=tuple(warnings),
        )

    def predict(
        self, extraction: Extraction, sources: Sequence[Source], title: str = "Predicting"
    ) -> Iterator[Prediction | VideoError]:
        """A prediction for each source in turn, or the reason why there is none."""
        tallied = tally_sources(extraction, self.extractor, self.encoder, sources, title)
        for source, described in zip(sources, tallied, strict=True):
            if isinstance(described, VideoError):
                yield described
                continue
            tally = add_up(described.results)
            notes = described.warnings + (() if tally[0].any() else (MOTIONLESS,))
            yield self.answer(self.encoder.vector(tally), name_of(source), notes)


def tally_sources(
    extraction: Extraction,
    extractor: Extractor,
    encoder: Encoder,
    sources: Iterable[Source],
    title: str,
) -> Iterator[Described[Tally] | VideoError]:
    """Each source's word statistics, a tally a piece, worked out by the workers."""
    return extraction.describe(extractor, sources, partial(_tally, encoder), title=title)


def name_of(source: Source) -> str:
    """What to call a source in a result or a message."""
    return str(source.path) if isinstance(source, Clip) else "(frames in memory)"


def _tally(encoder: Encoder, piece: Piece) -> Tally:
    return encoder.tally(piece.description)
