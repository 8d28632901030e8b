"""Saving a clip of each live event, with the seconds before it, within a disk limit."""

import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

import cv2

from motionwords.api.cutting import file_name
from motionwords.errors import OutputError, SettingError, refuse_address, warn
from motionwords.files import check_folder
from motionwords.records import Span
from motionwords.store.cache import parse_size
from motionwords.video.frames import Frame
from motionwords.video.marks import read_mark, rendering
from motionwords.video.writer import write_video

_CLIP = rendering("event clip")
_PIXELS = 640 * 360
_MOST_BEFORE = 120.0  # seconds
_LONGEST_EVENT = 30.0  # seconds; a clip stops there
_LONGEST_DELAY = 30.0  # seconds from an event's start until it is sure enough to be reported
_MOST_WAITING = 64  # clips


class _Picture(NamedTuple):
    time: float
    jpeg: Any


class ClipFolder:
    """Writes clips in a thread, within a `with` block. Only its own are counted and deleted."""

    def __init__(self, path: Path, before: float, limit: str) -> None:
        refuse_address(path, OutputError)
        if not 0 <= before <= _MOST_BEFORE:
            raise SettingError(f"A clip is to begin {before} s early. Give 0 to {_MOST_BEFORE:g}.")
        self.path, self.before, self._limit = path, before, parse_size(limit, "--clip-limit")
        check_folder(path)
        self._writer = ThreadPoolExecutor(1, "clips")
        self._room = threading.Semaphore(_MOST_WAITING)
        self._kept: deque[tuple[Path, int]] = deque()

    def __enter__(self) -> Self:
        earlier = (file for file in self.path.glob("*.mp4") if read_mark(file) == _CLIP.name)
        by_age = sorted(earlier, key=lambda file: file.stat().st_mtime_ns)
        self._kept.extend((file, file.stat().st_size) for file in by_age)
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.shutdown()

    def save(self, path: Path, pictures: list[_Picture]) -> None:
        """Queue a clip. It never waits for the disk."""
        if self._room.acquire(blocking=False):
            self._writer.submit(self._write, path, pictures)
        else:
            warn(f"{path}: is not saved, as {_MOST_WAITING} other clips are waiting.")

    def _write(self, path: Path, pictures: list[_Picture]) -> None:
        frames: Any = ((time, cv2.imdecode(jpeg, cv2.IMREAD_COLOR)) for time, jpeg in pictures)
        try:
            write_video(path, frames, kind=_CLIP)
            self._make_room_for(path, path.stat().st_size)
        except (OutputError, OSError) as error:
            warn(f"A clip is not saved: {error}")
        finally:
            self._room.release()

    def _make_room_for(self, path: Path, size: int) -> None:
        if size > self._limit:
            path.unlink()
            raise OutputError(f"{path}: is larger than the limit for all. Raise --clip-limit.")
        self._kept.append((path, size))
        total = sum(size for _, size in self._kept)
        while total > self._limit:
            oldest, freed = self._kept.popleft()
            total -= freed
            with suppress(OSError):
                if read_mark(oldest) == _CLIP.name:
                    oldest.unlink()


@dataclass
class _Take:
    """A clip that is being filmed. It has no `pictures` once it is saved."""

    path: Path
    until: float
    pictures: list[_Picture]


class ClipRecorder:
    """Keeps one camera's latest pictures, compressed, and films its events."""

    def __init__(self, folder: ClipFolder, camera: str | None) -> None:
        self._folder, self._camera = folder, camera
        self._recent: deque[_Picture] = deque()
        self._takes: dict[tuple[str, str | None], _Take] = {}

    def push(self, frame: Frame) -> None:
        """Take the next frame."""
        picture = _Picture(frame.time, cv2.imencode(".jpg", frame.colour(_PIXELS))[1])
        self._recent.append(picture)
        while self._recent[0].time < frame.time - self._folder.before - _LONGEST_DELAY:
            self._recent.popleft()
        for take in (take for take in self._takes.values() if take.pictures):
            take.pictures.append(picture)
            if frame.time >= take.until:
                self._save(take)

    def start(self, span: Span, clock: datetime) -> Path:
        """Begin an event's clip, and give its file."""
        moment = f"{clock:%Y-%m-%d_%H-%M-%S}.{clock.microsecond // 100_000}"
        parts = filter(None, (self._camera, moment, span.label, span.actor))
        path = self._folder.path / f"{file_name('_'.join(parts))}.mp4"
        first = min(span.start - self._folder.before, self._recent[-1].time)
        pictures = [picture for picture in self._recent if picture.time >= first]
        self._takes[span.label, span.actor] = _Take(path, span.start + _LONGEST_EVENT, pictures)
        return path

    def end(self, span: Span) -> Path:
        """End it, and give the same file."""
        take = self._takes.pop((span.label, span.actor))
        self._save(take)
        return take.path

    def _save(self, take: _Take) -> None:
        if take.pictures:
            self._folder.save(take.path, take.pictures)
        take.pictures = []
