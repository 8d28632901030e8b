"""The demo's small data set, drawn on the spot."""

from pathlib import Path

from motionwords.files import write_bytes
from motionwords.video.figures import ACTIONS, Figure, act_out
from motionwords.video.writer import write_video

N_FIGURES = 5


def draw_demo(folder: Path) -> tuple[Path, Path]:
    """Write labelled clips of five figures, and clips of a sixth. Returns the two places."""
    labels, unseen = folder / "clips" / "clips.csv", folder / "unseen"
    rows = ["path,label,group"]
    for number in range(N_FIGURES):
        for action in ACTIONS:
            name = f"{action}/figure{number}_{action}.mp4"
            _film(labels.parent / name, number, action)
            rows.append(f"{name},{action},figure{number}")
    write_bytes(labels, "\n".join([*rows, ""]).encode())
    for action in ACTIONS:
        _film(unseen / f"{action}.mp4", N_FIGURES, action)
    return labels, unseen


def _film(path: Path, number: int, action: str) -> None:
    scene = number * len(ACTIONS) + ACTIONS.index(action)
    write_video(path, act_out(Figure.numbered(number), [(action, 2.5)], seed=scene))
