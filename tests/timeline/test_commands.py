"""`timeline`, and `train` on what it wrote."""

import shutil
import subprocess
import sys

import av
import cv2
import numpy as np
import pytest

from motionwords import Span, load
from motionwords.api.exporting import OVERLAY
from motionwords.errors import OutputError
from motionwords.labels import ReadOptions, read_dataset
from motionwords.records import Box, Detection, Timeline
from motionwords.report.overlay import write_overlay
from tests.timeline.footage import acted, assert_spans, film, spans_in


@pytest.fixture(scope="module")
def quiet(tmp_path_factory):
    return film(tmp_path_factory.mktemp("quiet") / "quiet.mp4", acted([(None, 2)]))


@pytest.mark.parametrize("suffix", [".csv", ".json", ".vtt", ".srt", ".eaf", ".xlsx"])
def test_every_format_reads_back(command, model_file, story, quiet, tmp_path, suffix):
    result = command("timeline", model_file, story[0], quiet, "-o", tmp_path / f"out{suffix}")
    assert result.status == 0
    for path in tmp_path.glob("*.ls.json"):  # as if each prediction were submitted unchanged
        path.write_text(path.read_text().replace('"predictions"', '"annotations"'))
    dataset = read_dataset(sorted(tmp_path.glob(f"out*{suffix}")), ReadOptions())
    assert_spans(dataset.clips, spans_in(story[1]))
    assert {own.path for own in dataset.recordings} == {story[0], quiet}


def test_python_saves_what_the_command_writes(command, model_file, story, tmp_path):
    timeline = load(model_file).timeline(story[0])
    (truth := tmp_path / "true.csv").write_text(f"path,label,start,end\n{story[0]},coded hop,1,2")
    command("timeline", model_file, story[0], "-o", tmp_path / "command.csv")
    timeline.save(tmp_path / "python.csv")
    assert (tmp_path / "python.csv").read_text() == (tmp_path / "command.csv").read_text()
    timeline.save(tmp_path / "page.html", truth=truth)
    assert "coded hop" in (tmp_path / "page.html").read_text()
    with pytest.raises(OutputError, match="force"):
        timeline.save(truth)
    with pytest.raises(OutputError, match="must name a video"):
        load(model_file).timeline(acted([("wave", 2)])).save(tmp_path / "array.csv")


