"""`timeline` on 320x240 video: against the peer, and an hour against six minutes.

    python benchmarks/timelines_length.py [--minutes 60] [MODEL]

The video is a fir recording, repeated. Our time is the whole command's, without the cache, and
memory is the peak of it and its workers together. The peer is already loaded, and embeds a
two-second window every second, for half a minute. Without a MODEL, one is trained on Weizmann.
"""

import argparse
import sys
import tempfile
import time
from collections import deque
from contextlib import suppress
from itertools import islice
from pathlib import Path
from subprocess import DEVNULL

import av
import psutil
from common import DATA, label_file, print_header, print_row, timed
from timelines_footage import RATE, loop_video

from motionwords import Recognizer

RECORDING = DATA / "fir" / "20200629_115049.mp4"
PEER_SECONDS = 30


def run_timeline(model, video):
    """Peak bytes."""
    command = [sys.executable, "-m", "motionwords", "timeline", model, video, "--no-cache", "-q"]
    process, peak = psutil.Popen(command, stdout=DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(own.memory_info().rss for own in (process, *process.children())))
        time.sleep(0.1)
    if process.returncode:
        sys.exit("timeline failed")
    return peak


def run_peer(peer, picture_of):
    window = deque(maxlen=8)
    with av.open(str(RECORDING)) as container:
        for number, frame in enumerate(
            islice(container.decode(video=0), (PEER_SECONDS + 1) * RATE), 1
        ):
            if number % RATE in (0, 6, 12, 19):
                window.append(picture_of(frame))
            if number % RATE == 0 and len(window) == 8:
                peer.embed_frames(list(window))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?")
    parser.add_argument("--minutes", type=float, default=60)
    arguments = parser.parse_args()
    from peer import Peer, picture_of

    peer_cost = timed(run_peer, Peer(), picture_of)[1] / PEER_SECONDS
    with tempfile.TemporaryDirectory() as folder:
        model, video = arguments.model or Path(folder, "model"), Path(folder, "video.mp4")
        if not arguments.model:
            Recognizer().fit(label_file("weizmann")).save(model)
        print(f"The peer takes {peer_cost:.3f} s for a second of video.")
        print_header("minutes", "seconds", "times the peer's speed", "peak MB")
        results = []
        for minutes in (arguments.minutes / 10, arguments.minutes):
            loop_video(RECORDING, video, 60 * minutes)
            peak, seconds = timed(run_timeline, model, video)
            results.append((seconds, peak))
            speed = peer_cost * 60 * minutes / seconds
            print_row(f"{minutes:g}", f"{seconds:.1f}", f"{speed:.1f}", f"{peak / 1e6:.0f}")
    slower, larger = (long / short for short, long in zip(*results, strict=True))
    print_row("ratio", f"{slower:.1f}", "", f"{larger:.2f}")


if __name__ == "__main__":
    main()
