"""Every command and its Python twin, on four minutes and on an hour of video.

    python benchmarks/commands.py [MINUTES ...]

The recordings are KTH's sample, which no default was tuned to, joined in random orders and crops.
Each side has a cache of its own, which the first `train` fills. The twins pay for no imports.
"""

import csv
import os
import sys
import tempfile
import warnings
from pathlib import Path

import av
import cv2
import numpy as np
from common import DATA, print_header, print_row, run, timed

import motionwords as mw
from motionwords.video.writer import write_video

RATE, N_RECORDINGS = 25, 4


def write_recordings(folder, minutes):
    clips, random, rows = {}, np.random.default_rng(0), [("path", "label", "start", "end")]
    for path in sorted((DATA / "kth_sample").rglob("*.avi")):
        with av.open(str(path)) as container:
            frames = container.decode(video=0)
            clips[path.name.split("_")[1]] = [one.to_ndarray(format="rgb24") for one in frames]

    def frames(name):
        count = 0
        while count < minutes * 60 * RATE / N_RECORDINGS:
            for label in random.permutation(list(clips)):
                first, (top, left) = random.integers(100), random.integers(12, size=2)
                rows.append((name, label, count / RATE, (count + 150) / RATE))
                for pixels in clips[label][first : first + 150]:
                    yield count / RATE, cv2.resize(pixels[top:, left:], (320, 240))
                    count += 1

    (folder / "videos").mkdir()
    for name in (f"videos/{number}.mp4" for number in range(N_RECORDINGS)):
        write_video(folder / name, frames(name))
    with (folder / "spans.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def jobs():
    """Each command's arguments, and its twin."""
    labels, one, moment = "spans.csv", "videos/0.mp4", mw.Clip("videos/0.mp4", start=1, end=4)

    def model(**options):
        return mw.load("m", **options)

    return {
        f"inspect {labels}": lambda: mw.inspect(labels),
        f"train {labels} -o m": lambda: mw.Recognizer().fit(labels).save("m"),
        f"train {labels} -o again": lambda: mw.Recognizer().fit(labels).save("again"),
        "inspect m": lambda: model().describe(),
        f"evaluate {labels}": lambda: mw.evaluate(labels),
        f"evaluate {labels} --live": lambda: mw.evaluate(labels, live=True),
        f"predict m {one}": lambda: model().predict([one]),
        f"timeline m {one} --no-cache": lambda: model(cache=False).timeline(one),
        f"timeline m {one} --actors --no-cache": lambda: model(cache=False).timeline(
            one, actors=True
        ),
        f"timeline m {one} -o page.html": lambda: model().timeline(one).save("twin.html"),
        "timeline m videos -o night/": lambda: model().timelines("videos", "twin's night"),
        f"score m {labels}": lambda: mw.score("m", labels),
        f"score night {labels}": lambda: mw.score("night", labels),
        "summarize night -o tables": lambda: mw.summarize("night", "twin's tables"),
        "summarize night -o cut --clips": lambda: mw.summarize("night", "twin's cut", clips=True),
        f"transform m {one} -o steps.csv": lambda: model().transform(one),
        f"explain m {one} --start 1 --end 4 -o why.png": lambda: model().explain(moment, "why.png"),
        f"similar m {one} videos --start 1 --end 4": lambda: model().similar(moment, "videos"),
        "suggest videos": lambda: mw.suggest("videos"),
    }


def measure(folder, minutes):
    write_recordings(folder, minutes)
    os.chdir(folder)
    os.environ["MOTIONWORDS_CACHE"] = "commands' cache"
    commands = [f"{run(*arguments.split()):.1f}" for arguments in jobs()]
    os.environ["MOTIONWORDS_CACHE"] = "twins' cache"
    twins = [f"{timed(twin)[1]:.1f}" for twin in jobs().values()]
    os.chdir(DATA)
    return commands, twins


def main():
    warnings.simplefilter("ignore")
    lengths, columns = sys.argv[1:] or (4, 60), []
    for minutes in lengths:
        with tempfile.TemporaryDirectory() as folder:
            columns += measure(Path(folder), float(minutes))
    print_header("seconds", *(f"{n} min: {way}" for n in lengths for way in ("command", "Python")))
    for row in zip(jobs(), *columns, strict=True):
        print_row(*row)


if __name__ == "__main__":
    main()
