"""Choosing the most honest folds that the labels allow, and saying which they are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from motionwords.errors import LabelError
from motionwords.model.examples import Example, ties, warn
from motionwords.splits import Fold, group_folds, stratified_folds, tie


@dataclass(frozen=True)
class Protocol:
    """The folds, and a sentence that describes them."""

    description: str
    folds: list[Fold]


def choose_protocol(examples: Sequence[Example], origin: str, seed: int) -> Protocol:
    """The given split; else folds that keep groups apart; else stratified folds."""
    if fold := _given_split(examples):
        return Protocol(
            f"The given split: {len(fold.train)} clips to learn from, {len(fold.test)} to test.",
            [fold],
        )
    labels = [example.label for example in examples]
    groups = ties(examples)
    n_groups = len(np.unique(groups))
    named = Counter(example.group for example in examples if example.group is not None)
    if named and n_groups > 1:
        folds = group_folds(labels, groups, seed)
        description = (
            f"Leaving one group out: each of {n_groups} groups is tested by a model of the others."
            if len(folds) == n_groups
            else f"{len(folds)} folds that keep each of {n_groups} groups on one side."
        )
    else:
        folds = stratified_folds(labels, tie([example.digest for example in examples]), seed)
        reason = "All clips are in one group" if named else "No groups were given"
        description = (
            f"{len(folds)} stratified folds. {reason}, so one person may be on both sides, which "
            "flatters the result. Name the people with a group column or --group."
        )
    if not folds or any(len({labels[row] for row in fold.train}) < 2 for fold in folds):
        raise LabelError(
            f"{origin}: holding out a group or a recording leaves fewer than two classes to learn "
            "from. Add each action from more people or recordings."
        )
    return Protocol(description, folds)


def _given_split(examples: Sequence[Example]) -> Fold | None:
    splits = {example.split for example in examples}
    tested = "test" if "test" in splits else "validation"
    test = [row for row, example in enumerate(examples) if example.split == tested]
    tested_files = {examples[row].digest for row in test}
    others = [row for row, example in enumerate(examples) if example.split != tested]
    train = [row for row in others if examples[row].digest not in tested_files]
    if not test or len({examples[row].label for row in train}) < 2:
        if test:
            warn("The given split leaves fewer than two classes to learn from, so it is not used.")
        return None
    for row in sorted(set(others) - set(train)):
        warn(f"Left out {examples[row].name}: the same video is on the split's test side.")
    learned_groups = {examples[row].group for row in train}
    if shared := sorted({examples[row].group or "" for row in test} & learned_groups):
        warn(f"The given split has {', '.join(shared)} on both sides, which flatters the result.")
    return Fold(np.array(train), np.array(test))
