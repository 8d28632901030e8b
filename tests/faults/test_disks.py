import os
import shutil
from pathlib import Path

import pytest

import motionwords
from tests.faults.running import cache_entries, own_files, run

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.usefixtures("study")


def with_room_for(size):
    """No file may grow past `size` bytes. Writing then fails as it does on a full disk."""
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        "env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # Python would keep half a .pyc
    }


@pytest.fixture
def unprivileged():
    """What to run a command under, so that permissions hold even for root."""
    if os.geteuid():
        return ()
    if not shutil.which("setpriv"):
        pytest.skip("root needs setpriv to give up its rights")
    return ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override")


def assert_refused(result, cause):
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert cause in line


@pytest.mark.parametrize(
    "line",
    [
        "train clips -o my.model",
        "timeline my.model clips/wave -o earlier.csv --force",
        "timeline my.model clips/wave/figure0_wave.mp4 -o earlier.mp4 --force",
    ],
)
def test_a_disk_that_fills_costs_no_earlier_output(line):
    for name in ("earlier.csv", "earlier.mp4"):
        Path(name).write_text("earlier")
    before = own_files()
    assert_refused(run(line, **with_room_for(40)), "cannot be written (File too large)")
    assert own_files() == before


def test_a_full_disk_is_found_before_the_work():
    assert_refused(run("train clips -o my.model", **with_room_for(0)), "cannot be written")
    assert not list(Path("cache").iterdir())


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_results_that_do_not_fit_are_an_error():
    with Path("/dev/full").open("w") as full:
        assert_refused(run("cache", stdout=full), "No space left")


@pytest.mark.parametrize(
    "line",
    [
        "train clips -o locked/my.model",
        "evaluate clips --report locked/report",
        "timeline my.model lesson.mp4 -o locked/a.csv",
        "explain my.model lesson.mp4 -o locked/a.png",
        "similar my.model lesson.mp4 clips -o locked/a.html",
        "reproduce sift clips -o locked",
    ],
)
def test_a_read_only_output_folder_is_found_before_the_work(unprivileged, line):
    Path("locked").mkdir(0o555)
    assert_refused(run(line, under=unprivileged), "cannot be written (Permission denied)")
    assert not cache_entries()


def test_a_read_only_install_home_and_cache_only_warn(unprivileged, study, command):
    command("train", "clips", "-o", "my.model", "--method=sift", "--words=20", "--no-cache")
    package = Path(motionwords.__file__).parent
    copy = shutil.copytree(package, "site/motionwords", ignore=shutil.ignore_patterns("__py*"))
    for folder in ("site", "cache", copy, *filter(Path.is_dir, Path(copy).rglob("*"))):
        Path(folder).chmod(0o555)
    closed = dict.fromkeys(("PYTHONPATH", "HOME", "XDG_CACHE_HOME"), str(study / "site"))
    environment = os.environ | closed | {"NUMBA_CACHE_DIR": ""}
    line = "predict my.model clips/wave/figure0_wave.mp4"  # sift has the least to compile
    result = run(line, under=unprivileged, env=environment)
    assert result.stdout.split()[0] == "wave"
    cache, compiled = result.stderr.splitlines()
    assert "MOTIONWORDS_CACHE" in cache
    assert "NUMBA_CACHE_DIR" in compiled
