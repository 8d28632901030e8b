"""Timelines from spans, with one part of the method taken away at a time.

python benchmarks/timelines_ablation.py [SET_OR_LABELS ...]
"""

import sys
from contextlib import nullcontext
from unittest.mock import patch

from common import SPAN_SETS, label_file, print_header, print_row

import motionwords
from motionwords.api import fitting
from motionwords.models import feeds, network_training, segmenter_fit, step_training, targets

ABLATIONS = {
    "nothing": nullcontext(),
    "the network": patch.object(step_training, "train_network", lambda *_: None),
    "the regression beside it": patch.object(segmenter_fit, "_NETWORK_SHARE", 1.0),
    "the scene and the grids": patch.object(fitting, "_SCENE_WEIGHTS", (0.0,)),
    "the grids": patch.object(feeds, "GRIDS", ()),
    "stretching the crops in time": patch.object(network_training, "_LOG_STRETCH", 0.0),
    "adding another crop": patch.object(network_training, "_OTHER_CROP", 0.0),
    "the order of actions": patch.object(targets, "_UNSEEN_ORDER", 1e6),
    "their usual lengths": patch.object(targets, "_MOST_PHASES", 1),
    "the cost of stillness": patch.object(step_training, "with_stillness", lambda one, _: one),
}


def cell(name):
    measures = motionwords.evaluate(label_file(name)).measures
    right, f1 = 100 * measures["time_right"], 100 * measures["f1"]["50"]
    return f"{right:.1f}; {f1:.1f}; {measures['false_events_per_hour']:.0f}"


def main():
    names = sys.argv[1:] or SPAN_SETS
    print("Labelled time right, %; F1 at 50% overlap, %; false events an hour.")
    print_header("taken away", *names)
    for part, without in ABLATIONS.items():
        with without:
            print_row(part, *map(cell, names))


if __name__ == "__main__":
    main()
