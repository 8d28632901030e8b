"""Drawn recordings with known timelines."""

import numpy as np

from motionwords import FrameArray
from motionwords.api.live_path import LivePath
from motionwords.models.rules import Rules
from motionwords.video.figures import RATE, Figure, Pose, act_out
from motionwords.video.reader import Video
from motionwords.video.writer import write_video

POSES = {
    "sit": Pose(legs=((1.5, 0.0), (1.4, -0.1))),
    "reach": Pose(arms=((2.9, 3.0), (-2.9, -3.0))),
}


class Performer(Figure):
    """Also settles into still poses, and waves while squatting."""

    def pose(self, action, time, facing):
        if action == "squat+wave":
            waving = super().pose("wave", time, facing).arms
            return super().pose("squat", time, facing)._replace(arms=waving)
        if action in POSES:
            share, standing = min(time / 0.7, 1), np.array(Pose()[:2])
            return Pose(*(standing + share * (POSES[action][:2] - standing)))
        return super().pose(action, time, facing)


def acted(script, figure=7, seed=0, **size):
    """The frames of a figure that follows a script of (action, seconds)."""
    frames = act_out(Performer.numbered(figure), script, seed=seed, **size)
    return np.stack([picture for _, picture in frames])


def staged(actors, seconds, width=320):
    """Several figures in one room. An actor is a function from the time to (action, x)."""
    room = np.random.default_rng(0).integers(195, 215, (12, width // 12, 1), np.uint8)
    room = np.kron(room, np.ones((12, 12, 3), np.uint8))
    pixels = np.stack([room] * round(seconds * RATE))
    for number, actor in enumerate(actors):
        figure = Performer.numbered(7 + number)
        for index, picture in enumerate(pixels):
            action, x = actor(index / RATE)
            facing = -1 if actor(index / RATE + 0.01)[1] < x else 1
            figure.draw(picture, figure.pose(action, index / RATE, facing), x)
    return pixels


def film(path, pixels, times=None):
    write_video(
        path, zip(np.arange(len(pixels)) / RATE if times is None else times, pixels, strict=True)
    )
    return path


def in_memory(pixels):
    return FrameArray(pixels, RATE)


def spans_in(script):
    """(label, start, end) for each action of a script."""
    edges = np.cumsum([0, *(seconds for _, seconds in script)]).tolist()
    timed = zip(script, edges, edges[1:], strict=False)
    return [(own, *times) for (action, _), *times in timed if action for own in action.split("+")]


def write_recordings(folder, scripts, keep=lambda number, span: True):
    """Film each script with a figure of its own, all in one room, and write the label file."""
    rows = ["path,label,start,end"]
    for number, script in enumerate(scripts):
        film(folder / f"take{number}.mp4", acted(script, figure=number))
        spans = [span for span in spans_in(script) if keep(number, span)]
        rows += [f"take{number}.mp4,{label},{start},{end}" for label, start, end in spans]
    (folder / "spans.csv").write_text("\n".join(rows) + "\n")
    return folder / "spans.csv"


def watched(model, path):
    """The spans that `watch` would give, at full speed."""
    live = LivePath(model.model_, Rules())
    with Video(path) as video:
        return [span for kind, span in live.events(video.frames(live.sampling)) if kind == "end"]


def assert_spans(spans, expected, within=0.7):
    """The spans are the expected (label, start, end), and no others."""
    found = sorted((span.label, span.start, span.end) for span in spans)
    assert [own[0] for own in found] == [own[0] for own in sorted(expected)], found
    for (_, *times), (_, *true_times) in zip(found, sorted(expected), strict=True):
        assert np.allclose(times, true_times, rtol=0, atol=within), found
