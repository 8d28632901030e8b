"""Ending a worker whose decoder has stopped making progress.

An alarm runs only while the worker waits for the decoder, so compiling, downloading or fitting
is never taken for a hang. The operating system delivers it, so it works even when the decoder
holds the GIL. Windows has no such alarm.
"""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

STALL_VARIABLE = "MOTIONWORDS_STALL_SECONDS"
STALL_SECONDS = 30.0


def stall_seconds() -> float:
    """How long a decoder may go without reading anything."""
    return float(os.environ.get(STALL_VARIABLE) or STALL_SECONDS)


def was_stalled(exit_status: int) -> bool:
    """Whether the alarm ended the process that left with this status."""
    return hasattr(signal, "setitimer") and exit_status == -signal.SIGALRM


def note_progress() -> None:
    """Start the wait anew. For use in a worker, inside `watching`."""
    _set_alarm(stall_seconds())


@contextmanager
def watching() -> Iterator[None]:
    """End this process if the block goes too long without `note_progress`. For workers only."""
    note_progress()
    try:
        yield
    finally:
        _set_alarm(0)


def _set_alarm(seconds: float) -> None:
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_REAL, seconds)
