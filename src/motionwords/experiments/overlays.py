"""The papers' pictures of points on a frame, for a clip of each class. Workers draw them."""

from collections.abc import Callable
from itertools import islice
from typing import NoReturn

import numpy as np

from motionwords.experiments import charts
from motionwords.experiments.exhibits import Picture
from motionwords.experiments.trials import Bench
from motionwords.extraction.stalls import Watch
from motionwords.features.descriptors import join
from motionwords.features.framewise import PAPER_SAMPLING, with_previous
from motionwords.features.hoirm import Hoirm
from motionwords.features.sift import Sift
from motionwords.model.fitting import every
from motionwords.records import Clip
from motionwords.video.frames import Frame

_MOST_CLASSES = 12
_MOST_FRAMES = 1000


def draw_classes(bench: Bench, name: str, draw: Callable[[Clip], bytes]) -> list[Picture]:
    """Draw the first clip of each class."""
    firsts = {example.label: example for example in reversed(bench.examples)}
    chosen = [firsts[label] for label in bench.labels[:_MOST_CLASSES]]
    clips = [example.source for example in chosen if isinstance(example.source, Clip)]
    drawn = every(bench.extraction.map(draw, clips, title="Drawing"))
    return [
        Picture(f"{name}_{number}", f"{example.label}: {example.name}", png)
        for number, (example, png) in enumerate(zip(chosen, drawn, strict=True), 1)
    ]


def draw_region(clip: Clip) -> bytes:
    """Of the frames with the most points, the middle one; and the clip's HOIRM."""
    from motionwords.features.hoirm.points import interest_points

    frames, extractor = _read(clip), Hoirm(cumulative=False)
    found = [
        interest_points(previous, frame.grey, extractor.points)
        for frame, previous, _ in with_previous(frames)
    ]
    counts = np.array([len(points) for points in found])
    fullest = np.flatnonzero(counts == counts.max())
    shown = fullest[len(fullest) // 2]
    hoirm = join(list(extractor.describe(frames)))["hoirm"].values.mean(axis=0)
    return charts.region_and_bars(frames[shown].grey, found[shown], hoirm)


def draw_thresholds(clip: Clip) -> bytes:
    """The frame with the most points at the first threshold, and those that adapting keeps."""
    from motionwords.features.sift.stages import choose_keypoints

    fixed, adaptive = Sift(adaptive=False), Sift()
    pictures = (frame.grey for frame in _read(clip))
    grey = max(pictures, key=lambda own: len(choose_keypoints(fixed, own, own)))
    named = {"threshold 6": fixed, "adaptive": adaptive}
    return charts.with_and_without(
        grey, {name: choose_keypoints(own, grey, grey) for name, own in named.items()}
    )


def _read(clip: Clip) -> list[Frame]:
    """The clip's first frames, in grey only: a frame's colour holds on to the full picture."""
    from motionwords.video.reader import Video

    with Watch() as watch, Video(clip.path, watch.note_progress) as video:
        frames = islice(video.frames(PAPER_SAMPLING, clip.start, clip.end), _MOST_FRAMES)
        return [Frame(own.time, own.grey, _no_colour, own.after_break) for own in frames]


def _no_colour(_: int) -> NoReturn:
    raise TypeError("these frames were kept in grey only")
