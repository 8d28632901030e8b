"""Search by example, for an action that the model never saw, among other people's clips.

    python benchmarks/similar.py [LABEL_FILE] [--no-peer]

Every clip is a query once, with a model that was trained without its class. The targets on
weizmann are a precision at 5 of 0.9, and a mean average precision above the peer's.
"""

import argparse
from pathlib import Path

import numpy as np

from motionwords.api import jobs
from motionwords.extraction import Compute, Extraction
from motionwords.labels import ReadOptions
from motionwords.model.fitting import fit_model
from motionwords.model.settings import Settings
from motionwords.timeline.search import MARGIN, Query, merge_matches
from motionwords.words.normalisation import unit_length

WEIZMANN = Path(__file__).resolve().parents[2] / "shared" / "data" / "weizmann" / "clips.csv"


def our_scores(extraction, examples):
    """A row a query: each clip's best match, as `similar` scores it. Clips are one piece long."""
    settings = Settings()
    method = settings.resolve()
    sources = [example.source for example in examples]
    described = extraction.describe(method.extractor, sources, lambda piece: piece, margin=MARGIN)
    pieces = [piece for (piece,) in (own.results for own in described)]
    scores = np.zeros((len(examples), len(examples)))
    for label in {example.label for example in examples}:
        others = [example for example in examples if example.label != label]
        model = fit_model(extraction, settings, method, others)
        windows = {}  # queries of about one length have the same
        for row, piece in enumerate(pieces):
            if examples[row].label != label:
                continue
            vector = model.encoder.vector(model.encoder.tally(piece.description))
            query = Query.of(model, vector, piece.end)
            if query.side not in windows:
                windows[query.side] = [query.windows(own) for own in pieces]
            for column, (directions, moves) in enumerate(windows[query.side]):
                likeness = directions @ query.direction
                matches = merge_matches(likeness, moves, query.side, pieces[column].end)
                scores[row, column] = max((score for *_, score in matches), default=0)
    return scores


def peer_scores(examples):
    """Cosines of the peer's embeddings, as they are and standardised over the clips."""
    from peer import Peer

    peer = Peer()
    plain = np.array([peer.embed(example.source.path) for example in examples])
    standard = (plain - plain.mean(axis=0)) / plain.std(axis=0)
    for name, embeddings in (("peer", plain), ("peer, standardised", standard)):
        yield name, unit_length(embeddings) @ unit_length(embeddings).T


def measure(scores, examples):
    """Precision at 5 and mean average precision, over the clips of other groups."""
    labels = np.array([example.label for example in examples])
    groups = np.array([example.group for example in examples])
    measures = []
    for row, label, group in zip(scores, labels, groups, strict=True):
        others = groups != group
        is_hit = labels[others][np.argsort(-row[others])] == label
        precisions = is_hit.cumsum() / np.arange(1, len(is_hit) + 1)
        measures.append((precisions[4], precisions[is_hit].mean()))
    return np.mean(measures, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("labels", nargs="?", type=Path, default=WEIZMANN)
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    labelled = jobs.read_labelled([arguments.labels], ReadOptions())
    with Extraction(Compute()) as extraction:
        examples = jobs.usable_examples(extraction, labelled, Settings().resolve(), seed=0)
        results = {"motionwords": our_scores(extraction, examples)}
    if not arguments.no_peer:
        results |= peer_scores(examples)
    print("| | precision at 5 | mean average precision |\n|---|---|---|")
    for name, scores in results.items():
        print("| {} | {:.3f} | {:.3f} |".format(name, *measure(scores, examples)))


if __name__ == "__main__":
    main()
