"""Describing a source piece by piece. This is the work that a worker does.

Pieces lie at fixed offsets from the start of their source, so no answer depends on how many
workers there are, or on which of them did what.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from motionwords import __version__
from motionwords.errors import VideoError
from motionwords.extraction import digests
from motionwords.extraction.cache import Cache
from motionwords.extraction.digests import Fingerprint
from motionwords.extraction.walking import Stretch, Walk
from motionwords.features.descriptors import Description, Descriptors, Extractor
from motionwords.records import Box, Clip
from motionwords.video import frames
from motionwords.video.frames import FrameArray

PIECE_SECONDS = 20.0

Source = Clip | FrameArray
Result = TypeVar("Result")


@dataclass(frozen=True)
class Piece:
    """The descriptors from `start` to `end` on the video's clock, and any margin asked for.

    The `last` piece ends where its source truly does, and may be one frame long. `picture` is the
    part of the frame inside any black bars. Files of equal content have the same `digest`.
    """

    description: Description
    start: float
    end: float
    last: bool
    picture: Box
    index: int
    digest: str


@dataclass(frozen=True)
class Outcome(Generic[Result]):
    """What was made of a `Piece`, with the piece's facts and the reader's warnings."""

    result: Result
    start: float
    end: float
    last: bool
    picture: Box
    digest: str
    warnings: tuple[str, ...]


class Request(NamedTuple):
    """`limit` pieces (None: all) from the `first`. Opening a long recording only counts them."""

    source: Source
    known: Fingerprint | None
    first: int = 0
    limit: int | None = None
    is_opening: bool = True


class Answer(NamedTuple, Generic[Result]):
    """The `outcomes`, or else about how many pieces there are `to_share` among the workers."""

    outcomes: list[Outcome[Result]]
    to_share: int
    fingerprint: Fingerprint | None


@dataclass(frozen=True)
class Describing(Generic[Result]):
    """The task that answers a `Request`. A piece is kept in the first of `caches` with room."""

    extractor: Extractor
    then: Callable[[Piece], Result]
    margin: float
    caches: tuple[Cache, ...]
    hashing: bool
    piece_seconds: float
    _hashed: dict[Path, Fingerprint] = field(default_factory=dict)
    _paused: dict[object, Walk] = field(default_factory=dict)

    def __call__(self, request: Request) -> Answer[Result]:
        source = request.source
        clip = source if isinstance(source, Clip) else Clip(Path())
        video = source.path if isinstance(source, Clip) else source
        known = request.known
        if request.is_opening and self.hashing:
            known = self._fingerprint(video, known)
        digest = known.digest if known else ""
        outcomes: list[Outcome[Result]] = []
        with self._walk(video, known) as walk:
            walk.begin(clip.start, clip.end)
            for index in itertools.islice(itertools.count(request.first), request.limit):
                start = (clip.start or 0.0) + index * self.piece_seconds
                end = (clip.start or 0.0) + (index + 1) * self.piece_seconds
                key = self._key(digest, clip, start, end)
                stretch = self._recall(key) if known else None
                if request.is_opening and index == 0 and not (stretch and stretch.last):
                    count = math.ceil(walk.seekable_seconds() / self.piece_seconds)
                    if count > 1:
                        return Answer([], count, known)
                if stretch is None:
                    stretch = walk.describe(start, end, goes_on=request.limit is None)
                    if self.caches and known and known.seems_to_hold(video):
                        self._keep(key, stretch)
                facts = start, stretch.end, stretch.last, stretch.picture
                result = self.then(Piece(stretch.description, *facts, index, digest))
                outcomes.append(Outcome(result, *facts, digest, stretch.warnings))
                if stretch.last:
                    break
        return Answer(outcomes, 0, known)

    @contextmanager
    def _walk(self, video: Path | FrameArray, known: Fingerprint | None) -> Iterator[Walk]:
        """A video that cannot seek stays open, so that its next span goes on from this one."""
        walk = self._paused.pop((video, known), None) or Walk(video, self.extractor, self.margin)
        with ExitStack() as ending:
            ending.callback(walk.close)
            yield walk
            if known and walk.is_midway:
                ending.pop_all()
                while self._paused:
                    self._paused.popitem()[1].close()
                self._paused[video, known] = walk

    def _fingerprint(
        self, video: Path | FrameArray, known: Fingerprint | None
    ) -> Fingerprint | None:
        if isinstance(video, FrameArray):
            return digests.of_array(video)
        try:
            self._hashed[video] = digests.of_path(video, known, self._hashed.get(video))
        except (OSError, VideoError):
            return None  # the reader will say what is wrong with the file
        return self._hashed[video]

    def _key(self, digest: str, clip: Clip, start: float, end: float) -> str:
        program = __version__, frames.REVISION, self.extractor
        return ascii((*program, digest, clip.start or 0.0, clip.end, start, end, self.margin))

    def _recall(self, key: str) -> Stretch | None:
        for cache in self.caches:
            if entry := cache.read(key):
                arrays, (channels, end, last, picture, warnings) = entry
                description = {
                    name: Descriptors(arrays[f"{name}.values"], arrays[f"{name}.places"])
                    for name in channels
                }
                return Stretch(description, end, last, Box(*picture), tuple(warnings))
        return None

    def _keep(self, key: str, stretch: Stretch) -> None:
        arrays = {}
        for name, descriptors in stretch.description.items():
            arrays[f"{name}.values"] = descriptors.values
            arrays[f"{name}.places"] = descriptors.places
        facts = list(stretch.description), *stretch[1:]
        for cache in self.caches:
            if cache.write(key, arrays, facts):
                break
