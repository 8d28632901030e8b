"""Choosing the most honest folds that the labels allow, saying which they are, and running them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from motionwords.errors import LabelError, warn
from motionwords.labels.values import listed
from motionwords.models.splits import Fold, group_folds, link, linked_groups, stratified_folds
from motionwords.records import Recording
from motionwords.words.arrays import Indices

Result = TypeVar("Result")

_FLATTERS = "so one person may be on both sides, which flatters the result."


@dataclass(frozen=True)
class Protocol:
    """The folds of some recordings, a sentence on them, and one on each way that they leak."""

    summary: str
    folds: list[Fold]
    leaks: tuple[str, ...] = ()

    @property
    def description(self) -> str:
        return " ".join([self.summary, *self.leaks])

    def title(self, number: int) -> str:
        """What a fold's progress is shown as."""
        return f"Fold {number + 1} of {len(self.folds)}"


def cross_validate(
    protocol: Protocol, answer: Callable[[Fold, str], Iterable[Result]]
) -> Iterator[tuple[int, int, Result]]:
    """Each tested row, its fold's number, and its result.

    `answer` gets a fold and a title for its progress. It learns from the training side alone, and
    gives a result for each row of the other.
    """
    for number, fold in enumerate(protocol.folds):
        results = answer(fold, protocol.title(number))
        for row, result in zip(fold.test.tolist(), results, strict=True):
            yield row, number, result


def choose_protocol(recordings: Sequence[Recording], origin: str, seed: int) -> Protocol:
    """The given split; else folds that keep groups apart; else folds that keep only copies apart.

    Recordings of one `digest` are copies.
    """
    are_clips = recordings[0].label is not None
    if protocol := _given_split(recordings, "clips" if are_clips else "recordings"):
        return protocol
    named = {one.group for one in recordings} - {None}
    units, leaks = linked_groups(recordings), []
    if not (has_groups := bool(named and units.max())):
        units = link([one.digest for one in recordings])
        reason = ("No groups were given", "All are in one group", "Copies join all the groups")
        advice = " Name the people with a group column or --group." if len(named) < 2 else ""
        leaks.append(f"{reason[min(len(named), 2)]}, {_FLATTERS}{advice}")
    split = group_folds if has_groups or not are_clips else stratified_folds
    folds = _folds_by_label(recordings, units, split, seed)
    count, unit = units.max() + 1, "group" if has_groups else "recording"
    if not folds and not are_clips:
        raise LabelError(
            f"{origin}: has only one recording, and a model cannot be tested on what it learned "
            "from. Label a second one, or cut the recording into two files."
        )
    if not folds or not all(_can_teach(recordings, fold.train) for fold in folds):
        raise LabelError(
            f"{origin}: holding out a group or a recording leaves too few actions to learn from. "
            "Add each action from more people or recordings."
        )
    if are_clips and not has_groups:
        summary = f"{len(folds)} stratified folds."
    elif len(folds) == count:
        summary = (
            f"Leaving one {unit} out: each of {count} {unit}s is tested by a model of the others."
        )
    else:
        summary = f"{len(folds)} folds that keep each of {count} {unit}s on one side."
    if has_groups and units.max() < link([one.group for one in recordings]).max():
        summary += " Groups that share footage count as one."
    return Protocol(summary, folds, tuple(leaks))


def labels_in(recording: Recording) -> list[str]:
    """A clip's label, or that of each span."""
    return (
        [span.label for span in recording.spans] if recording.label is None else [recording.label]
    )


def _folds_by_label(
    recordings: Sequence[Recording], units: Indices, split: Callable[..., list[Fold]], seed: int
) -> list[Fold]:
    """Spread the spans over the folds, with each recording as one more span of background."""
    items = [(row, label) for row, one in enumerate(recordings) for label in labels_in(one)]
    items += [(row, "") for row, one in enumerate(recordings) if one.label is None]
    rows = np.array([row for row, _ in items])
    folds = split([label for _, label in items], units[rows], seed)
    return [Fold(np.unique(rows[train]), np.unique(rows[test])) for train, test in folds]


def _can_teach(recordings: Sequence[Recording], rows: Iterable[int]) -> bool:
    labels = {label for row in rows for label in labels_in(recordings[row])}
    return len(labels) >= (1 if recordings[0].label is None else 2)


def _given_split(recordings: Sequence[Recording], unit: str) -> Protocol | None:
    tested = "test" if any(one.split == "test" for one in recordings) else "validation"
    test = [row for row, one in enumerate(recordings) if one.split == tested]
    footage = {recordings[row].digest for row in test}
    others = [row for row, one in enumerate(recordings) if one.split != tested]
    train = [row for row in others if recordings[row].digest not in footage]
    if not test or not _can_teach(recordings, train):
        if test:
            warn("The given split leaves too few actions to learn from, so it is not used.")
        return None
    leaks = []
    if copies := [recordings[row].name for row in sorted(set(others) - set(train))]:
        leaks.append(f"Left out {listed(copies)}: the same footage is on the split's test side.")
    learned = {recordings[row].group for row in train}
    if shared := sorted({recordings[row].group or "" for row in test} & learned):
        leaks.append(
            f"The given split has {listed(shared)} on both sides, which flatters the result."
        )
    for text in leaks:
        warn(text)
    summary = f"The given split: {len(train)} {unit} to learn from, {len(test)} to test."
    return Protocol(summary, [Fold(np.array(train), np.array(test))], tuple(leaks))
