"""Finding the video that a label file names."""

import os
import re
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from motionwords.errors import LabelError
from motionwords.video.finding import VIDEO_SUFFIXES, find_videos


def absolute(path: Path) -> Path:
    """Make `path` absolute and free of `..`, following only the links that `..` crosses."""
    path = path.absolute()
    if ".." not in path.parts:
        return path
    after = len(path.parts) - path.parts[::-1].index("..")
    return Path(os.path.realpath(Path(*path.parts[:after])), *path.parts[after:])


def relative_name(video: Path, label_file: Path) -> str:
    """Name `video` so that a Locator finds it again from `label_file`."""
    try:
        name = os.path.relpath(
            absolute(video).parent.resolve() / absolute(video).name,
            absolute(label_file).parent.resolve(),
        )
    except ValueError:  # on another drive
        return absolute(video).as_posix()
    return Path(name).as_posix()


def url_path(address: str) -> str:
    """Return the path in an address such as `file:///D:/a%20b.mp4`; any other name as it is."""
    return unquote(urlsplit(address).path) if re.match(r"file:|\w+://", address) else address


class Locator:
    """Finds videos under `folder`, by names that may have been written on another machine."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._moved: dict[Path, tuple[str, ...]] = {}

    def find(self, name: str, place: str) -> Path | None:
        """Find `name` as written, or else the one video whose path ends as it does.

        That comparison overlooks case, Unicode form and a suffix left off. A relative name must
        match whole. One from elsewhere (absolute, or through `..`) needs only its file name to.
        """
        name = url_path(name)
        portable = name.replace("\\", "/")
        for spelling in (name, portable):
            if self._is_video(self.folder / spelling):
                return absolute(self.folder / spelling)
        parts = tuple(_folded(part) for part in portable.split("/") if part not in ("", "."))
        if not parts:
            return None
        is_foreign = bool(re.match(r"/|~/|\w:|\.\./", portable))
        for length in range(len(parts), 0, -1) if is_foreign else [len(parts)]:
            if matches := self._by_ending.get(parts[-length:]):
                video = self._only(matches, name, place)
                # Two videos of one name, of which only one was copied here, must not become one.
                if is_foreign and self._moved.setdefault(video, parts[-2:]) != parts[-2:]:
                    return None
                return video
        return None

    def _is_video(self, path: Path) -> bool:
        if os.path.isdir(path):  # noqa: PTH112 - Path's tests raise for a name that is too long
            return find_videos(path) == [path]
        return os.path.exists(path)  # noqa: PTH110

    def _only(self, matches: list[Path], name: str, place: str) -> Path:
        beside = [match for match in matches if match.parent == self.folder]
        if len(matches) > 1 and len(beside) != 1:
            raise LabelError(
                f"{place}: {name} could be {matches[0]} or {matches[1]}. "
                "Give its whole path, or point --videos at the right folder."
            )
        return (beside or matches)[0]

    @cached_property
    def _by_ending(self) -> dict[tuple[str, ...], list[Path]]:
        index = defaultdict(list)
        for video in find_videos(self.folder):
            folders = tuple(map(_folded, video.relative_to(self.folder).parts[:-1]))
            stem = video.stem if video.suffix.lower() in VIDEO_SUFFIXES else video.name
            for name in {_folded(video.name), _folded(stem)}:
                for skipped in range(len(folders) + 1):
                    index[(*folders[skipped:], name)].append(video)
        return index


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
