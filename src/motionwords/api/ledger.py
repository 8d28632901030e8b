"""The record that a folder of timelines keeps of its tables and their recordings.

It lies in the folder, and so moves with it. It outlasts the recordings, which cameras overwrite and
users delete, so it holds what a summary needs to know of them.
"""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
import xxhash
from filelock import FileLock, Timeout

from motionwords.errors import OutputError, VideoError
from motionwords.files import check_folder, explained
from motionwords.labels.locating import absolute, named_video, relative_name
from motionwords.labels.values import folded
from motionwords.records import Timeline
from motionwords.video.finding import files_of
from motionwords.video.start_clock import start_clock

LEDGER = ".motionwords-timelines"

_SAMPLE_BYTES = 2**18


class Entry(NamedTuple):
    """A `table` with its `digest`, written by a `maker` for a `video` in some `state`.

    The video's `sample` tells it again after a move. It lasts some `seconds`, and `began` then.
    """

    table: str
    digest: str
    maker: str
    video: str
    state: str
    sample: str
    seconds: float
    began: datetime | None


class Ledger:
    """A line of JSON for each table that was written. The last one for a table holds.

    `videos` says where each table's recording was when it was written.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / LEDGER
        self.entries: dict[Path, Entry] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError, TypeError):  # a run was stopped as it wrote this line
                entry = msgspec.convert(json.loads(line), Entry)
                if ".." not in Path(entry.table).parts and not Path(entry.table).anchor:
                    self.entries[folder / entry.table] = entry
        self.videos = {at: named_video(one.video, self._path) for at, one in self.entries.items()}

    @classmethod
    @contextmanager
    def locked(cls, folder: Path) -> Iterator[Self]:
        """The ledger of a folder that no other run writes to meanwhile."""
        check_folder(folder)
        with explained(folder):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                with FileLock(folder / f"{LEDGER}.lock", timeout=0):
                    yield cls(folder)
            except Timeout:
                raise OutputError(f"{folder}: another run is writing here. Wait for it.") from None

    def add(self, table: Path, timeline: Timeline, state: str, maker: str) -> None:
        """Note a table that has just been written."""
        video, name = timeline.path, table.relative_to(self._folder).as_posix()
        began = start_clock(video)
        about = relative_name(video, self._path), state, _sample_of(video), timeline.seconds, began
        line = json.dumps(Entry(name, digest_of_table(table), maker, *about), default=str)
        with self._path.open("a") as file:
            file.write(f"\n{line}")

    def tables_for(self, videos: Mapping[Path, Path]) -> dict[Path, Path]:
        """Each video's table, given its path within its folder.

        A table stays with its recording, wherever that moves. No other recording ever takes it,
        since a timeline may be all that is left of one.
        """
        known = {os.path.realpath(video): table for table, video in self.videos.items()}
        tables = {v: table for v in videos if (table := known.pop(os.path.realpath(v), None))}
        gone = [table for video, table in known.items() if not os.path.lexists(video)]
        tables |= self._of_moved([video for video in videos if video not in tables], gone)
        tables |= self._new({video: videos[video] for video in videos if video not in tables})
        return {video: tables[video] for video in videos}

    def _of_moved(self, videos: Iterable[Path], tables: Iterable[Path]) -> dict[Path, Path]:
        """Those of the videos that the tables were made for, under another path."""
        by_sample = defaultdict(list)
        for table in tables:
            by_sample[self.entries[table].sample].append(table)
        alike = ((video, by_sample.get(_sample_of(video))) for video in videos if by_sample)
        return {video: its.pop(0) for video, its in alike if its}

    def _new(self, videos: Mapping[Path, Path]) -> dict[Path, Path]:
        """The shortest names that clash with no other."""
        namings: tuple[Callable[[Path, Path], Path], ...] = (
            lambda video, inner: inner if video.is_dir() else inner.with_suffix(""),
            lambda _, inner: inner,
            lambda video, inner: absolute(video).parents[len(inner.parts) - 1].name / inner,
            lambda video, _: Path(*absolute(video).parts[1:]),
        )
        taken = {folded(str(table)) for table in self.entries}
        tables: dict[Path, Path] = {}
        for naming in namings:
            tried = {
                v: f"{self._folder / naming(v, videos[v])}.csv" for v in videos.keys() - tables
            }
            counts = Counter(map(folded, tried.values()))
            for video, name in tried.items():
                if naming is namings[-1] or (
                    counts[folded(name)] == 1 and folded(name) not in taken
                ):
                    tables[video] = Path(name)
                    taken.add(folded(name))
        return tables


def noted_recordings(label_files: Iterable[Path]) -> dict[Path, Entry]:
    """What the ledgers over some label files say of their recordings, unless those have changed."""
    files = set(map(absolute, label_files))
    folders = {folder for file in files for folder in file.parents}
    noted: dict[Path, Entry] = {}
    for folder in sorted(folder for folder in folders if os.path.isfile(folder / LEDGER)):  # noqa: PTH113
        with explained(folder / LEDGER):
            ledger = Ledger(folder)
        noted |= {ledger.videos[at]: one for at, one in ledger.entries.items() if at in files}
    return {video: one for video, one in noted.items() if state_of(video) in ("", one.state)}


def state_of(video: Path) -> str:
    """A value that changes when the video does, from its sizes and times; nothing if it is gone."""
    with suppress(OSError, VideoError):  # reading it will name the cause
        found = map(Path.stat, files_of(video))
        states = [(one.st_size, one.st_mtime_ns, one.st_ctime_ns) for one in found]
        return xxhash.xxh3_64_hexdigest(repr(states).encode())
    return ""


def digest_of_table(table: Path) -> str:
    """Nothing, if it cannot be read."""
    with suppress(OSError):
        return xxhash.xxh3_64_hexdigest(table.read_bytes()) if table.is_file() else ""
    return ""


def _sample_of(video: Path) -> str:
    """Its size and a digest of its middle: no need to read gigabytes to tell two videos apart."""
    with suppress(OSError, VideoError, IndexError):
        files = files_of(video)
        with files[len(files) // 2].open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size - _SAMPLE_BYTES, 0) // 2)
            return f"{len(files)} {size} {xxhash.xxh3_64_hexdigest(file.read(_SAMPLE_BYTES))}"
    return ""
