"""How far to trust the default method.

    python benchmarks/trust.py {few-clips|unfamiliar|ablation} [SET ...]

few-clips   accuracy with 2, 3, 5 and 10 clips a class, drawn from each fold's training side
unfamiliar  each class in turn is left out of training, and half of the groups are held out
ablation    accuracy with one part of the method taken away
"""

import argparse
from dataclasses import replace

import numpy as np
from common import SETS, labelled_set, print_header, print_row
from sklearn.metrics import roc_auc_score

from motionwords.evaluation.clips import cross_validate
from motionwords.evaluation.protocol import choose_protocol
from motionwords.extraction import Compute, Extraction
from motionwords.model.encoder import add_up
from motionwords.model.examples import survey, ties
from motionwords.model.fitting import fit_model
from motionwords.model.settings import Settings
from motionwords.model.trained import tally_sources
from motionwords.splits import Fold

SETTINGS = Settings()
METHOD = SETTINGS.resolve()
FEW = (2, 3, 5, 10)


def extractor_with(**changes):
    return replace(METHOD, extractor=replace(METHOD.extractor, **changes))


def channels_with(**changes):
    return replace(METHOD, channels=tuple(replace(own, **changes) for own in METHOD.channels))


def channels_without(*names):
    return replace(METHOD, channels=tuple(c for c in METHOD.channels if c.name not in names))


ABLATIONS = {
    "nothing": METHOD,
    "the square that follows the motion": extractor_with(follow=False),
    "its focus on the main knot": extractor_with(focus=False),
    "removing camera motion": extractor_with(steady=False),
    "mirroring": extractor_with(keep_direction=True),
    "moving edges (HOG)": channels_without("hog"),
    "flow (HOF)": channels_without("hof"),
    "motion boundaries": channels_without("mbhx", "mbhy"),
    "emphasis on quick motion": channels_with(emphasis=0.0),
    "that, and speed and position as values apart": channels_with(emphasis=0.0, kept=0),
    "broad words (plain Fisher vectors)": channels_with(encoding="fisher"),
}


def surveyed(extraction, name, method=METHOD):
    examples = survey(extraction, method, labelled_set(name).examples, SETTINGS.seed)
    return examples, choose_protocol(examples, name, SETTINGS.seed)


def few_clips(extraction, names):
    from peer import Peer, peer_answers

    peer, random = Peer(), np.random.default_rng(0)
    print_header("set", *(f"{count} clips: ours / peer" for count in FEW))
    for name in names:
        examples, protocol = surveyed(extraction, name)
        labels = np.array([example.label for example in examples])
        embeddings = np.stack([peer.embed(example.source.path) for example in examples])
        cells = []
        for count in FEW:
            folds = []
            for train, test in protocol.folds:
                by_class = (train[labels[train] == label] for label in np.unique(labels))
                drawn = np.concatenate([random.permutation(own)[:count] for own in by_class])
                folds.append(Fold(drawn, test))
            ours = np.mean(np.concatenate([right(extraction, examples, fold) for fold in folds]))
            theirs = [
                peer_answers(embeddings, labels, *fold) == labels[fold.test] for fold in folds
            ]
            cells.append(f"{100 * ours:.1f} / {100 * np.mean(np.concatenate(theirs)):.1f}")
        print_row(name, *cells)


def right(extraction, examples, fold):
    """Train as a user with only these clips would, and say which test clips came out right."""
    taught = survey(extraction, METHOD, [examples[row] for row in fold.train], SETTINGS.seed)
    tested = [examples[row] for row in fold.test]
    answers = fit_model(extraction, SETTINGS, METHOD, taught).predict(
        extraction, [own.source for own in tested]
    )
    return [answer.label == own.label for answer, own in zip(answers, tested, strict=True)]


def unfamiliar(extraction, names):
    print_header("set", "AUROC", "the unseen class flagged", "known classes flagged")
    for name in names:
        examples, _ = surveyed(extraction, name)
        labels = np.array([example.label for example in examples])
        if len(set(labels)) < 3:
            continue
        held_out, rows = ties(examples) % 2 == 1, []
        sources = [examples[row].source for row in np.flatnonzero(held_out)]
        for unseen in np.unique(labels[held_out]):
            taught = [examples[row] for row in np.flatnonzero(~held_out & (labels != unseen))]
            model = fit_model(extraction, SETTINGS, METHOD, taught)
            tallied = tally_sources(extraction, model.extractor, model.encoder, sources, "")
            vectors = np.stack([model.encoder.vector(add_up(own.results)) for own in tallied])
            is_new = labels[held_out] == unseen
            flagged = np.array([model.answer(vector, "").unfamiliar for vector in vectors])
            area = roc_auc_score(is_new, -model.classifier.familiarity(vectors))
            rows.append((area, flagged[is_new].mean(), flagged[~is_new].mean()))
        area, found, false = np.mean(rows, axis=0)
        print_row(name, f"{area:.3f}", f"{found:.0%}", f"{false:.0%}")


def ablation(extraction, names):
    print_header("taken away", *names, "mean")
    for part, method in ABLATIONS.items():
        rates = [
            100
            * cross_validate(
                extraction, SETTINGS, method, *surveyed(extraction, name, method)
            ).accuracy
            for name in names
        ]
        print_row(part, *(f"{rate:.1f}" for rate in (*rates, np.mean(rates))))


def main():
    studies = {"few-clips": few_clips, "unfamiliar": unfamiliar, "ablation": ablation}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study", choices=studies)
    parser.add_argument("sets", nargs="*", default=SETS)
    arguments = parser.parse_args()
    with Extraction(Compute()) as extraction:
        studies[arguments.study](extraction, arguments.sets)


if __name__ == "__main__":
    main()
