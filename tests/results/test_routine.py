"""`timeline MODEL FOLDER -o DIR/`, night after night."""

import shutil
from functools import partial
from pathlib import Path

import av
import pytest
from filelock import FileLock

import motionwords
from motionwords.api import routine
from motionwords.api.ledger import LEDGER
from tests.timeline.footage import acted, film


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("takes")
    return {name: film(folder / f"{name}.mp4", acted([(name, 3)])) for name in ("wave", "jump")}


@pytest.fixture
def night(model_file, takes, tmp_path, command, monkeypatch):
    """Run the command on a folder of two recordings, in the present folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in/hall").mkdir(parents=True)
    shutil.copy(takes["wave"], "in/a.mp4")
    shutil.copy(takes["jump"], "in/hall/a.mp4")
    return lambda *more: command("timeline", model_file, "in", "-o", "out/", *more)


def tables(folder):
    return {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("*.csv")}


def test_what_is_done_is_not_read_again(night, tmp_path, monkeypatch):
    assert night().status == 0
    first = tables(tmp_path / "out")
    assert ",wave," in first["a.csv"]
    assert "../../in/hall/a.mp4,jump," in first["hall/a.csv"]
    asked = []
    monkeypatch.setattr(
        routine, "find_timelines", lambda _, sources, *_a, **_k: asked.extend(sources) or []
    )
    assert "0 written, 2 done" in night().out
    assert (asked, tables(tmp_path / "out")) == ([], first)


def test_a_changed_recording_is_redone_unless_its_table_was_corrected(night, takes, tmp_path):
    night()
    corrected = tmp_path / "out/hall/a.csv"
    corrected.write_text(corrected.read_text().replace("jump", "hop"))
    shutil.copy(takes["jump"], "in/a.mp4")
    shutil.copy(takes["wave"], "in/hall/a.mp4")
    for result in (night(), night("--force")):
        assert result.status == 0
        assert "hall/a.csv: it was corrected, though its recording has changed" in result.out
    assert ",jump," in tables(tmp_path / "out")["a.csv"]
    assert ",hop," in corrected.read_text()


def test_a_recording_that_was_still_being_copied_stops_nothing_and_is_redone(
    night, takes, tmp_path
):
    whole = takes["wave"].read_bytes()
    (tmp_path / "in/0.mp4").write_bytes(whole[:500])
    result = night()
    assert (result.status, "0.mp4" in result.err) == (1, True)
    assert tables(tmp_path / "out").keys() == {"a.csv", "hall/a.csv"}
    (tmp_path / "in/0.mp4").write_bytes(whole)
    assert "1 written, 2 done" in night().out


def test_tables_of_other_options_are_named_and_kept(night, tmp_path):
    night()
    result = night("--min-seconds", "9")
    assert (result.status, result.out.count("another model or other options")) == (0, 2)
    assert "2 written" in night("--min-seconds", "9", "--force").out
    assert "wave" not in tables(tmp_path / "out")["a.csv"]


def test_names_that_would_clash_keep_their_suffix_and_no_name_changes_later(night, takes, tmp_path):
    for name in ("b.mp4", "B.mov"):
        shutil.copy(takes["wave"], f"in/{name}")
    night()
    shutil.copy(takes["jump"], "in/a.mov")
    assert "1 written, 4 done" in night().out
    names = {"a.csv", "a.mov.csv", "b.mp4.csv", "B.mov.csv", "hall/a.csv"}
    assert tables(tmp_path / "out").keys() == names


def test_a_users_own_file_and_a_lost_ledger_cost_nothing(night, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a.csv").write_text("my notes")
    night()
    (tmp_path / "out" / LEDGER).write_text('["hall/a.csv", "../in/hall/a.m')
    assert "1 written, 0 done before, 1 kept" in night().out
    assert (tmp_path / "out/a.csv").read_text() == "my notes"


def test_a_second_run_at_once_is_refused(night, tmp_path):
    with FileLock(tmp_path / "out" / f"{LEDGER}.lock"):
        result = night()
    assert (result.status, "another run" in result.err) == (1, True)


def test_two_folders_with_one_name_in_python(night, model_file, tmp_path):
    model = motionwords.load(model_file)
    run = model.timelines(["in/a.mp4", "in/hall"], "out")
    assert sorted(map(str, run.written)) == ["out/hall/a.mp4.csv", "out/in/a.mp4.csv"]
    assert len(model.timelines(["in/a.mp4", "in/hall"], "out").done) == 2
    assert {row["path"] for row in motionwords.summarize("out").events} == {"a.mp4", "hall/a.mp4"}


def test_deleted_recordings_are_still_summarized_and_scored(night, takes, tmp_path):
    with av.open(str(takes["wave"])) as source, av.open("in/a.mp4", "w") as tagged:
        tagged.metadata["creation_time"] = "2027-01-03T08:00:00Z"
        stream = tagged.add_stream_from_template(source.streams.video[0])
        for packet in (one for one in source.demux() if one.size):
            packet.stream = stream
            tagged.mux(packet)
    night()
    (truth := tmp_path / "truth.csv").write_text(
        "path,label,start,end\nin/a.mp4,wave,0,2\nin/hall/a.mp4,jump,0,3"
    )
    summary, measures = motionwords.summarize("out"), motionwords.score("out", truth).measures
    assert summary.bins[0]["clock"] == "2027-01-03T08:00:00.000+00:00"
    assert summary.totals[0]["coded_seconds"] == pytest.approx(3)
    shutil.rmtree("in")
    assert motionwords.summarize("out") == summary
    assert motionwords.summarize(["out/a.csv", "out/hall/a.csv"]) == summary
    assert motionwords.score("out", truth, report="report").measures == measures
    with pytest.warns(motionwords.MotionwordsWarning, match="A clip is left out"):
        motionwords.summarize("out", "tables", clips=True)
    truth.write_text("path,label,start_frame,end_frame\nin/a.mp4,wave,0,50")
    with pytest.raises(motionwords.errors.LabelError, match=r"a\.mp4: is gone"):
        motionwords.score("out", truth)


def test_a_recording_with_the_name_of_a_deleted_one_gets_its_own_table(night, takes, model_file):
    night()
    shutil.rmtree("in")
    Path("card").mkdir()
    shutil.copy(takes["jump"], "card/a.mp4")
    with Path("card/a.mp4").open("ab") as file:
        file.write(b"\0" * 8)
    assert motionwords.load(model_file).timelines("card", "out").written == [Path("out/a.mp4.csv")]
    assert ",wave," in tables(Path("out"))["a.csv"]


@pytest.mark.parametrize("move", [shutil.move, partial(shutil.copytree, copy_function=shutil.copy)])
def test_a_table_follows_its_recording_to_another_folder(night, move):
    night()
    move("in/hall", "in/archive")
    shutil.rmtree("in/hall", ignore_errors=True)
    assert "1 written, 1 done" in night().out
    assert "../../in/archive/a.mp4,jump," in tables(Path("out"))["hall/a.csv"]
    assert "0 written, 2 done" in night().out
    assert {row["path"] for row in motionwords.summarize("out").events} == {
        "a.mp4",
        "archive/a.mp4",
    }


@pytest.mark.parametrize("output", ["out", "out/tables"])
def test_a_summary_among_the_timelines_is_not_taken_for_one(night, output):
    night()
    assert motionwords.summarize("out", output, clips=True).totals == (
        motionwords.summarize("out", output).totals
    )


def test_slips_in_the_call_are_named(night, model_file, command):
    Path("empty").mkdir()
    for call, status, cause in (
        (("summarize", "empty", "-o", "tables"), 1, "holds no timeline"),
        (("score", "empty", model_file), 2, "Give it first"),
        (("transform", model_file, "in", "-o", "steps.xlsx"), 2, "with .csv"),
    ):
        result = command(*call)
        assert (result.status, cause in result.err) == (status, True)
