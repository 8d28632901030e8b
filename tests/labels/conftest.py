import shutil
from functools import cache

import numpy as np
import pytest

from tests.videos import write_video


@pytest.fixture(scope="session")
def put_video(tmp_path_factory):
    """Put a blank video of some length at a path, whatever its suffix."""
    store = tmp_path_factory.mktemp("blank")

    @cache
    def blank(seconds, size):
        pictures = [np.zeros(size[::-1], np.uint8)] * round(seconds * 25)
        return write_video(store / f"{seconds}-{size[0]}.mp4", pictures)

    def put(path, seconds=10, size=(40, 20)):
        path.parent.mkdir(parents=True, exist_ok=True)
        return shutil.copyfile(blank(seconds, size), path)

    return put


@pytest.fixture
def study(tmp_path, put_video):
    """A folder with two ten-second recordings, `pen.mp4` and `gym.mp4`."""
    for name in ("pen.mp4", "gym.mp4"):
        put_video(tmp_path / "study" / name)
    return tmp_path / "study"
