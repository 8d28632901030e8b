"""Sharing the pieces of many sources among the workers, and putting them back in order.

Each source gets one opening job. For a short clip, or a video that cannot seek, that job does
all the work. For a long recording it reports the length at once, and every piece becomes a job.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from motionwords.errors import VideoError
from motionwords.extraction.digests import Fingerprint
from motionwords.extraction.dispatching import Dispatcher, Ticket
from motionwords.extraction.messages import Task
from motionwords.extraction.pieces import Answer, Outcome, Request, Source
from motionwords.records import Clip


@dataclass
class _Recording:
    """A source whose opening job has answered, and the jobs for its pieces."""

    source: Source
    answer: Answer[Any] | VideoError
    count: int
    sent: int = 0
    tickets: deque[Ticket] = field(default_factory=deque)


class Sharing:
    """One pass of a `Describing` task over `sources`.

    It adds to the `known` fingerprints, and tells `show` how many sources are done.
    """

    def __init__(
        self,
        dispatcher: Dispatcher,
        task: Task,
        sources: Iterable[Source],
        known: dict[Path, Fingerprint | None],
        show: Callable[[float], None],
    ) -> None:
        self._dispatcher = dispatcher
        self._task = task
        self._known = known
        self._show = show
        self._unopened = iter(sources)
        self._opening: deque[tuple[Source, Ticket]] = deque()
        self._opened: deque[_Recording] = deque()
        self._unsent: deque[_Recording] = deque()
        self._pieces_out = 0

    def __iter__(self) -> Iterator[Iterator[Outcome[Any]]]:
        """For each source, an iterator of its outcomes, which may raise a VideoError."""
        self._top_up()
        sources_done = 0
        while self._opened or self._opening:
            if not self._opened:
                self._take_opening()
            recording = self._opened.popleft()
            self._top_up()
            yield self._outcomes(recording, sources_done)
            self._drop(recording)
            sources_done += 1

    def _outcomes(self, recording: _Recording, sources_done: int) -> Iterator[Outcome[Any]]:
        answer = recording.answer
        while isinstance(answer, Answer) and not (answer.outcomes and answer.outcomes[-1].last):
            taken = recording.sent - len(recording.tickets)
            self._show(sources_done + taken / recording.count)
            yield from answer.outcomes
            ticket = recording.tickets.popleft()
            self._pieces_out -= 1
            self._top_up()
            answer = self._dispatcher.result(ticket)
        self._show(sources_done + 1)
        if isinstance(answer, VideoError):
            raise answer
        yield from answer.outcomes

    def _drop(self, recording: _Recording) -> None:
        """A header may promise more than the file holds, and a caller may stop early."""
        recording.count = recording.sent
        self._pieces_out -= len(recording.tickets)
        while recording.tickets:
            recording.tickets.pop().future.cancel()

    def _top_up(self) -> None:
        window = self._dispatcher.window
        while self._opening and self._opening[0][1].future.done():
            self._take_opening()
        while self._unsent and self._pieces_out < window:
            if self._unsent[0].sent < self._unsent[0].count:
                self._send_piece(self._unsent[0])
            else:
                self._unsent.popleft()
        room = max(0, window - len(self._opening) - len(self._opened))
        for source in islice(self._unopened, room):
            known = self._known.get(source.path) if isinstance(source, Clip) else None
            ticket = self._dispatcher.submit(self._task, Request(source, known), source)
            self._opening.append((source, ticket))

    def _take_opening(self) -> None:
        source, ticket = self._opening.popleft()
        answer = self._dispatcher.result(ticket)
        recording = _Recording(source, answer, 0)
        self._opened.append(recording)
        if isinstance(answer, Answer) and isinstance(source, Clip):
            self._known[source.path] = answer.fingerprint
            if answer.to_share:
                recording.count = answer.to_share
                self._unsent.append(recording)

    def _send_piece(self, recording: _Recording) -> None:
        assert isinstance(recording.answer, Answer)
        index = recording.sent
        recording.sent += 1
        is_final = recording.sent == recording.count  # it reads on, in case the header fell short
        request = Request(
            recording.source,
            recording.answer.fingerprint,
            first=index,
            limit=None if is_final else 1,
            is_opening=False,
        )
        recording.tickets.append(self._dispatcher.submit(self._task, request, recording.source))
        self._pieces_out += 1
