"""Telling videos apart by their content."""

import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import xxhash

from motionwords.store.cache import Cache
from motionwords.video.finding import files_of
from motionwords.video.frames import FrameArray

_CHUNK_BYTES = 1 << 18
_LARGE_BYTES = 1 << 22  # a smaller file is hashed as quickly as its digest is looked up
_SETTLED_SECONDS = 2  # a change within the file system's coarsest tick would leave no trace


class Fingerprint(NamedTuple):
    """The `digest` of a video's content, with the state of its path and of its files just then."""

    digest: str
    path_state: str = ""
    files_state: str = ""

    def holds(self, video: Path) -> bool:
        """A check cheap enough for every chunk: of a folder, it does not look at each still."""
        with suppress(OSError):
            return _state([video]) == self.path_state
        return False


def of_array(video: FrameArray) -> Fingerprint:
    """Hash an array of frames."""
    content = xxhash.xxh3_128(repr((video.pixels.shape, float(video.rate))).encode())
    for frame in video.pixels:
        content.update(frame.tobytes())
    return Fingerprint(content.hexdigest())


def of_path(video: Path, *known: Fingerprint | None) -> Fingerprint:
    """Hash a file or a folder of stills, unless one of the `known` fingerprints still holds."""
    files = files_of(video)
    states = _state([video]), _state(files)
    for earlier in known:
        if earlier and (earlier.path_state, earlier.files_state) == states:
            return earlier
    content = xxhash.xxh3_128()
    for path in files:
        if not path.is_file():  # reading a pipe or a device may never end
            raise FileNotFoundError(path)
        if path != video:
            content.update(ascii(path.name).encode())
        with path.open("rb", buffering=0) as file:
            while chunk := file.read(_CHUNK_BYTES):
                content.update(chunk)
    return Fingerprint(content.hexdigest(), *states)


def remembered(video: Path, cache: Cache, *known: Fingerprint | None) -> Fingerprint:
    """As `of_path`, but a large file is hashed only once for as long as it stays unchanged."""
    status, key = video.stat(), ascii(("fingerprint", video.resolve()))
    if status.st_size < _LARGE_BYTES or time.time() - status.st_ctime < _SETTLED_SECONDS:
        return of_path(video, *known)
    kept = Fingerprint(*entry[1]) if (entry := cache.read(key)) else None
    found = of_path(video, *known, kept)
    if found != kept:
        cache.write(key, {}, found)
    return found


def _state(paths: list[Path]) -> str:
    """A value that changes when the files do, even if their old times are put back."""
    states = [
        (found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
        for found in map(Path.stat, paths)
    ]
    return xxhash.xxh3_128_hexdigest(repr(states).encode())
