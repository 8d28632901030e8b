"""Jobs on an existing Dask cluster whose machines share the user's storage.

A Dask worker hands each job to a local pool of its own. So the work is done by the same code as
on one machine, and a decoder that crashes or hangs cannot take a Dask worker with it.
"""

import os
import socket
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from motionwords import __version__
from motionwords.errors import ClusterError
from motionwords.extraction import pool
from motionwords.extraction.messages import Task
from motionwords.extraction.workforce import glances

CONNECT_SECONDS = 10.0
VACANT_SECONDS = 30.0
_RECOUNT_SECONDS = 1.0


class Cluster:
    """The workers of the scheduler at `address`. They may come and go during the run."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise ClusterError(
                'A scheduler needs Dask, which is not installed. Run: pip install ".[cluster]"'
            ) from error
        try:
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise ClusterError(
                f"{address}: no Dask scheduler answers there. "
                "Check the address, such as tcp://host:8786, and that `dask scheduler` runs."
            ) from error
        self.size = 1
        self._address = address
        self._client = client
        self._executor = client.get_executor(pure=False)
        self._entry = _entry_point(__version__)
        self._functions: dict[str, Any] = {}
        self._counted_at = -_RECOUNT_SECONDS
        self._staffed_at = time.monotonic()
        try:
            self._recount()
            with self._contact():
                for fault in client.run(self._entry, on_error="ignore").values():
                    _check(fault)
        except BaseException:
            self.close()
            raise

    def submit(self, task: Task, item: bytes, reads: Path | None) -> Future[bytes]:
        # The environment stays here: it may hold secrets, and the workers have their own.
        must_see = str(reads.absolute()) if reads and os.path.exists(reads) else None  # noqa: PTH110
        with self._contact():
            if task.name not in self._functions:
                # Unlike scattered data, a task's result is made again if its worker dies.
                with warnings.catch_warnings(
                    action="ignore", category=UserWarning
                ):  # "large graph"
                    self._functions[task.name] = self._client.submit(
                        bytes, task.function, pure=False
                    )
            function = self._functions[task.name]
            return self._executor.submit(
                self._entry, task.name, function, task.folder, item, must_see
            )

    def result(self, future: Future[bytes]) -> bytes:
        self._recount()
        for _ in glances(future):
            self._recount()
        with self._contact():
            reply = future.result()
        _check(reply)
        return reply

    def close(self) -> None:
        self._client.close()

    def _recount(self) -> None:
        now = time.monotonic()
        if now - self._counted_at < _RECOUNT_SECONDS:
            return
        with self._contact():
            threads = sum(self._client.nthreads().values())
        self._counted_at = now
        if threads:
            self.size, self._staffed_at = threads, now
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


def relay(name: str, function: bytes, folder: str, item: bytes, must_see: str | None) -> bytes:
    """Run one job on a Dask worker."""
    from distributed import get_worker

    if must_see and not os.path.exists(must_see):  # noqa: PTH110
        raise ClusterError(
            f"{must_see}: a worker on {socket.gethostname()} cannot see this path. "
            "Keep the videos on storage that every machine mounts at the same place."
        )
    workers = pool.borrow(get_worker().state.nthreads)
    try:
        return workers.submit(Task(function, name, folder), item).result()
    finally:
        pool.give_back(workers)


def _entry_point(version: str) -> Callable[..., bytes | str | None]:
    """A function that relays a job, or returns as text why this worker must not.

    Being nested, it travels by value, so it also runs where motionwords differs or is missing.
    """

    def motionwords_job(*job: Any) -> bytes | str | None:
        try:
            from motionwords import __version__ as found
        except ImportError:
            found = "no version"
        if found != version:
            return (
                f"A worker on {socket.gethostname()} has {found} of motionwords, not {version}. "
                "Install the same version on every machine, and restart the workers."
            )
        from motionwords.extraction.cluster import relay

        return relay(*job) if job else None

    return motionwords_job


def _check(reply: object) -> None:
    if isinstance(reply, str):
        raise ClusterError(reply)
