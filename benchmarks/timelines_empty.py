"""An empty room for an hour, with noise, drifting and flickering light, and lamps switched.

    python benchmarks/timelines_empty.py [--minutes 60] [--noise 6] [MODEL...]

The room is the first seconds of a fir recording. Two minutes are drawn, and repeated. Without a
MODEL, one is trained on Weizmann's clips.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from common import DATA, label_file, print_header, print_row
from timelines_footage import loop_video

import motionwords
from motionwords.video.frames import Sampling
from motionwords.video.reader import Video
from motionwords.video.writer import write_video

RATE, SECONDS = 12.5, 120


def empty_room(noise):
    with Video(DATA / "fir" / "20200628_144536.mp4") as video:
        room = next(video.frames(Sampling(1, 320 * 240), 5)).colour(320 * 240).astype(np.float32)
    random = np.random.default_rng(0)
    grain = random.normal(0, noise, (2 * len(room), *room.shape[1:2], 1)).astype(np.float32)
    across = np.linspace(-1, 1, room.shape[1], dtype=np.float32)[:, None]
    for time in np.arange(0, SECONDS, 1 / RATE):
        lamp = 0.6 if 40 <= time < 70 else 1
        daylight = 0.85 + 0.2 * np.sin(time * np.pi / 30) + random.normal(0, 0.01)
        cloud = 1 + 0.2 * float(np.sin(time * np.pi / 10)) * across
        speckle = grain[random.permutation(len(grain))[: len(room)]]
        yield (
            time,
            (room * (float(lamp * daylight) * cloud) + speckle).clip(0, 255).astype(np.uint8),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*")
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--noise", type=float, default=6, help="its deviation, in grey levels")
    arguments = parser.parse_args()
    models = {name: motionwords.load(name) for name in arguments.models}
    models = models or {"weizmann": motionwords.Recognizer().fit(label_file("weizmann"))}
    with tempfile.TemporaryDirectory() as folder:
        short, long = Path(folder, "short.mp4"), Path(folder, "long.mp4")
        write_video(short, empty_room(arguments.noise))
        loop_video(short, long, 60 * arguments.minutes)
        print_header("model", "minutes", "events")
        for name, model in models.items():
            timeline = model.set_params(cache=False).timeline(long)
            print_row(name, f"{timeline.seconds / 60:.0f}", len(timeline.spans))


if __name__ == "__main__":
    main()
