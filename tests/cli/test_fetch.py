import pytest

from motionwords.cli import main
from tests.labels.mirror import serving, weizmann_files


@pytest.mark.parametrize(("name", "status"), [("weizmann", 0), ("kth", 1), ("hmdb", 2)])
def test_fetch_states_the_terms_and_how_it_ended(capsys, tmp_path, name, status):
    with serving(weizmann_files()) as mirror, pytest.raises(SystemExit) as stop:
        main(["fetch", name, str(tmp_path / "set"), "--mirror", mirror])
    assert stop.value.code == status
    assert ("Terms:" in capsys.readouterr().out) == (status != 2)
    assert (tmp_path / "set/clips.csv").exists() == (status == 0)
