"""What the benchmarks share: the public data sets, a stopwatch and Markdown tables."""

import time
from pathlib import Path

from motionwords.api.jobs import read_labelled
from motionwords.labels import ReadOptions

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SETS = ("weizmann", "ut_interaction", "fight", "biisc", "ucf_sports")


def label_file(name):
    """A set's labels: one of `SETS`, or the path of any label file or folder."""
    return DATA / name / "clips.csv" if name in SETS else Path(name)


def labelled_set(name):
    return read_labelled([label_file(name)], ReadOptions())


def timed(work, *arguments, **options):
    """The result, and the seconds that it took."""
    start = time.perf_counter()
    result = work(*arguments, **options)
    return result, time.perf_counter() - start


def print_header(*names):
    print("\n| " + " | ".join(names) + " |\n" + "|---" * len(names) + "|", flush=True)


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
