"""Reading a source's features chunk by chunk, through the cache. This is what a worker does.

Chunks lie at fixed times, so no answer depends on how many workers there are, or on which of them
did what. An entry is keyed by the video's content, the tracks, a stream and the chunk.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from motionwords import __version__
from motionwords.errors import VideoError
from motionwords.features.extraction import Extraction, sampling_for
from motionwords.features.streams import Stream, digest_of
from motionwords.records import (
    CHUNK_STEPS,
    STEP,
    Clip,
    Detection,
    Source,
    bounds_of,
    step_at,
    steps_before,
)
from motionwords.store import digests
from motionwords.store.cache import Cache
from motionwords.store.chunk_reader import ChunkReader, Facts, no_frames
from motionwords.store.digests import Fingerprint
from motionwords.store.entries import Features, as_entry, from_entry
from motionwords.tracking import Tracks
from motionwords.video import frames
from motionwords.video.rates import given_rate

Result = TypeVar("Result")

_CHUNK_SECONDS = CHUNK_STEPS * STEP
_MOST_LOOKED_UP = 10  # chunks ahead; each is then held in memory


@dataclass(frozen=True)
class Chunk(Generic[Result]):
    """What was made of the features from `start` to `end` on the video's clock.

    It `is_whole` if its source has no other. `detections` come with their region's number.
    Files of equal content have the same `digest`.
    """

    result: Result
    start: float
    end: float
    last: bool
    is_whole: bool
    digest: str
    warnings: tuple[str, ...]
    detections: tuple[tuple[int, Detection], ...]


@dataclass(frozen=True)
class Reading(Generic[Result]):
    """The `streams` to read, and what the worker is to make of each chunk's features.

    A part of a video is read from the same chunks as the whole, unless it is `trimmed`: then no
    frame outside it is seen. While a long video is decoded anyway, the cache gets the streams
    `also_wanted` by other commands. What `is_repeated` is kept in a scratch folder if the cache
    does not take it. Without a cache there are no digests, unless it `needs_digests`.
    """

    streams: Sequence[Stream]
    then: Callable[[Chunk[Features]], Result] | None = None
    trimmed: bool = False
    also_wanted: Sequence[Stream] = ()
    is_repeated: bool = False
    needs_digests: bool = False


class Request(NamedTuple):
    """`limit` chunks (None: all) after some are `skipped`. Opening a long one only counts them."""

    source: Source
    tracks: Tracks
    known: Fingerprint | None = None
    skipped: int = 0
    limit: int | None = None
    is_opening: bool = True


class Answer(NamedTuple, Generic[Result]):
    """The `chunks`, or else about how many there are `to_share` among the workers."""

    chunks: list[Chunk[Result]]
    to_share: int
    fingerprint: Fingerprint | None


@dataclass(frozen=True)
class ReadingTask(Generic[Result]):
    """The task that answers a `Request`. An entry is kept in the first of `caches` with room."""

    reading: Reading[Result]
    caches: tuple[Cache, ...]
    _hashed: dict[Path, Fingerprint] = field(default_factory=dict)
    _paused: dict[object, ChunkReader] = field(default_factory=dict)

    def __call__(self, request: Request) -> Answer[Result]:
        if request.is_opening and (self.caches or self.reading.needs_digests):
            request = request._replace(known=self._fingerprint(request.source, request.known))
        with self._reader(request) as reader:
            job = _Job(self.reading, self.caches if request.known else (), request, reader)
            if request.is_opening and (count := job.count_chunks()) > 1:
                return Answer([], count, request.known)
            chunks = itertools.islice(job.chunks(), request.limit)
            then: Callable[[Any], Any] | None = self.reading.then
            made: list[Any] = [replace(one, result=then(one)) if then else one for one in chunks]
        return Answer(made, 0, request.known)

    @contextmanager
    def _reader(self, request: Request) -> Iterator[ChunkReader]:
        """A video that cannot seek stays open, so that its next part goes on from this one."""
        source = request.source
        key = (source.path, source.fps, request.known) if isinstance(source, Clip) else None
        reader = self._paused.pop(key, None) or ChunkReader(source)
        with ExitStack() as ending:
            ending.callback(reader.close)
            yield reader
            if request.known and reader.cannot_seek and bounds_of(source)[1] is not None:
                ending.pop_all()
                while self._paused:
                    self._paused.popitem()[1].close()
                self._paused[key] = reader

    def _fingerprint(self, source: Source, known: Fingerprint | None) -> Fingerprint | None:
        if not isinstance(source, Clip):
            return digests.of_array(source)
        path, earlier = source.path, (known, self._hashed.get(source.path))
        try:
            self._hashed[path] = (
                digests.remembered(path, self.caches[0], *earlier)
                if self.caches
                else digests.of_path(path, *earlier)
            )
        except (OSError, VideoError):
            return None  # the reader will say what is wrong with the file
        return self._hashed[path]


class _Job:
    """One request's chunks, from the cache for as long as it has them, and then from the video."""

    def __init__(
        self, reading: Reading[Any], caches: Sequence[Cache], request: Request, reader: ChunkReader
    ) -> None:
        self._reading, self._caches, self._request, self._reader = reading, caches, request, reader
        start, self._end = bounds_of(request.source)
        self._start = start or 0.0
        self._first = step_at(self._start) // CHUNK_STEPS
        self._end_index = request.limit and self._first + request.skipped + request.limit
        self._follows_actors = request.tracks.actors is not None
        self._is_trimmed = reading.trimmed or self._follows_actors
        self._seen = (self._start, self._end) if self._is_trimmed else (0.0, None)
        self._sampling = sampling_for(reading.streams)
        self._recalled: dict[str, tuple[Features, Facts] | None] = {}

    def count_chunks(self) -> int:
        """How many chunks can be read apart. One worker reads all, so that actors keep names."""
        if self._follows_actors:
            return 1
        kept = self._recall(self._reading.streams[0], self._first)
        seconds = kept[1].seekable_seconds if kept else self._reader.seekable_seconds
        return math.ceil(min(seconds, self._end or math.inf) / _CHUNK_SECONDS) - self._first

    def chunks(self) -> Iterator[Chunk[Features]]:
        """The chunks in order, cut to the source's start and end."""
        first_index = self._first + self._request.skipped
        for index, (features, facts) in enumerate(self._whole_chunks(first_index), first_index):
            start = max(index * _CHUNK_SECONDS, self._start)
            end = min(facts.end, self._end or math.inf)
            if start >= end and index == self._first:
                raise no_frames(self._request.source, self._start, self._end)
            if not self._is_trimmed and (self._start or self._end):
                parts = (part.between(step_at(start), steps_before(end)) for part in features)
                features = [part for part in parts if part.first < part.end]
            last = facts.last or end == self._end
            digest = self._request.known.digest if self._request.known else ""
            warnings, detections = tuple(facts.warnings), tuple(facts.detections)
            yield Chunk(
                features,
                start,
                end,
                last,
                last and index == self._first,
                digest,
                warnings,
                detections,
            )
            if last:
                return

    def _whole_chunks(self, index: int) -> Iterator[tuple[Features, Facts]]:
        streams = self._reading.streams
        while all(self._recall(one, index) for one in streams):
            yield self._gather(index, None)
            index += 1
        missing = [one for one in streams if self._is_lacking(one, index)]
        if self._caches and (index or self._reader.seekable_seconds > _CHUNK_SECONDS):
            keys = {one.key for one in streams}
            others = {one.key: one for one in self._reading.also_wanted if one.key not in keys}
            missing += [one for one in others.values() if self._is_lacking(one, index)]
        # Streams of other models may have the same names, so here they go by their keys.
        by_key = {one.key: one for one in missing}
        extraction = Extraction(by_key, self._request.tracks, self._sampling)
        begin = self._first if self._follows_actors else index
        for number, made in enumerate(self._reader.chunks(extraction, begin, *self._seen), begin):
            if number >= index:
                self._keep(missing, number, *made)
                yield self._gather(number, made)

    def _is_lacking(self, stream: Stream, index: int) -> bool:
        """Whether the cache may lack one of this job's chunks from the `index`-th on."""
        if self._follows_actors:  # where an actor's steps end depends on all the streams
            return True
        for each in range(index, self._end_index or index + _MOST_LOOKED_UP):
            if not (kept := self._recall(stream, each)) or kept[1].last:
                return not kept
        return self._end_index is None

    def _gather(self, index: int, made: tuple[Features, Facts] | None) -> tuple[Features, Facts]:
        """The wanted streams side by side, from what was just `made` and else from the cache."""
        entries = [
            (stream, entry)
            for stream in self._reading.streams
            if (entry := self._recalled.pop(self._key(stream, index), None) or made)
        ]
        features, facts = made or entries[0][1]
        return [
            part._replace(values={one.name: kept[0][n].values[one.key] for one, kept in entries})
            for n, part in enumerate(features)
        ], facts

    @cached_property
    def _source_key(self) -> str:
        source, known, rate = self._request.source, self._request.known, None
        if isinstance(source, Clip):
            with suppress(VideoError):  # the reader will say so, if this video needs a rate
                rate = given_rate(source.path, source.fps)
        program = __version__, frames.REVISION, self._sampling
        return digest_of((*program, known and known.digest, rate, self._request.tracks, self._seen))

    def _key(self, stream: Stream, index: int) -> str:
        return f"{self._source_key} {stream.key} {index}" if self._caches else ""

    def _recall(self, stream: Stream, index: int) -> tuple[Features, Facts] | None:
        if (key := self._key(stream, index)) not in self._recalled:
            entry = next(filter(None, (cache.read(key) for cache in self._caches)), None)
            self._recalled[key] = entry and from_entry(stream.key, *entry)
        return self._recalled[key]

    def _keep(
        self, streams: Iterable[Stream], index: int, features: Features, facts: Facts
    ) -> None:
        source, known = self._request.source, self._request.known
        if self._caches and known and (not isinstance(source, Clip) or known.holds(source.path)):
            for stream in streams:
                entry = as_entry(stream.key, features, facts)
                any(cache.write(self._key(stream, index), *entry) for cache in self._caches)


def warnings_of(chunks: Iterable[Chunk[Any]]) -> tuple[str, ...]:
    """The reader's warnings on one source, each once."""
    return tuple(dict.fromkeys(text for chunk in chunks for text in chunk.warnings))
