"""Time and memory of `train` at 1,000 and 10,000 clips of 100 classes.

    python benchmarks/scale.py [--clips 1000 10000] [--folder DIR]

A class is one of Weizmann's ten actions in one of ten guises (turned, reversed or quickened). Each
clip has its own crop, length and brightness, so no two files are alike. Memory is the peak of the
resident sizes of the command and its workers, summed. `--folder` keeps the clips for another run.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
import psutil
from common import DATA, print_header, print_row

N_GUISES = 10


def write_variations(source, folder, numbers):
    with av.open(str(source)) as container:
        original = np.stack([own.to_ndarray(format="gray") for own in container.decode(video=0)])
    for number in numbers:
        guise = number % N_GUISES
        path = folder / f"{source.parent.name}_{guise}" / f"{number}_{source.stem}.avi"
        if path.exists():
            continue
        random = np.random.default_rng([number, *source.stem.encode()])
        top, left, late = random.integers(0, (16, 20, 5))
        frames = original[late : late + 50, top : top + 128, left : left + 160]
        frames = np.rot90(frames[:: (1, -1, 2)[guise // 4]], guise % 4, axes=(1, 2))
        frames = np.ascontiguousarray(np.maximum(frames, 30) - np.uint8(number % 30))
        path.parent.mkdir(exist_ok=True)
        with av.open(str(path), "w") as container:
            stream = container.add_stream("mpeg4", 25, bit_rate=400_000, thread_count=1)
            stream.height, stream.width = frames.shape[1:]
            for frame in frames:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "gray")))
            container.mux(stream.encode())


def write_set(folder, count):
    """Write `count` clips, spread evenly over the classes and the people."""
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        jobs = []
        for action in sorted(path for path in (DATA / "weizmann").iterdir() if path.is_dir()):
            sources = sorted(action.iterdir())
            for person, source in enumerate(sources):
                numbers = range(person, count // 10, len(sources))
                jobs.append(pool.submit(write_variations, source, folder, numbers))
        for job in jobs:
            job.result()


def watch_training(clips, scratch):
    """Seconds, and peak bytes."""
    command = [sys.executable, "-m", "motionwords", "train", clips, "-o", scratch / "model", "-q"]
    environment = os.environ | {"MOTIONWORDS_CACHE": str(scratch / "cache")}
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.2)
    if process.returncode:
        sys.exit("train failed")
    return time.perf_counter() - start, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--clips", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--folder", type=Path)
    arguments = parser.parse_args()
    print_header("clips", "seconds", "against the first", "peak GiB")
    first = None
    for count in arguments.clips:
        with tempfile.TemporaryDirectory() as scratch:
            clips = (arguments.folder or Path(scratch)) / str(count)
            write_set(clips, count)
            seconds, peak = watch_training(clips, Path(scratch))
        first = first or seconds
        print_row(f"{count:,}", f"{seconds:.1f}", f"{seconds / first:.1f}×", f"{peak / 2**30:.2f}")


if __name__ == "__main__":
    main()
