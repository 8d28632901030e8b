"""How many 640 × 360 cameras one `watch` follows. Each is a file that plays at its own pace.

python benchmarks/cameras.py [COUNT ...]
"""

import sys
import tempfile
import time
from pathlib import Path

import av
from common import SPAN_SETS, label_file, labelled_set, print_header, print_row, timed

from motionwords import Recognizer
from motionwords.video.writer import write_video

SECONDS, RATE = 20, 25


def write_camera(source, path):
    with av.open(str(source)) as container:
        frames = zip(range(SECONDS * RATE), container.decode(video=0), strict=False)
        write_video(
            path,
            (
                (n / RATE, one.to_ndarray(width=640, height=360, format="rgb24"))
                for n, one in frames
            ),
        )


def main():
    print_header("footage", "cameras", "events", "frames dropped", "cores used")
    for name in SPAN_SETS:
        model = Recognizer().fit(label_file(name))
        with tempfile.TemporaryDirectory() as folder:
            write_camera(
                labelled_set(name).recordings[0].source.path, path := Path(folder, "c.mp4")
            )
            for count in map(int, sys.argv[1:] or (16, 24, 32)):
                watcher = model.watch(dict.fromkeys(map(str, range(count)), path))
                before = time.process_time()
                events, seconds = timed(list, watcher)
                cores = (time.process_time() - before) / seconds
                print_row(name, count, len(events), watcher.dropped, f"{cores:.2f}")


if __name__ == "__main__":
    main()
