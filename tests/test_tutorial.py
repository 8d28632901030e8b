"""Follows docs/tutorial.md to the letter, with drawn figures in place of people."""

import re
import shlex
from pathlib import Path

import numpy as np

from motionwords import load
from motionwords.video.figures import Figure, act_out
from tests.videos import write_video

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.md"
LESSON = [(None, 1), ("walk", 3), ("wave", 3), (None, 1), ("jump", 3), ("squat", 3)]
LESSON += [(None, 1), ("jump", 3), (None, 1)]


def film_with_a_phone(path, person, script):
    """An upright video as a phone stores it: on its side, with a note to turn it."""
    frames = act_out(Figure.numbered(person), script, seed=person, size=(144, 192))
    sideways = [np.rot90(picture) for _, picture in frames]
    write_video(path, sideways, prepare=lambda stream: stream.set_display_rotation(-90))


def test_the_tutorial_ends_in_a_timeline_with_the_corrections(command, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for person in (1, 2, 3):
        for number, action in enumerate(("walk", "wave", "squat"), 403 + 7 * person):
            path = tmp_path / "clips" / action / f"p{person}_IMG_{number:04}.MOV"
            film_with_a_phone(path, person, [(action, 2)])
    film_with_a_phone(tmp_path / "lesson.MOV", 4, LESSON)

    for kind, block in re.findall(r"```(sh|csv)\n(.*?)```", TUTORIAL.read_text("utf-8"), re.S):
        if kind == "csv":
            assert Path("lesson.csv").read_text("utf-8-sig").split()[0] == block.split()[0]
            Path("lesson.csv").write_text(block)
            continue
        for program, *arguments in map(shlex.split, block.splitlines()):
            result = command(*arguments)
            assert (program, result.status) == ("motionwords", 0), result.err

    assert all(Path(name).exists() for name in ("report/index.html", "why.png", "lesson.html"))
    spans = load("second.model").timeline("lesson.MOV").spans
    assert [span.label for span in spans] == [action for action, _ in LESSON if action]