def test_a_result_trains_the_next_model(command, model_file, story, quiet, tmp_path):
    result = command("timeline", model_file, story[0], quiet, "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().startswith("path,label,start,end,confidence\n")
    _, count, total, mean = next(own for own in result.out.splitlines() if "jump" in own).split()
    assert [int(count), float(total), float(mean)] == pytest.approx([1, 9, 9], abs=0.7)
    assert command("train", tmp_path / "out.csv", "-o", tmp_path / "model").status == 0
    assert "4 spans in 29.0 s" in command("timeline", tmp_path / "model", story[0]).out


def test_corrected_labels_and_recordings_are_never_replaced_unasked(
    command, model_file, quiet, tmp_path
):
    labels = tmp_path / "out.csv"
    labels.write_text("corrected")
    for output in (labels, quiet):
        before = output.read_bytes()
        result = command("timeline", model_file, quiet, "-o", output)
        assert (result.status, output.read_bytes()) == (1, before)
        assert "--force" in result.err
    assert command("timeline", model_file, quiet, "-o", labels, "--force", "--actors").status == 0
    assert labels.read_text().startswith("path,label")


def test_an_unreadable_video_costs_only_its_own_timeline(command, model_file, story, tmp_path):
    (tmp_path / "bad.mp4").write_text("no video")
    result = command(
        "timeline", model_file, tmp_path / "bad.mp4", story[0], "-o", tmp_path / "o.csv"
    )
    assert result.status == 1
    assert "bad.mp4" in result.err
    assert "squat" in (tmp_path / "o.csv").read_text()


def test_an_unknown_suffix_is_a_wrong_call(command, model_file, quiet, tmp_path):
    assert command("timeline", model_file, quiet, "-o", tmp_path / "out.doc").status == 2


def test_the_commands_own_process_needs_no_compiler_or_decoder():
    code = "import sys, motionwords.api.predicting, motionwords.api.timelines; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "av", "cv2", "scipy", "matplotlib"} & set(loaded)


def frames_of(path):
    with av.open(str(path)) as container:
        return np.stack([own.to_ndarray(format="rgb24") for own in container.decode(video=0)])


def test_an_overlay_keeps_every_frame(command, model_file, quiet, tmp_path):
    assert command("timeline", model_file, quiet, "-o", tmp_path / "out.mp4").status == 0
    assert len(frames_of(tmp_path / "out.mp4")) == 50


def test_an_overlay_draws_boxes_and_labels_of_any_script_only_while_they_hold(quiet, tmp_path):
    def drawn(label):
        sightings = tuple(Detection(time, "1", Box(0.5, 0.5, 0.9, 0.9)) for time in (1, 1.4, 1.8))
        timeline = Timeline(quiet, 2, (Span(label, 1, 2, 0.9, "1"),), sightings)
        write_overlay(timeline, tmp_path / "out.mp4", OVERLAY)
        return frames_of(tmp_path / "out.mp4").astype(int)

    frames = drawn("жди")
    changed = np.argwhere(abs(frames[30] - frames[0]).max(axis=2) > 30) / frames.shape[1:3]
    assert [*changed.min(axis=0), *changed.max(axis=0)] == pytest.approx(
        [0.44, 0.5, 0.9, 0.9], abs=0.03
    )
    assert abs(frames[15] - frames[0]).max() < 30
    assert abs(drawn("пяд")[30] - frames[30]).max() > 100  # missing letters would look alike


@pytest.mark.parametrize("output", ["week.srt", "monday.mp4"])
def test_an_unreadable_video_changes_no_other_files_name(
    command, model_file, quiet, tmp_path, output
):
    monday, tuesday = shutil.copy(quiet, tmp_path / "monday.mp4"), tmp_path / "tuesday.mp4"
    tuesday.write_text("no video")
    (tmp_path / "week.srt").write_text("corrected")
    before = (tmp_path / output).read_bytes()
    assert command("timeline", model_file, monday, tuesday, "-o", tmp_path / output).status == 1
    assert (tmp_path / output).read_bytes() == before
    assert (tmp_path / output).with_stem(f"{output.split('.')[0]}.monday").exists()


@pytest.mark.parametrize("suffix", [".csv", ".mp4", ".html"])
def test_our_own_output_is_replaced_only_while_it_is_unchanged(
    command, model_file, quiet, tmp_path, suffix
):
    output = tmp_path / f"out{suffix}"
    for _ in range(2):
        assert command("timeline", model_file, quiet, "-o", output).status == 0
    output.write_bytes(b"corrected" + output.read_bytes()[2000:])
    assert "--force" in command("timeline", model_file, quiet, "-o", output).err
    assert output.read_bytes().startswith(b"corrected")


def test_a_result_is_never_taken_for_footage(command, model_file, drawn_clips, tmp_path):
    clip = shutil.copy(drawn_clips[1] / "wave.mp4", tmp_path)
    command("timeline", model_file, clip, "-o", tmp_path / "shown.mp4")
    command("explain", model_file, clip, "-o", tmp_path / "why.gif")
    assert len(list(tmp_path.iterdir())) == 3
    assert len(command("predict", model_file, tmp_path).out.splitlines()) == 1


def test_every_command_takes_the_rate_of_a_video_that_states_none(command, model_file, tmp_path):
    (stills := tmp_path / "stills").mkdir()
    for number, picture in enumerate(acted([(None, 2), ("wave", 4)])[::2]):
        cv2.imwrite(stills / f"{number}.png", picture)
    assert "is a guess" in command("timeline", model_file, stills).err
    told = command("timeline", model_file, stills, "--fps", 12.5, "-o", tmp_path / "out.html")
    assert ("1 span in 6.0 s" in told.out, told.err) == (True, "")
    for name, *rest in (("predict",), ("similar", stills), ("explain", "-o", tmp_path / "why.png")):
        result = command(name, model_file, stills, *rest, "--fps", 12.5)
        assert (result.status, "is a guess" in result.err) == (0, False)
