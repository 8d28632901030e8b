"""Evaluating one method or several on the same folds, with a page that shows the outcome."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from motionwords.api.corpus import Corpus, Encoded
from motionwords.api.evaluating_spans import held_out_timelines
from motionwords.api.fitting import fit_clips
from motionwords.api.labelled import Labelled
from motionwords.errors import SettingError, VideoError
from motionwords.evaluation.clips import Answer, Evaluation
from motionwords.evaluation.duplicates import Signature, motion_signature, same_footage
from motionwords.evaluation.learning import learning_curve
from motionwords.evaluation.protocol import Protocol, choose_protocol, cross_validate, labels_in
from motionwords.evaluation.spans import SpanEvaluation
from motionwords.labels.grouping import fold_caveat
from motionwords.models.method import Method
from motionwords.models.model import clip_vectors, predict_clips
from motionwords.models.settings import Settings
from motionwords.models.splits import Fold
from motionwords.records import (
    Prediction,
    Recording,
    Source,
)
from motionwords.report.evaluation import Findings, write_report
from motionwords.report.page import INDEX, check_report_folder
from motionwords.store import Compute, FeatureStore
from motionwords.store.chunk_reader import open_source
from motionwords.store.stalls import Watchdog


def compare(
    labelled: Labelled,
    choices: Sequence[Settings],
    compute: Compute,
    report: Path | None = None,
    *,
    force: bool = False,
    live: bool = False,
) -> list[Evaluation]:
    """Cross-validate each choice by the most honest protocol, and write a page into `report`.

    If `live`, the timelines are those that `watch` would give.
    """
    if live and all(one.label is not None for one in labelled.recordings):
        raise SettingError(f"{labelled.origin}: has clips, and --live needs recordings with spans.")
    if report:
        check_report_folder(report, force=force)
    with FeatureStore(compute) as store:
        corpora = [Corpus(store, labelled, choices[0])]
        readable = replace(labelled, recordings=corpora[0].recordings)
        corpora += [Corpus(store, readable, settings) for settings in choices[1:]]
        recordings = with_copies_marked(store, readable.recordings)
        for corpus in corpora:
            if len(corpus.recordings) != len(recordings):
                raise VideoError(
                    f"{labelled.origin}: a video changed during the run. Run it again."
                )
            corpus.recordings = recordings
        protocol = choose_protocol(recordings, labelled.origin, choices[0].seed)
        if labelled.dataset and (caveat := fold_caveat(labelled.dataset)):
            protocol = replace(protocol, leaks=(*protocol.leaks, caveat))
        if live:
            summary = f"{protocol.summary} The timelines are decided live, as in watching."
            protocol = replace(protocol, summary=summary)
        evaluations = [evaluate(corpus, protocol, live=live) for corpus in corpora]
        if report:
            curves = (
                learning_curve(
                    partial(evaluate, corpus, live=live),
                    recordings,
                    protocol,
                    whole,
                    choices[0].seed,
                )
                for corpus, whole in zip(corpora, evaluations, strict=True)
            )
            used = {one.name for one in recordings}
            left_out = [one.name for one in labelled.recordings if one.name not in used]
            findings = [Findings(curve) for curve in curves]
            write_report(store, report / INDEX, labelled.origin, findings, left_out, force=force)
    return evaluations


def evaluate(
    corpus: Corpus, protocol: Protocol, shared: Encoded | None = None, *, live: bool = False
) -> Evaluation:
    """Learn everything anew in each fold, and answer for the rest.

    With `shared` features it is quick: it learns neither a vocabulary nor a network.
    """
    recordings = corpus.recordings
    n_classes = len({label for one in recordings for label in labels_in(one)})
    about = Evaluation(corpus.method.name, protocol.description, protocol.leaks, n_classes, ())
    if corpus.has_spans:
        return SpanEvaluation.of(about, held_out_timelines(corpus, protocol, shared, live))

    def answer(fold: Fold, title: str) -> list[Prediction]:
        return predict_fold(
            corpus, shared or corpus.encoded(fold.train, title), fold, corpus.method
        )

    answers = []
    for row, fold, found in sorted(cross_validate(protocol, answer), key=lambda x: x[0]):
        clip = recordings[row]
        said = found.label, fold, found.confidence, found.unfamiliar
        answers.append(Answer(clip.name, str(clip.label), *said, clip.group, clip.source))
    return replace(about, clips=tuple(answers))


def predict_fold(corpus: Corpus, encoded: Encoded, fold: Fold, method: Method) -> list[Prediction]:
    """Name a fold's test clips by the classifier of its others."""
    labels, pooled, head, _ = fit_clips(corpus, encoded, fold.train, method)
    names, predictions = [term.tap.source for term in head.terms], []
    for rows in np.array_split(fold.test, -(-len(fold.test) // 500)):
        vectors = clip_vectors(pooled, [encoded.recordings[row].pooled for row in rows], names)
        predictions += predict_clips(head, labels, vectors, [""] * len(rows))
    return predictions


def with_copies_marked(store: FeatureStore, recordings: Sequence[Recording]) -> list[Recording]:
    """The recordings, where those of the same footage have one digest, even if re-encoded."""
    videos = list({one.digest: one for one in recordings}.values())
    results = zip(videos, store.remember(_signature, "Looking for copies", videos), strict=True)
    signed = {one.digest: found for one, found in results if not isinstance(found, VideoError)}
    digests = list(signed)
    firsts = {digests[n]: digests[m] for n, m in enumerate(same_footage(list(signed.values())))}
    return [replace(one, digest=firsts.get(one.digest, one.digest)) for one in recordings]


def _signature(source: Source) -> Signature:
    with Watchdog() as watchdog, open_source(source, watchdog) as video:
        return motion_signature(video)
