import json
import shutil
import subprocess
import sys

import pytest

from motionwords.video.figures import ACTIONS


@pytest.fixture
def folder(drawn_clips, tmp_path):
    """The demo's clips without their label file."""
    ignore = shutil.ignore_patterns("*.csv")
    return shutil.copytree(drawn_clips[0].parent, tmp_path / "clips", ignore=ignore)


def test_the_demo_says_that_it_draws_and_what_to_type_next(command):
    result = command("demo")
    assert result.status == 0
    assert "not real footage" in result.out
    assert "motionwords train" in result.out
    rows = [line.split() for line in result.out.splitlines()]
    assert [(row[0], row[2]) for row in rows if len(row) == 3 and row[2].endswith(".mp4")] == [
        (action, f"{action}.mp4") for action in ACTIONS
    ]


def test_help_loads_no_heavy_library():
    script = (
        "import sys, motionwords.cli as c\n"
        "try: c.main(['train', '--help'])\n"
        "finally: print(*sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "--keep-direction" in printed or "The method" in printed
    assert not {"numpy", "numba", "av", "cv2", "sklearn", "torch"} & set(
        printed.splitlines()[-1].split()
    )


def test_predict_answers_in_order_and_goes_on_past_a_bad_file(
    command, model_file, drawn_clips, tmp_path
):
    (tmp_path / "empty").mkdir()
    places = [tmp_path / "gone.mp4", drawn_clips[1], tmp_path / "empty"]
    result = command("predict", model_file, *places, "--json")
    gone, *answers, empty = map(json.loads, result.out.splitlines())
    assert result.status == 1
    assert set(gone) == set(empty) == {"path", "error"}
    assert [answer["label"] for answer in answers] == list(ACTIONS)
    for answer in answers:
        assert set(answer) == {"path", "label", "confidence", "scores", "unfamiliar", "warnings"}
        assert sum(answer["scores"].values()) == pytest.approx(1)
        assert answer["confidence"] == answer["scores"][answer["label"]]


def test_evaluate_keeps_a_pattern_s_groups_apart(command, folder):
    result = json.loads(command("evaluate", folder, "--group", r"figure\d", "--json").out)
    assert result["interval"][0] < result["accuracy"] <= result["interval"][1]
    assert sum(map(sum, result["confusion"])) == len(result["clips"]) == 20
    assert len({(clip["path"].split("/")[1][:7], clip["fold"]) for clip in result["clips"]}) == 5


def test_evaluate_without_groups_says_what_that_risks(command, folder):
    assert "one person may be on both sides" in command("evaluate", folder).out


def test_train_names_a_clip_that_it_leaves_out(command, folder, tmp_path):
    (folder / "walk" / "broken.mp4").write_bytes(b"not a video")
    result = command("train", folder, "-o", tmp_path / "model", "--json")
    assert result.status == 0
    assert json.loads(result.out)["clips"] == dict.fromkeys(ACTIONS, 5)
    assert "broken.mp4" in result.err


@pytest.mark.parametrize(
    ("doomed", "cause"),
    [
        (["../clips"], "exist"),
        (["*"], "video"),
        (["jump", "squat", "walk"], "only the class 'wave'"),
        (["walk/figure[1-4]*"], "only one usable clip of 'walk'"),
    ],
)
def test_too_little_data_gets_one_line_and_no_file(command, folder, tmp_path, doomed, cause):
    for path in [path for pattern in doomed for path in folder.glob(pattern)]:
        shutil.rmtree(path.resolve()) if path.is_dir() else path.unlink()
    result = command("train", folder, "-o", tmp_path / "model")
    assert result.status == 1
    (line,) = result.err.splitlines()
    assert str(folder) in line
    assert cause in line
    assert not (tmp_path / "model").exists()


def test_train_replaces_a_model_but_nothing_else(command, folder, model_file, tmp_path):
    notes = tmp_path / "notes.csv"
    notes.write_text("mine")
    assert command("train", folder, "-o", notes).status == 1
    assert notes.read_text() == "mine"
    assert command("train", folder, "-o", shutil.copy(model_file, tmp_path)).status == 0
    assert command("train", folder, "-o", notes, "--force").status == 0


@pytest.mark.parametrize(
    "wrong",
    [("--method", "nope"), ("--words", "0"), ("--jobs", "0"), ("--encoding", "x"), ("-C", "0")],
)
def test_a_wrong_call_exits_with_2(command, folder, tmp_path, wrong):
    assert command("train", folder, "-o", tmp_path / "model", *wrong).status == 2
