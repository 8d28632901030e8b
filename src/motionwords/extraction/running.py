"""The way in: an `Extraction` describes sources and runs other jobs, on the same workers."""

import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Generic, Self, TypeVar

from motionwords.errors import MotionwordsWarning, SettingError, VideoError
from motionwords.extraction import pieces
from motionwords.extraction.cache import FOLDER_VARIABLE, Cache
from motionwords.extraction.cores import usable_cores
from motionwords.extraction.digests import Fingerprint
from motionwords.extraction.dispatching import Dispatcher
from motionwords.extraction.messages import Task
from motionwords.extraction.pieces import Describing, Outcome, Piece, Result, Source
from motionwords.extraction.progress import Progress
from motionwords.extraction.sharing import Sharing
from motionwords.extraction.workforce import Local, Workforce
from motionwords.features.descriptors import Extractor
from motionwords.records import Box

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


@dataclass(frozen=True)
class Described(Generic[Result]):
    """One source: a result for each `Piece`, its true length, and the reader's warnings."""

    results: list[Result]
    seconds: float
    digest: str
    picture: Box
    warnings: tuple[str, ...]


class Extraction:
    """Workers and caches for the length of a `with` block. Entering starts the first worker.

    What the cache does not take goes to a scratch folder, so that later passes decode nothing.
    `single_pass` does without that folder. With the cache off too, nothing is hashed, and every
    digest is empty.

    Results come in the order given, and only a few are computed ahead of the caller. A source
    that cannot be used gives its `VideoError` in its place; any other error is raised.
    """

    def __init__(self, compute: Compute, *, single_pass: bool = False) -> None:
        self.compute = compute
        self._single_pass = single_pass
        self._known: dict[Path, Fingerprint | None] = {}
        self._progress = Progress(wanted=compute.progress)
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        self._dispatcher = Dispatcher(self._hire())
        return self

    def __exit__(self, *_: object) -> None:
        with self._resources:
            self._progress.clear()
            self._dispatcher.close()

    def describe(
        self,
        extractor: Extractor,
        sources: Iterable[Source],
        then: Callable[[Piece], Result],
        *,
        title: str = "Describing",
        margin: float = 0.0,
    ) -> Iterator[Described[Result] | VideoError]:
        """Describe each source, and apply `then` to each of its pieces in the worker.

        A piece's description takes in `margin` more seconds on each side.
        """
        for stream in self.stream(extractor, sources, then, title=title, margin=margin):
            try:
                outcomes = list(stream)
            except VideoError as error:
                yield error
                continue
            first, last = outcomes[0], outcomes[-1]
            yield Described(
                [outcome.result for outcome in outcomes],
                last.end - first.start,
                first.digest,
                first.picture,
                tuple(dict.fromkeys(text for outcome in outcomes for text in outcome.warnings)),
            )

    def stream(
        self,
        extractor: Extractor,
        sources: Iterable[Source],
        then: Callable[[Piece], Result],
        *,
        title: str = "Describing",
        margin: float = 0.0,
    ) -> Iterator[Iterator[Outcome[Result]]]:
        """As `describe`, but each source is an iterator of its outcomes, which raises its error.

        Asking for the next source gives up what is left of this one.
        """
        sources = list(sources)
        caches = tuple(cache for cache in (self._cache, self._scratch) if cache)
        hashing = bool(caches) or not self._single_pass
        describing = Describing(extractor, then, margin, caches, hashing, pieces.PIECE_SECONDS)
        task = Task.of(describing, self._scratch.folder if self._scratch else None)
        show = self._progress.start(title, len(sources))
        yield from Sharing(self._dispatcher, task, sources, self._known, show)

    def map(
        self, job: Callable[[Item], Result], items: Iterable[Item], *, title: str = "Working"
    ) -> Iterator[Result | VideoError]:
        """Apply `job` to each item in the workers. Each worker is sent `job` only once."""
        items = list(items)
        show = self._progress.start(title, len(items))
        for done, result in enumerate(self._dispatcher.map(Task.of(job), items), 1):
            show(done)
            yield result

    def _hire(self) -> Workforce:
        if not self.compute.scheduler:
            cores = usable_cores()
            size = min(self.compute.jobs or cores, 2 * cores)  # more would only use up memory
            return Local(size, announce=self.compute.progress)
        from motionwords.extraction.cluster import Cluster

        return Cluster(self.compute.scheduler)

    @cached_property
    def _cache(self) -> Cache | None:
        if not self.compute.cache:
            return None
        cache = Cache.of_user()
        try:
            cache.prepare()
        except OSError as error:
            warnings.warn(
                f"{cache.folder}: the cache cannot be written ({error.strerror}), so new "
                f"descriptors are not kept. Set {FOLDER_VARIABLE} to another folder.",
                MotionwordsWarning,
                stacklevel=1,
            )
        return cache

    @cached_property
    def _scratch(self) -> Cache | None:
        if not self._single_pass:
            with suppress(OSError):
                folder = tempfile.TemporaryDirectory(
                    prefix="motionwords-", ignore_cleanup_errors=True
                )
                return Cache(Path(self._resources.enter_context(folder)), limit=None)
        return None
