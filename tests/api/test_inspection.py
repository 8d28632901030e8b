import json
import shutil

import pytest

import motionwords
from motionwords.api.inspection import Amount, examine
from motionwords.labels import ReadOptions, read_dataset
from motionwords.store import Compute
from tests.videos import draw_action, write_action, write_dataset, write_video


def inspected(folder):
    return examine(read_dataset([folder], ReadOptions(group=r"person\d")), Compute(jobs=1))


@pytest.fixture
def clean(tmp_path):
    return write_dataset(tmp_path, actions=("slide", "bounce"), people=2)


def test_a_clean_set_is_counted_and_has_no_finding(clean):
    found = inspected(clean)
    assert found.classes == {"bounce": Amount(2, 2.4), "slide": Amount(2, 2.4)}
    assert found.groups == {"person0": Amount(2, 2.4), "person1": Amount(2, 2.4)}
    assert found.sizes == {(96, 72, 25): 4}
    assert found.warnings == []


def test_python_gives_what_the_command_prints(clean, model_file, command):
    for data in (clean, model_file):
        printed = json.loads(command("inspect", data, "--json", "--group", r"person\d").out)
        assert json.loads(json.dumps(motionwords.inspect(data, group=r"person\d"))) == printed


def test_each_flaw_is_found(clean):
    (clean / "slide/person2_broken.mp4").write_text("no video")
    shutil.copy(clean / "bounce/person0_bounce.mp4", clean / "bounce/person3_copy.mp4")
    mirrored = draw_action("slide", seed=1)[:, :, ::-1].repeat(2, axis=1).repeat(2, axis=2)
    write_video(clean / "slide/person4_again.avi", mirrored)
    write_action(clean / "pulse/person0_pulse.mp4", "pulse")

    found = inspected(clean).to_dict()

    assert [entry["path"] for entry in found["unreadable"]] == ["slide/person2_broken.mp4"]
    assert found["duplicates"] == [["bounce/person0_bounce.mp4", "bounce/person3_copy.mp4"]]
    assert found["near_duplicates"] == [["slide/person1_slide.mp4", "slide/person4_again.avi"]]
    assert found["single_group_classes"] == {"pulse": "person0"}
    assert found["classes"]["slide"]["clips"] == 3
    assert len(found["warnings"]) == 4


def test_flaws_of_the_labels_are_found(clean):
    (clean / "a.csv").write_text(
        "path,label,split\nperson0_slide,slide,train\nperson1_slide,Slide,test\n"
        "person0_bounce,slide,test\n"
    )
    found = inspected(clean / "a.csv")
    assert found.case_variants == [["Slide", "slide"]]
    assert "The group person0 stands in several splits" in found.warnings[-1]
