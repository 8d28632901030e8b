"""Sharing the chunks of many sources among the workers, and putting them back in order.

Each source gets one opening job. For a short clip, a video that cannot seek or actors to follow,
that job does all the work. For a long recording it reports the length at once, and runs of its
chunks become jobs. A job first decodes from a key frame up to its start, which can add half to a
single chunk's cost. So runs are long, but for the first few, which someone may be waiting for.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from motionwords.errors import VideoError
from motionwords.records import Clip
from motionwords.store.chunks import Answer, Chunk, Request
from motionwords.store.digests import Fingerprint
from motionwords.store.dispatching import Dispatcher, PendingJob
from motionwords.store.messages import Task


@dataclass
class _Recording:
    """A source whose opening job has answered, and the jobs for its chunks."""

    request: Request
    answer: Answer[Any] | VideoError
    count: int
    sent: int = 0
    pending: deque[PendingJob] = field(default_factory=deque)


class Scheduler:
    """One pass of a `ReadingTask` over some `requests`.

    It adds to the `known` fingerprints, and tells `show` how many sources are done.
    """

    def __init__(
        self,
        dispatcher: Dispatcher,
        task: Task,
        requests: Iterable[Request],
        known: dict[Path, Fingerprint | None],
        show: Callable[[float], None],
    ) -> None:
        self._dispatcher = dispatcher
        self._task = task
        self._known = known
        self._show = show
        self._unopened = iter(requests)
        self._opening: deque[tuple[Request, PendingJob]] = deque()
        self._opened: deque[_Recording] = deque()
        self._unsent: deque[_Recording] = deque()
        self._jobs_out = self._jobs_sent = 0

    def __iter__(self) -> Iterator[Iterator[Chunk[Any]]]:
        """For each source, an iterator of its chunks, which may raise a VideoError."""
        self._top_up()
        sources_done = 0
        while self._opened or self._opening:
            if not self._opened:
                self._take_opening()
            recording = self._opened.popleft()
            self._top_up()
            yield self._chunks(recording, sources_done)
            self._drop(recording)
            sources_done += 1

    def _chunks(self, recording: _Recording, sources_done: int) -> Iterator[Chunk[Any]]:
        answer, taken = recording.answer, 0
        while isinstance(answer, Answer) and not (answer.chunks and answer.chunks[-1].last):
            taken += len(answer.chunks)
            self._show(sources_done + taken / recording.count)
            yield from answer.chunks
            job = recording.pending.popleft()
            self._jobs_out -= 1
            self._top_up()
            answer = self._dispatcher.result(job)
        self._show(sources_done + 1)
        if isinstance(answer, VideoError):
            raise answer
        yield from answer.chunks

    def _drop(self, recording: _Recording) -> None:
        """A header may promise more than the file holds, and a caller may stop early."""
        recording.count = recording.sent
        self._jobs_out -= len(recording.pending)
        while recording.pending:
            recording.pending.pop().future.cancel()

    def _top_up(self) -> None:
        window = self._dispatcher.window
        while self._opening and self._opening[0][1].future.done():
            self._take_opening()
        while self._unsent and self._jobs_out < window:
            if self._unsent[0].sent < self._unsent[0].count:
                self._send_run(self._unsent[0])
            else:
                self._unsent.popleft()
        room = max(0, window - len(self._opening) - len(self._opened))
        for request in islice(self._unopened, room):
            source = request.source
            known = self._known.get(source.path) if isinstance(source, Clip) else None
            job = self._dispatcher.submit(self._task, request._replace(known=known), source)
            self._opening.append((request, job))

    def _take_opening(self) -> None:
        request, job = self._opening.popleft()
        answer = self._dispatcher.result(job)
        recording = _Recording(request, answer, 0)
        self._opened.append(recording)
        if isinstance(answer, Answer) and isinstance(request.source, Clip):
            self._known[request.source.path] = answer.fingerprint
            if answer.to_share:
                recording.count = answer.to_share
                self._unsent.append(recording)

    def _send_run(self, recording: _Recording) -> None:
        assert isinstance(recording.answer, Answer)
        index, left = recording.sent, sum(one.count - one.sent for one in self._unsent)
        self._jobs_sent += 1
        length = min(self._jobs_sent, self._dispatcher.run_length(left))
        recording.sent = min(index + length, recording.count)
        is_final = recording.sent == recording.count  # it reads on, in case the header fell short
        request = recording.request._replace(
            known=recording.answer.fingerprint,
            skipped=index,
            limit=None if is_final else length,
            is_opening=False,
        )
        recording.pending.append(self._dispatcher.submit(self._task, request, request.source))
        self._jobs_out += 1
