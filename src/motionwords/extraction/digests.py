"""Telling videos apart by their content."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from motionwords.video.finding import list_stills
from motionwords.video.frames import FrameArray

_CHUNK_BYTES = 1 << 18


class Fingerprint(NamedTuple):
    """The `digest` of a video's content, which holds for as long as its `state` does."""

    state: str
    digest: str


def fingerprint(video: Path | FrameArray, *known: Fingerprint | None) -> Fingerprint:
    """Hash `video`, unless one of the `known` fingerprints still holds."""
    state = state_of(video)
    for earlier in known:
        if earlier and earlier.state == state:
            return earlier
    content = xxhash.xxh3_128()
    if isinstance(video, FrameArray):
        content.update(repr((video.pixels.shape, float(video.rate))).encode())
        content.update(np.ascontiguousarray(video.pixels).data)
    else:
        for path in _files(video):
            if path != video:
                content.update(ascii(path.name).encode())
            with path.open("rb", buffering=0) as file:
                while chunk := file.read(_CHUNK_BYTES):
                    content.update(chunk)
    return Fingerprint(state, content.hexdigest())


def state_of(video: Path | FrameArray) -> str:
    """A value that changes when the video's files do, and costs no reading."""
    if isinstance(video, FrameArray):
        return ""
    states = [
        (found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
        for found in map(Path.stat, _files(video))
    ]
    return xxhash.xxh3_128_hexdigest(repr(states).encode())


def _files(video: Path) -> list[Path]:
    files = list(list_stills(video)) if video.is_dir() else [video]
    if not all(path.is_file() for path in files):  # reading a pipe or a device may never end
        raise FileNotFoundError(video)
    return files
