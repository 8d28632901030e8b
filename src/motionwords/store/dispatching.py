"""Handing out jobs ahead of need, and taking their results in order."""

import pickle
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import cloudpickle

from motionwords.errors import VideoError
from motionwords.records import Clip
from motionwords.store.executor import Executor
from motionwords.store.messages import Reply, Task, WorkerLostError


@dataclass(frozen=True)
class PendingJob:
    """A job under way, and the `path` that it reads, if any."""

    future: Future[bytes]
    path: Path | None


class Dispatcher:
    """Runs jobs on an executor, and passes on each of their warnings once."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._unfinished: set[Future[bytes]] = set()
        self._warned: set[tuple[type[Warning], str]] = set()

    @property
    def window(self) -> int:
        """How many jobs to have under way."""
        return self._executor.window

    def run_length(self, n_left: int) -> int:
        """How many of the chunks that are left to give one job."""
        return self._executor.run_length(n_left)

    def submit(self, task: Task, item: object, subject: object) -> PendingJob:
        """Start `task` on `item`. If `subject` is a clip or a path, faults are laid at its door."""
        path = subject.path if isinstance(subject, Clip) else subject
        reads = path if isinstance(path, Path) else None
        future = self._executor.submit(task, cloudpickle.dumps(item), reads)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return PendingJob(future, reads)

    def result(self, job: PendingJob) -> Any:
        """Wait for a job's value or its VideoError. Its other errors are raised."""
        try:
            reply: Reply = pickle.loads(self._executor.result(job.future))
        except WorkerLostError as fate:
            return VideoError(
                f"{job.path or 'An input'}: the work on it {fate}. "
                "Check that it plays; if not, copy it again or leave it out."
            )
        for category, message in reply.warnings:
            if (category, message) not in self._warned:
                self._warned.add((category, message))
                warnings.warn(message, category, stacklevel=2)
        if reply.error is None:
            return reply.value
        if isinstance(reply.error, VideoError):
            return reply.error
        raise reply.error

    def map(self, task: Task, items: Iterable[object]) -> Iterator[Any]:
        """The result for each item, in order."""
        unsent = (self.submit(task, item, item) for item in items)
        pending = deque(islice(unsent, self.window))
        while pending:
            result = self.result(pending.popleft())
            pending.extend(islice(unsent, max(0, self.window - len(pending))))
            yield result

    def close(self) -> None:
        """Give up whatever is unfinished."""
        for future in list(self._unfinished):
            future.cancel()
        self._executor.close()
