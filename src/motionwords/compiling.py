"""The one way that kernels are compiled.

Numba's cache watches only the file that defines a kernel, so a kernel, the kernels that it calls
and their constants stay in one file. Numba is slow to import: a module that the command needs
only for its settings imports its kernels late.
"""

import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pickle import UnpicklingError
from typing import ParamSpec, TypeVar

import numba
from numba.core.runtime import rtsys

from motionwords.errors import MotionwordsWarning

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# What lets LLVM vectorise sums, short of assuming that NaN and infinity never occur.
_RELAXED_ARITHMETIC = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile `function` on first use, free of the GIL, and keep the code on disk."""
    options = {
        "nogil": True,
        "fastmath": _RELAXED_ARITHMETIC,
        "error_model": "numpy",
        "no_cfunc_wrapper": True,
    }
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # numba found no folder that it may write to
        warnings.warn(
            "Compiled code cannot be kept, so every run compiles again. "
            "Set NUMBA_CACHE_DIR to a folder that you can write to.",
            MotionwordsWarning,
            stacklevel=1,
        )
        return numba.njit(**options)(function)
    if store := getattr(compiled, "_cache", None):  # absent when NUMBA_DISABLE_JIT is set
        store.save_overload = partial(_if_there_is_room, store.save_overload)
        if hasattr(store, "_load_overload"):
            store.load_overload = partial(_load_without_the_compiler, store._load_overload)
    return compiled


def _load_without_the_compiler(
    load: Callable[..., object], signature: object, context: object
) -> object:
    """Numba would first import all that it can compile, and SciPy: a third of a second."""
    rtsys.initialize(context)
    with suppress(OSError, EOFError, UnpicklingError):  # what cannot be read is compiled again
        return load(signature, context)
    return None


def _if_there_is_room(save: Callable[..., None], *compiled: object) -> None:
    with suppress(OSError, EOFError, UnpicklingError):  # numba would let a full disk end the run
        save(*compiled)
