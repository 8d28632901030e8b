"""The way in: a `FeatureStore` reads features and runs other jobs, on the same workers."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any, Self, TypeVar

from numpy.typing import NDArray

from motionwords import __version__
from motionwords.errors import SettingError, VideoError, warn
from motionwords.records import Recording, Source
from motionwords.store.cache import FOLDER_VARIABLE, Cache
from motionwords.store.chunks import Chunk, Reading, ReadingTask, Request, Result
from motionwords.store.cores import usable_cores
from motionwords.store.digests import Fingerprint
from motionwords.store.dispatching import Dispatcher
from motionwords.store.executor import Executor, LocalExecutor
from motionwords.store.messages import Task
from motionwords.store.progress import Progress
from motionwords.store.scheduler import Scheduler
from motionwords.tracking import Tracks

Item = TypeVar("Item")


@dataclass(frozen=True)
class Compute:
    """Where and how the work is done. No answer depends on it.

    `jobs` is the number of cores to use, by default all that this process may. `scheduler` is the
    address of a Dask cluster to use instead.
    """

    jobs: int | None = None
    cache: bool = True
    scheduler: str | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None and not (isinstance(self.jobs, Integral) and self.jobs >= 1):
            raise SettingError(f"jobs is {self.jobs!r}. Give a number of cores, 1 or more.")

    @property
    def cores(self) -> int:
        """How many workers or threads to use here. Over two a core would only use up memory."""
        return min(self.jobs or usable_cores(), 2 * usable_cores())


class FeatureStore:
    """Workers and the cache, for the length of a `with` block. Entering starts the first worker.

    Results come in the order given, and only a few are computed ahead of the caller. A source
    that cannot be used gives its `VideoError` in its place; any other error is raised.
    """

    def __init__(self, compute: Compute) -> None:
        self.compute = compute
        self._known: dict[Path, Fingerprint | None] = {}
        self.progress = Progress(wanted=compute.progress)
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        self._dispatcher = Dispatcher(self._executor())
        return self

    def __exit__(self, *_: object) -> None:
        with self._resources:
            self.progress.clear()
            self._dispatcher.close()

    def stream(
        self,
        reading: Reading[Result],
        sources: Sequence[Source],
        tracks: Tracks | Sequence[Tracks] = Tracks(),  # noqa: B008 - frozen
        *,
        title: str = "Reading",
    ) -> Iterator[Iterator[Chunk[Result]]]:
        """For each source, an iterator of its chunks, which may raise its `VideoError`.

        Asking for the next source gives up what is left of this one.
        """
        scratch = self._scratch if reading.is_repeated else None
        caches = tuple(cache for cache in (self._cache, scratch) if cache)
        task = Task.of(ReadingTask(reading, caches), scratch.folder if scratch else None)
        each = [tracks] * len(sources) if isinstance(tracks, Tracks) else tracks
        requests = (Request(*pair) for pair in zip(sources, each, strict=True))
        show = self.progress.start(title, len(sources))
        yield from Scheduler(self._dispatcher, task, requests, self._known, show)

    def read(
        self,
        reading: Reading[Result],
        sources: Sequence[Source],
        tracks: Tracks | Sequence[Tracks] = Tracks(),  # noqa: B008 - frozen
        *,
        title: str = "Reading",
    ) -> Iterator[list[Chunk[Result]] | VideoError]:
        """As `stream`, with all of a source's chunks at once."""
        for chunks in self.stream(reading, sources, tracks, title=title):
            try:
                yield list(chunks)
            except VideoError as error:
                yield error

    def remember(
        self, job: Callable[[Source], NDArray[Any]], name: str, videos: Sequence[Recording]
    ) -> Iterator[NDArray[Any] | VideoError]:
        """Apply `job` to videos that have been read, or find what it made of them in the cache."""
        cache = self._cache

        def recall(video: tuple[Source, str | None]) -> NDArray[Any]:
            key = ascii((__version__, name, video[1]))
            if cache and (entry := cache.read(key)):
                return entry[0][name]
            result = job(video[0])
            if cache:
                cache.write(key, {name: result}, None)
            return result

        return self.map(recall, [(video.source, video.digest) for video in videos], title=name)

    def map(
        self, job: Callable[[Item], Result], items: Iterable[Item], *, title: str = "Working"
    ) -> Iterator[Result | VideoError]:
        """Apply `job` to each item in the workers. Each worker is sent `job` only once."""
        items = list(items)
        show = self.progress.start(title, len(items))
        for done, result in enumerate(self._dispatcher.map(Task.of(job), items), 1):
            show(done)
            yield result

    def _executor(self) -> Executor:
        if not self.compute.scheduler:
            return LocalExecutor(self.compute.cores, announce=self.compute.progress)
        from motionwords.store.cluster import DaskExecutor

        return DaskExecutor(self.compute.scheduler)

    @cached_property
    def _cache(self) -> Cache | None:
        if not self.compute.cache:
            return None
        cache = Cache.of_user()
        try:
            cache.prepare()
        except OSError as error:
            warn(
                f"{cache.folder}: the cache cannot be written ({error.strerror}), so new "
                f"features are not kept. Set {FOLDER_VARIABLE} to another folder."
            )
        return cache

    @cached_property
    def _scratch(self) -> Cache | None:
        with suppress(OSError):
            folder = tempfile.TemporaryDirectory(prefix="motionwords-", ignore_cleanup_errors=True)
            return Cache(Path(self._resources.enter_context(folder)), limit=None)
        return None
