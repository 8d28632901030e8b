"""Jobs on an existing Dask cluster whose machines share the user's storage.

A Dask worker hands each job to a local pool of its own. So the work is done by the same code as
on one machine, and a decoder that crashes or hangs cannot take a Dask worker with it.

A Dask task costs about as much as describing a clip, so jobs travel in batches. The batches grow
as a pass goes on, so that a few long jobs still spread over all the workers.
"""

import asyncio
import os
import socket
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from motionwords import __version__
from motionwords.errors import ClusterError
from motionwords.store import pool
from motionwords.store.executor import polling
from motionwords.store.messages import Task
from motionwords.store.pool import Job

CONNECT_SECONDS = 10.0
VACANT_SECONDS = 30.0
_RECOUNT_SECONDS = 1.0
_LARGEST_BATCH = 8
_JOBS_AHEAD_PER_THREAD = 3 * _LARGEST_BATCH

Replies = list[bytes | BaseException]


class DaskExecutor:
    """The workers of the scheduler at `address`. They may come and go during the run."""

    def __init__(self, address: str) -> None:
        if "@" in address:  # Dask would log it, in a traceback of its own
            raise ClusterError(
                f"{address}: a Dask scheduler takes no login. Give it as tcp://host:8786."
            )
        try:
            import distributed
        except ImportError as error:
            raise ClusterError(
                'A scheduler needs Dask, which is not installed. Run: pip install ".[cluster]"'
            ) from error
        try:
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError, asyncio.CancelledError) as error:
            raise ClusterError(
                f"{address}: no Dask scheduler answers there. "
                "Check the address, such as tcp://host:8786, and that `dask scheduler` runs."
            ) from error
        self.window = _JOBS_AHEAD_PER_THREAD
        self._address = address
        self._client = client
        self._executor = client.get_executor(pure=False)
        self._entry = _entry_point(__version__)
        self._functions: dict[str, Any] = {}
        self._submitted: Counter[str] = Counter()
        self._batch: list[Job] = []
        self._must_see: list[Path | None] = []
        self._counted_at = -_RECOUNT_SECONDS
        self._staffed_at = time.monotonic()
        try:
            self._recount()
            with self._contact():
                for fault in client.run(self._entry, on_error="ignore").values():
                    _checked(fault)
        except BaseException:
            self.close()
            raise

    def run_length(self, n_left: int) -> int:
        """Jobs go in batches here, and batches of runs would leave threads idle."""
        return 1

    def submit(self, task: Task, item: bytes, reads: Path | None) -> Future[bytes]:
        if self._batch and self._batch[0].task is not task:
            self._send_batch()
        job = Job(task, item)
        self._batch.append(job)
        self._must_see.append(reads.absolute() if reads and os.path.exists(reads) else None)  # noqa: PTH110
        self._submitted[task.name] += 1
        if len(self._batch) >= min(_LARGEST_BATCH, self._submitted[task.name] / self.window):
            self._send_batch()
        return job.future

    def result(self, future: Future[bytes]) -> bytes:
        self._recount()
        if any(job.future is future for job in self._batch):
            self._send_batch()
        for _ in polling(future):
            if not future.done():
                self._send_batch()
                self._recount()
        with self._contact():
            return future.result()

    def close(self) -> None:
        self._client.close()

    def _send_batch(self) -> None:
        jobs, self._batch = self._batch, []
        must_see, self._must_see = self._must_see, []
        if not jobs:
            return
        task, items = jobs[0].task, [job.item for job in jobs]
        with self._contact(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            if task.name not in self._functions:
                # Unlike scattered data, a task's result is made again if its worker dies.
                self._functions[task.name] = self._client.submit(bytes, task.function, pure=False)
            # The environment stays here: it may hold secrets, and the workers have their own.
            sent = self._executor.submit(
                self._entry, self._functions[task.name], task.name, task.folder, items, must_see
            )
        sent.add_done_callback(partial(_settle, jobs))

    def _recount(self) -> None:
        now = time.monotonic()
        if now - self._counted_at < _RECOUNT_SECONDS:
            return
        with self._contact():
            threads = sum(self._client.nthreads().values())
        self._counted_at = now
        if threads:
            self.window, self._staffed_at = _JOBS_AHEAD_PER_THREAD * threads, now
        elif now - self._staffed_at > VACANT_SECONDS:
            raise ClusterError(
                f"{self._address}: the scheduler has had no workers for {VACANT_SECONDS:g} s. "
                f"Start some with `dask worker {self._address}`, or wait until yours have started."
            )

    @contextmanager
    def _contact(self) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        try:
            yield
        except KilledWorker as error:
            raise ClusterError(
                f"{self._address}: Dask workers keep dying. See their logs and memory limits."
            ) from error
        except (OSError, CancelledError, ClosedClientError) as error:
            raise ClusterError(
                f"{self._address}: the scheduler has stopped answering. "
                "Start it and run again; the work goes on from the cache."
            ) from error


def relay(
    function: bytes, name: str, folder: str, items: list[bytes], must_see: list[Path | None]
) -> Replies:
    """Run a batch of jobs on a Dask worker's thread, one after another."""
    from distributed import get_worker

    for path in must_see:
        if path and not os.path.exists(path):  # noqa: PTH110
            raise ClusterError(
                f"{path}: a worker on {socket.gethostname()} cannot see this path. "
                "Keep the videos on storage that every machine mounts at the same place."
            )
    task = Task(function, name, folder)
    workers = pool.borrow(get_worker().state.nthreads)
    try:
        futures = (workers.submit(task, item) for item in items)
        return [future.exception() or future.result() for future in futures]
    finally:
        pool.give_back(workers)


def _settle(jobs: list[Job], sent: Future[Replies | str]) -> None:
    try:
        replies = _checked(sent.result())
    except Exception as error:
        replies = [error] * len(jobs)
    for job, reply in zip(jobs, replies, strict=True):
        job.settle(reply)


def _entry_point(version: str) -> Callable[..., Replies | str]:
    """A function that relays a batch, or returns as text why this worker must not.

    Being nested, it travels by value, so it also runs where motionwords differs or is missing.
    """

    def motionwords_job(*batch: Any) -> Replies | str:
        try:
            from motionwords import __version__ as found
        except ImportError:
            found = "no version"
        if found != version:
            return (
                f"A worker on {socket.gethostname()} has {found} of motionwords, not {version}. "
                "Install the same version on every machine, and restart the workers."
            )
        from motionwords.store.cluster import relay

        return relay(*batch) if batch else []

    return motionwords_job


def _checked(answer: Replies | str) -> Replies:
    if isinstance(answer, str):
        raise ClusterError(answer)
    return answer
