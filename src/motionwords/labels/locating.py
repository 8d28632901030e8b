"""Finding the video that a label file names."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from motionwords.errors import LabelError
from motionwords.labels.values import folded
from motionwords.video.finding import STILL_SUFFIXES, VIDEO_SUFFIXES, find_videos, list_stills
from motionwords.video.marks import read_mark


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
    name = Path(name).as_posix()
    if not name.isprintable() or name != name.strip():
        return absolute(video).as_uri()
    return name if re.match(r"\w[^:]*$|\.\./", name) else f"./{name}"  # no formula, no address


def named_video(name: str, label_file: Path) -> Path:
    """The path that `relative_name` gave this name, whether or not a video is still there."""
    return absolute(label_file.parent / url_path(name))


def url_path(address: str) -> str:
    """Return the path in an address such as `file:///D:/a%20b.mp4`; any other name as it is."""
    if re.match(r"file:|\w{2,}://", address):
        return unquote(urlsplit(address).path, errors="surrogateescape")
    return address


class Locator:
    """Finds videos under `folder`, by names that may have been written on another machine."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._moved: dict[Path, tuple[str, ...]] = {}

    def exactly(self, name: str) -> Path | None:
        """Find `name` as it is written."""
        name = url_path(name)
        spellings = (self.folder / spelling for spelling in (name, name.replace("\\", "/")))
        return next((absolute(path) for path in spellings if self._is_video(path)), None)

    def by_ending(self, name: str, place: str) -> Path | None:
        """Find the one video whose path ends as `name` does.

        That comparison overlooks case, Unicode form and a suffix left off. A relative name must
        match whole. One from elsewhere (absolute, or through `..`) needs only its file name to.
        """
        if re.match(r"[/\\]|~[/\\]|\w:|\.\.[/\\]", url_path(name)):
            return self.moved(name, place, anywhere=True)
        matches = self._ending_in(parts) if (parts := _parts(name)) else []
        return _only(matches, name, place) if matches else None

    def moved(self, name: str, place: str, *, anywhere: bool) -> Path | None:
        """Find a video that has lost the first folders of `name`, and `anywhere` gained others."""
        parts = _parts(name)
        for length in range(len(parts), 0, -1):
            matches = self._ending_in(parts[-length:])
            if not anywhere:
                matches = [
                    one for one in matches if len(one.relative_to(self.folder).parts) == length
                ]
            if matches:
                video = _only(matches, name, place)
                # Two videos of one name, of which only one was copied here, must not become one.
                return video if self._moved.setdefault(video, parts[-2:]) == parts[-2:] else None
        return None

    def _is_video(self, path: Path) -> bool:
        if os.path.isdir(path):  # noqa: PTH112 - Path's tests raise for a name that is too long
            return len(list_stills(path)) > 1
        return os.path.exists(path)  # noqa: PTH110

    def _ending_in(self, parts: tuple[str, ...]) -> list[Path]:
        """Look in the folder itself first: what lies under it may be a whole disk."""
        footage = [video for video in self._beside.get(parts, []) if not read_mark(video)]
        return footage or self._below.get(parts, [])

    @cached_property
    def _beside(self) -> dict[tuple[str, ...], list[Path]]:
        files = sorted(self.folder.iterdir())
        return self._by_ending(file for file in files if file.suffix.lower() in VIDEO_SUFFIXES)

    @cached_property
    def _below(self) -> dict[tuple[str, ...], list[Path]]:
        return self._by_ending(find_videos(self.folder))

    def _by_ending(self, videos: Iterable[Path]) -> dict[tuple[str, ...], list[Path]]:
        index = defaultdict(list)
        for video in videos:
            folders = tuple(map(folded, video.relative_to(self.folder).parts[:-1]))
            stem = (
                video.stem
                if video.suffix.lower() in VIDEO_SUFFIXES | STILL_SUFFIXES
                else video.name
            )
            for name in {folded(video.name), folded(stem)}:
                for skipped in range(len(folders) + 1):
                    index[(*folders[skipped:], name)].append(video)
        return index


def _parts(name: str) -> tuple[str, ...]:
    return tuple(
        folded(part) for part in re.split(r"[/\\]", url_path(name)) if part not in ("", ".")
    )


def _only(matches: list[Path], name: str, place: str) -> Path:
    if len(matches) > 1:
        raise LabelError(
            f"{place}: {name} could be {matches[0]} or {matches[1]}. "
            "Give its whole path, or point --videos at a folder with only one of them."
        )
    return matches[0]
