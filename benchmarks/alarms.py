"""`evaluate --live` beside `evaluate`, and the falls that an alarm finds.

    python benchmarks/alarms.py [SEED ...]

Falls are given with no threshold, and at the lowest that leaves two false ones. That one is read
off the held-out curve, as a user would, so it is a little flattered.
"""

import statistics
import sys

from common import SPAN_SETS, label_file, print_header, print_row

import motionwords


def falls(points):
    few = next(point for point in points if point["false_alarms"] <= 2 or point is points[-1])
    return [
        f"{one['found']} of {one['events']}; {one['false_alarms']} false; {one['delay']} s"
        for one in (points[0], few)
    ] + [few["threshold"]]


def main():
    print_header(
        *("set", "seed", "time right: timeline; live", "false events an hour", "median delay"),
        *("falls", "with a threshold", "of"),
    )
    for name in SPAN_SETS:
        for seed in map(int, sys.argv[1:] or [0]):
            both = [
                motionwords.evaluate(label_file(name), seed=seed, live=n) for n in (False, True)
            ]
            labels = both[1].live["labels"]
            delays = [points[0]["delay"] for points in labels.values() if points[0]["found"]]
            print_row(
                name,
                seed,
                "; ".join(f"{one.measures['time_right']:.1%}" for one in both),
                "; ".join(f"{one.measures['false_events_per_hour']:.0f}" for one in both),
                f"{statistics.median(delays):.1f} s",
                *(falls(labels["falling"]) if "falling" in labels else [""] * 3),
            )


if __name__ == "__main__":
    main()
