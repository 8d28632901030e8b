"""Ending a worker whose decoder has stopped making progress.

An alarm runs only while the worker waits for the decoder, so compiling, downloading or fitting
is never taken for a hang. The operating system delivers it, so it works even when the decoder
holds the GIL. Windows has no such alarm.
"""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from motionwords.errors import SettingError

STALL_VARIABLE = "MOTIONWORDS_STALL_SECONDS"
DEFAULT_STALL_SECONDS = "30"


def stall_seconds() -> float:
    """How long a decoder may go without giving a frame; 0 means for ever."""
    text = os.environ.get(STALL_VARIABLE) or DEFAULT_STALL_SECONDS
    with suppress(ValueError):
        if 0 <= float(text) < 1e8:
            return float(text)
    raise SettingError(f"{STALL_VARIABLE} is {text!r}. Give a number of seconds, such as 120.")


def was_stalled(exit_status: int) -> bool:
    """Whether the alarm ended the process that left with this status."""
    return hasattr(signal, "setitimer") and exit_status == -signal.SIGALRM


@contextmanager
def watching(extra_seconds: float = 0.0) -> Iterator[None]:
    """End this process if the block, one step of a decoder, takes too long. For workers only."""
    allowed = stall_seconds()
    _set_alarm(allowed and allowed + extra_seconds)
    try:
        yield
    finally:
        _set_alarm(0)


def _set_alarm(seconds: float) -> None:
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_REAL, seconds)
