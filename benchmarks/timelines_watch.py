"""`watch`: how long after an action starts its event is printed, and memory over an hour of frames.

    python benchmarks/timelines_watch.py [--minutes 60] [MODEL]

Delays are by the wall clock, on files played at their own pace, three unseen people at a time. Each
of Weizmann's actions follows a pause, and is timed from its clip's first frame.
The hour is fed through the same code as fast as it goes.
"""

import argparse
import itertools
import tempfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import psutil
from common import print_header, print_row
from timelines_footage import RATE, groups_of, model_without, pixels_of

from motionwords import load
from motionwords.api.live_path import LivePath
from motionwords.models.rules import Rules
from motionwords.video.reader import Video
from motionwords.video.writer import write_video

PAUSE = 1.0


def write_performance(path, examples):
    """Each clip after a pause on its first frame. Returns the time at which each label starts."""
    frames, starts = [], {}
    for example in examples:
        pixels = pixels_of(example)
        frames += [pixels[0]] * round(PAUSE * RATE)
        starts[example.label] = len(frames) / RATE
        frames += list(pixels)
    write_video(path, ((number / RATE, own) for number, own in enumerate(frames)))
    return starts


def delays(model, people, folder):
    paths, found = {name: Path(folder, f"{name}.mp4") for name in people}, {}
    starts = {name: write_performance(paths[name], own) for name, own in people.items()}
    for event in model.watch(paths):
        now = event.time + (datetime.now().astimezone() - event.clock).total_seconds()
        if event.event == "start" and 0 < (delay := now - starts[event.camera][event.label]) < 5:
            found.setdefault((event.camera, event.label), delay)
    return list(found.values())


def megabytes_by_minute(model, path, minutes):
    """A tenth of the frames are of the performance, and the rest of its last picture."""
    live = LivePath(model, Rules())
    sampling, sizes = live.sampling, []
    with Video(path) as video:
        moving = [replace(own, colour=None) for own in video.frames(sampling)]

    def frames():
        pictures = itertools.cycle(moving + moving[-1:] * 9 * len(moving))
        for number, frame in zip(
            range(round(minutes * 60 * sampling.rate)), pictures, strict=False
        ):
            if number % round(60 * sampling.rate) == 0:
                sizes.append(psutil.Process().memory_info().rss / 1e6)
            yield replace(frame, time=number / sampling.rate, grey=frame.grey.copy())

    for _ in live.events(frames()):
        pass
    return sizes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", help="for the hour; default: that of the delays")
    parser.add_argument("--minutes", type=int, default=60)
    arguments = parser.parse_args()
    people, waits = groups_of("weizmann"), []
    with tempfile.TemporaryDirectory() as folder:
        for unseen in (list(people)[first::3] for first in range(3)):
            model = model_without(people, *unseen)
            waits += delays(model, {name: people[name] for name in unseen}, folder)
        print_header("actions announced", "median delay", "longest delay", "over 1.5 s")
        announced = f"{len(waits)} of {sum(map(len, people.values()))}"
        late = sum(wait > 1.5 for wait in waits)
        print_row(announced, f"{np.median(waits):.2f} s", f"{max(waits):.2f} s", late)
        path = Path(folder, f"{unseen[0]}.mp4")
        model = load(arguments.model) if arguments.model else model
        sizes = megabytes_by_minute(model.model_, path, arguments.minutes)
    print_header("memory after a minute", f"after {arguments.minutes} minutes")
    print_row(f"{sizes[1]:.0f} MB", f"{sizes[-1]:.0f} MB")


if __name__ == "__main__":
    main()
