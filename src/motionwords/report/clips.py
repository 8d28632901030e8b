"""The report on clips: what was measured, which clips went wrong, and what would help."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from motionwords.evaluation import measures
from motionwords.evaluation.clips import Answer, Evaluation
from motionwords.evaluation.learning import Duel, Step, duel
from motionwords.extraction import Extraction
from motionwords.model.examples import span_of
from motionwords.report.page import write_page
from motionwords.report.previews import thumbnail
from motionwords.report.timelines import charts_of

MOST_THUMBNAILS = 300


class Rate(NamedTuple):
    """How many clips of one class or group there were, and the share that was right."""

    name: Hashable
    clips: int
    right: float


@dataclass(frozen=True)
class Findings:
    """One method's part of a report. The `curve` ends with the evaluation on all the labels."""

    curve: Sequence[Step]

    @property
    def evaluation(self) -> Evaluation:
        return self.curve[-1].evaluation

    @cached_property
    def surest_first(self) -> list[tuple[int, Answer]]:
        """Each answer with its position, which is the same for every method."""
        return sorted(enumerate(self.evaluation.clips), key=lambda own: -own[1].confidence)

    @property
    def mistakes(self) -> list[tuple[int, Answer]]:
        return [(number, answer) for number, answer in self.surest_first if not answer.right]

    @cached_property
    def cells(self) -> dict[tuple[int, int], list[tuple[int, Answer]]]:
        """The answers in each cell of the confusion matrix that has any."""
        position = {label: index for index, label in enumerate(self.evaluation.labels)}
        cells = defaultdict(list)
        for number, answer in self.surest_first:
            cells[position[answer.label], position[answer.predicted]].append((number, answer))
        return cells

    @property
    def classes(self) -> list[Rate]:
        return _rates((clip.label, clip.right) for clip in self.evaluation.clips)

    @property
    def groups(self) -> list[Rate]:
        return _rates((clip.group, clip.right) for clip in self.evaluation.clips if clip.group)

    @property
    def bins(self) -> list[measures.ConfidenceBin]:
        clips = self.evaluation.clips
        return measures.confidence_bins([c.confidence for c in clips], [c.right for c in clips])

    @property
    def last_doubling(self) -> Duel | None:
        """All the labels against half of them."""
        return duel(self.evaluation, self.curve[-2].evaluation) if len(self.curve) > 1 else None


def write_clip_report(
    extraction: Extraction,
    path: Path,
    origin: str,
    findings: Sequence[Findings],
    left_out: Sequence[str] = (),
) -> None:
    """Write the page for one or more methods that were evaluated on the same folds."""
    clips = findings[0].evaluation.clips
    chosen = choose_thumbnails(findings)
    made = extraction.map(thumbnail, [clips[number].source for number in chosen], title="Previews")
    best = max((own.evaluation for own in findings), key=lambda evaluation: evaluation.accuracy)
    write_page(
        path,
        "clips.html",
        origin=origin,
        findings=findings,
        left_out=left_out,
        best=best,
        duels=[duel(best, own.evaluation) for own in findings],
        thumbnails={n: own for n, own in zip(chosen, made, strict=True) if isinstance(own, str)},
        span_of=span_of,
        charts_of=charts_of,
    )


def choose_thumbnails(findings: Sequence[Findings]) -> list[int]:
    """The positions of the clips to show: the surest mistakes, then some of every cell."""
    mistakes = _in_turns(own.mistakes for own in findings)[: MOST_THUMBNAILS // 3]
    others = _in_turns(cell for own in findings for cell in own.cells.values())
    return list(dict.fromkeys(mistakes + others))[:MOST_THUMBNAILS]


def _in_turns(lists: Iterable[list[tuple[int, Answer]]]) -> list[int]:
    return [own[0] for own in chain.from_iterable(zip_longest(*lists)) if own]


def _rates(outcomes: Iterable[tuple[Hashable, bool]]) -> list[Rate]:
    """A rate for each name, the weakest first."""
    by_name = defaultdict(list)
    for name, right in outcomes:
        by_name[name].append(right)
    rates = [Rate(name, len(own), sum(own) / len(own)) for name, own in by_name.items()]
    return sorted(rates, key=lambda rate: (rate.right, str(rate.name)))
