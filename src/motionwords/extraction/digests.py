"""Telling videos apart by their content."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import xxhash

from motionwords.video.finding import list_stills, stills_rate
from motionwords.video.frames import FrameArray

_CHUNK_BYTES = 1 << 18


class Fingerprint(NamedTuple):
    """The `digest` of a video's content, with the state of its path and of its files just then."""

    digest: str
    path_state: str = ""
    files_state: str = ""

    def seems_to_hold(self, video: Path | FrameArray) -> bool:
        """A check cheap enough for every piece: of a folder, it does not look at each still."""
        with suppress(OSError):
            return isinstance(video, FrameArray) or _state([video]) == self.path_state
        return False


def of_array(video: FrameArray) -> Fingerprint:
    """Hash an array of frames."""
    content = xxhash.xxh3_128(repr((video.pixels.shape, float(video.rate))).encode())
    for frame in video.pixels:
        content.update(frame.tobytes())
    return Fingerprint(content.hexdigest())


def of_path(video: Path, *known: Fingerprint | None) -> Fingerprint:
    """Hash a file or a folder of stills, unless one of the `known` fingerprints still holds."""
    files = list_stills(video) if video.is_dir() else [video]
    states = _state([video]), _state(files)
    for earlier in known:
        if earlier and (earlier.path_state, earlier.files_state) == states:
            return earlier
    content = xxhash.xxh3_128(repr(stills_rate(video)).encode() if video.is_dir() else b"")
    for path in files:
        if not path.is_file():  # reading a pipe or a device may never end
            raise FileNotFoundError(path)
        if path != video:
            content.update(ascii(path.name).encode())
        with path.open("rb", buffering=0) as file:
            while chunk := file.read(_CHUNK_BYTES):
                content.update(chunk)
    return Fingerprint(content.hexdigest(), *states)


def _state(paths: list[Path]) -> str:
    """A value that changes when the files do, even if their old times are put back."""
    states = [
        (found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
        for found in map(Path.stat, paths)
    ]
    return xxhash.xxh3_128_hexdigest(repr(states).encode())
