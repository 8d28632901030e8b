"""Search by example, for an action that the model never saw, among other people's clips.

    python benchmarks/similar.py [SET_OR_LABEL_FILE] [--no-peer]

Every clip is a query once, with a model that was trained without its class. The targets on
weizmann are a precision at 5 of 0.9, and a mean average precision above the peer's.
"""

import argparse

import numpy as np
from common import labelled_set, print_header, print_row

from motionwords.api import jobs
from motionwords.extraction import Compute, Extraction
from motionwords.features.glimpses import WithGlimpses
from motionwords.model.fitting import fit_model
from motionwords.model.settings import Settings
from motionwords.timeline.search import MARGIN, Query, merge_matches
from motionwords.words.normalisation import unit_length


def our_scores(extraction, examples):
    """A row a query: each clip's best match, as `similar` scores it. Clips are one piece long."""
    settings = Settings()
    method = settings.resolve()
    sources = [example.source for example in examples]
    extractor = WithGlimpses(method.extractor)
    described = extraction.describe(extractor, sources, lambda piece: piece, margin=MARGIN)
    pieces = [piece for (piece,) in (own.results for own in described)]
    scores = np.zeros((len(examples), len(examples)))
    for label in {example.label for example in examples}:
        others = [example for example in examples if example.label != label]
        model = fit_model(extraction, settings, method, others)
        queries = {
            row: Query.of(model, model.encoder.vector(model.encoder.tally(piece.description)))
            for row, piece in enumerate(pieces)
            if examples[row].label == label
        }
        for column, piece in enumerate(pieces):
            directions, moves = queries[min(queries)].windows(piece)  # the same for all of them
            for row, query in queries.items():
                matches = merge_matches(directions @ query.direction, moves, piece.end)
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
    parser.add_argument("labels", nargs="?", default="weizmann")
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    labelled = labelled_set(arguments.labels)
    with Extraction(Compute()) as extraction:
        examples = jobs.usable_examples(extraction, labelled, Settings().resolve(), seed=0)
        results = {"motionwords": our_scores(extraction, examples)}
    if not arguments.no_peer:
        results |= peer_scores(examples)
    print_header("", "precision at 5", "mean average precision")
    for name, scores in results.items():
        print_row(name, *(f"{value:.3f}" for value in measure(scores, examples)))


if __name__ == "__main__":
    main()
