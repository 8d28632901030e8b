"""Where jobs run: the same few operations on local processes and on a cluster."""

import sys
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from motionwords.store import pool
from motionwords.store.messages import Task

_POLL_SECONDS = 0.25
_JOBS_AHEAD_PER_WORKER = 8
_LONGEST_RUN = 8  # chunks


class Executor(Protocol):
    """Workers that run jobs."""

    @property
    def window(self) -> int:
        """How many jobs to have under way: it keeps the workers busy and bounds the memory."""

    def run_length(self, n_left: int) -> int:
        """How many of the chunks that are left to give one job."""

    def submit(self, task: Task, item: bytes, reads: Path | None) -> Future[bytes]:
        """Start a job that `reads` a path, if any. See `Pool.submit`."""

    def result(self, future: Future[bytes]) -> bytes:
        """Wait for a job's pickled `Reply`."""

    def close(self) -> None:
        """Let the workers go."""


class LocalExecutor:
    """Processes on this machine."""

    def __init__(self, size: int, *, announce: bool) -> None:
        self.window = _JOBS_AHEAD_PER_WORKER * size
        self._size, self._announce = size, announce
        self._pool = pool.borrow(size)
        self._pool.compiling.clear()

    def run_length(self, n_left: int) -> int:
        """Runs shorten towards the end, so that the workers finish together."""
        return max(min(n_left // (2 * self._size), _LONGEST_RUN), 1)

    def submit(self, task: Task, item: bytes, reads: Path | None) -> Future[bytes]:
        return self._pool.submit(task, item)

    def result(self, future: Future[bytes]) -> bytes:
        for _ in polling(future):
            if self._announce and self._pool.compiling.is_set():
                self._announce = False
                print("Compiling for this machine. Only the first run does this.", file=sys.stderr)
        return future.result()

    def close(self) -> None:
        pool.give_back(self._pool)


def polling(future: Future[bytes]) -> Iterator[None]:
    """Wait for `future`, and yield now and then so that the caller can see to other things."""
    while not future.done():
        with suppress(TimeoutError, CancelledError):
            future.exception(_POLL_SECONDS)
        yield
