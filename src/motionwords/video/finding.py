"""Telling videos from the other things that lie in a folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from motionwords.errors import VideoError
from motionwords.video.marks import read_mark
from motionwords.video.rates import RATE_FILE, stated_rate
from motionwords.video.tiff_pages import TIFF_SUFFIXES, is_stack

__all__ = [
    "RATE_FILE",
    "TIFF_SUFFIXES",
    "VIDEO_SUFFIXES",
    "files_of",
    "find_videos",
    "is_frame_folder",
    "is_video_file",
    "list_stills",
    "natural_key",
    "stated_rate",
]

VIDEO_SUFFIXES = frozenset(
    {
        *(".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".f4v", ".mkv", ".webm", ".avi", ".divx"),
        *(".mpg", ".mpeg", ".mpe", ".vob", ".mod", ".tod", ".ts", ".mts", ".m2ts", ".m2t", ".mxf"),
        *(".wmv", ".asf", ".flv", ".ogv", ".rm", ".rmvb", ".dv", ".dav", ".nut", ".ivf", ".y4m"),
        *(".h264", ".264", ".h265", ".265", ".hevc", ".m1v", ".m2v", ".mjpeg", ".mjpg", ".gif"),
        ".seq",
    }
)
STILL_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"}
)
_PREVIEW_NAME = re.compile(r"\.preview-[0-9a-f]{8}\.mp4$")  # those of 0.1.0 have no mark
_SYSTEM_FOLDERS = frozenset(
    {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"}
)


def find_videos(path: Path) -> list[Path]:
    """List the videos at or under `path` in natural order. A folder of stills is one video.

    A path that is no folder is returned as it is, whatever its name: reading it tells the rest.
    """
    return list(_walk(path, ())) if os.path.isdir(path) else [path]  # noqa: PTH112 - never raises


def is_video_file(file: Path) -> bool:
    """Say whether a search takes `file` for a video: a TIFF stack is one, a rendering is not."""
    suffix = file.suffix.lower()
    if suffix in TIFF_SUFFIXES:
        return is_stack(file)
    return suffix in VIDEO_SUFFIXES and not (_PREVIEW_NAME.search(file.name) or read_mark(file))


def is_frame_folder(path: Path) -> bool:
    """Say whether `path` is a folder whose stills are the frames of one video."""
    try:
        return len(list_stills(path)) > 1 and find_videos(path) == [path]
    except VideoError:
        return False


def list_stills(folder: Path) -> list[Path]:
    """List a folder's frames in order: its longest run of stills named alike but for numbers."""
    return _longest_series(_listing(folder)[1])


def files_of(video: Path) -> list[Path]:
    """List the files that make up a video: itself, or a folder's stills."""
    return list_stills(video) if video.is_dir() else [video]


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Order names as people do: `frame2` before `Frame10`."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    real = folder.resolve()
    if any(place.is_relative_to(real) for place in above):  # a link back up
        return
    try:
        folders, files = _listing(folder)
    except VideoError:
        yield folder  # one closed folder stops nothing: reading it names the cause
        return
    videos = [file for file in files if is_video_file(file)]
    videos += [video for inner in folders for video in _walk(inner, (*above, real))]
    # Stills beside videos are their thumbnails or their extracted frames.
    if not videos and len(_longest_series(files)) > 1:
        yield folder
    yield from sorted(videos, key=lambda video: natural_key(video.relative_to(folder).parts[0]))


def _is_still(file: Path) -> bool:
    suffix = file.suffix.lower()
    if suffix == ".png":
        return not read_mark(file)
    return suffix in STILL_SUFFIXES and not (suffix in TIFF_SUFFIXES and is_stack(file))


def _listing(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return the visible sub-folders and files."""
    folders: list[Path] = []
    files: list[Path] = []
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if not entry.name.startswith(".") and entry.name not in _SYSTEM_FOLDERS:
                    is_folder = os.path.isdir(entry)  # noqa: PTH112 - never raises
                    (folders if is_folder else files).append(folder / entry.name)
    except OSError as error:
        raise VideoError(
            f"{folder}: cannot be listed ({error.strerror}). Check its permissions."
        ) from error
    return folders, files


def _longest_series(files: list[Path]) -> list[Path]:
    series: dict[str, dict[str, list[Path]]] = {}
    for still in filter(_is_still, files):
        stem, letter = _stem_and_letter(still)
        series.setdefault(re.sub(r"\d+", "0", stem), {}).setdefault(letter, []).append(still)
    joined = (sorted(_with_lettered(by_letter), key=_by_name) for by_letter in series.values())
    by_first_name = sorted(joined, key=lambda stills: _by_name(stills[0]))
    return max(by_first_name, key=len, default=[])


def _with_lettered(by_letter: dict[str, list[Path]]) -> list[Path]:
    """Join frames such as `0117b` to their series, but not masks or a second camera's frames."""
    main = max(sorted(by_letter), key=lambda letter: len(by_letter[letter]))
    if len(by_letter) == 1:
        return by_letter[main]
    stems = {_stem_and_letter(still)[0] for still in by_letter[main]}
    frames = list(by_letter[main])
    for letter in by_letter.keys() - {main}:
        twins = sum(_stem_and_letter(still)[0] in stems for still in by_letter[letter])
        counts_on = letter in ("", "a", "b") or chr(ord(letter) - 1) in by_letter
        if not twins or (counts_on and (twins < len(stems) or twins == 1)):
            frames += by_letter[letter]
    return frames


def _by_name(file: Path) -> tuple[list[str | int], str]:
    return natural_key(file.name)


def _stem_and_letter(still: Path) -> tuple[str, str]:
    stem = still.stem.casefold()
    is_lettered = stem[-2:-1].isdecimal() and "a" <= stem[-1] <= "z"
    return (stem[:-1], stem[-1]) if is_lettered else (stem, "")
