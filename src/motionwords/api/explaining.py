"""Explaining a model's answer for one video."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from motionwords.api.spans import check_span
from motionwords.errors import SettingError
from motionwords.extraction import Compute, Extraction, Source
from motionwords.files import check_output
from motionwords.model.evidence import CELL_SECONDS, Marks, weigh_piece
from motionwords.model.examples import span_of, warn
from motionwords.model.fitting import every
from motionwords.model.trained import Model
from motionwords.records import Clip
from motionwords.report.previews import check_not_footage

SUFFIXES = (".mp4", ".gif", ".png")

_MUCH_SCENERY = 1 / 3


@dataclass(frozen=True)
class Explanation:
    """The `label` explained, its probability, and the share of its evidence on still scenery."""

    label: str
    probability: float
    on_scenery: float

    @property
    def title(self) -> str:
        return f"Evidence for {self.label} ({self.probability:.0%} likely)"

    @property
    def note(self) -> str:
        return f"{self.on_scenery:.0%} of it lies where nothing moves"


def explain(
    model: Model,
    source: Source,
    output: Path,
    compute: Compute,
    *,
    label: str | None = None,
    force: bool = False,
) -> Explanation:
    """Draw the evidence for `label`, by default the likeliest, in `output`'s format."""
    check_span(source)
    _check_destination(output, source, force=force)
    if label is not None and label not in model.labels:
        raise SettingError(f"The model has no label {label!r}. Use {', '.join(model.labels)}.")
    with Extraction(compute) as extraction:
        (prediction,) = every(model.predict(extraction, [source]))
        for text in prediction.warnings:
            warn(f"{prediction.path}: {text}")
        label = prediction.label if label is None else label
        weigh = partial(weigh_piece, model, label)
        (weighed,) = every(extraction.describe(model.extractor, [source], weigh, title="Weighing"))
    answer = Explanation(label, prediction.scores[label], 0.0)
    answer = _draw(model, source, np.concatenate(weighed.results), weighed.seconds, answer, output)
    if answer.on_scenery > _MUCH_SCENERY:
        warn(
            f"{prediction.path}: much of the evidence lies where nothing moves, so the model may "
            "have learned the background. Film each action in several places."
        )
    return answer


def _check_destination(output: Path, source: Source, *, force: bool) -> None:
    if output.suffix.lower() not in SUFFIXES:
        raise SettingError(f"{output}: names no picture format. Use {', '.join(SUFFIXES)}.")
    check_output(output, inputs=[source.path] if isinstance(source, Clip) else [], force=force)
    if not force and output.suffix.lower() == ".mp4":
        check_not_footage(output)


def _draw(
    model: Model, source: Source, marks: Marks, seconds: float, answer: Explanation, output: Path
) -> Explanation:
    from motionwords.report.explanation import write_film, write_sheet
    from motionwords.report.heat import Heat
    from motionwords.video.reader import Video

    start, end = span_of(source)
    with Video(source.path if isinstance(source, Clip) else source) as video:
        # The extractor's own sampling holds the region, which the marks are fractions of.
        coarse = replace(model.extractor.sampling, rate=1 / CELL_SECONDS, pixels=200 * 150)
        fine = replace(coarse, rate=25 if output.suffix.lower() == ".mp4" else 12.5)
        height, width = next(video.frames(fine, start, end)).grey.shape
        heat = Heat(marks, start or 0.0, (start or 0.0) + seconds, width / height)
        answer = replace(answer, on_scenery=heat.share_on_scenery(video.frames(coarse, start, end)))
        write = write_sheet if output.suffix.lower() == ".png" else write_film
        write(output, heat, video.frames(fine, start, end), answer.title, answer.note)
    return answer
