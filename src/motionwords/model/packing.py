"""Frozen dataclasses to JSON values and named arrays, and back.

Unpacking follows the type annotations, so it builds only the classes that they name.
"""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from motionwords.features.descriptors import Extractor
from motionwords.features.extractors import EXTRACTORS

Arrays = dict[str, NDArray[np.float32]]


def pack(value: Any, arrays: Arrays, name: str) -> Any:
    """The JSON form of `value`. Each array moves to `arrays`, and leaves its name behind."""
    if isinstance(value, np.ndarray):
        arrays[name] = np.ascontiguousarray(value, np.float32)
        return name
    if is_dataclass(value):
        return {"type": type(value).__name__} | {
            field.name: pack(getattr(value, field.name), arrays, f"{name}.{field.name}")
            for field in fields(value)
        }
    if isinstance(value, tuple):
        return [pack(item, arrays, f"{name}.{index}") for index, item in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


def unpack(kind: Any, packed: Any, arrays: Mapping[str, NDArray[Any]]) -> Any:
    """Build a `kind` from what `pack` made. May raise ValueError, TypeError or KeyError."""
    kind = getattr(kind, "__value__", kind)  # NDArray is an alias in newer NumPy
    origin = get_origin(kind) or kind
    if origin in (Union, UnionType):
        if packed is None and NoneType in get_args(kind):
            return None
        (present,) = set(get_args(kind)) - {NoneType}
        return unpack(present, packed, arrays)
    if origin is np.ndarray:
        return _finite_floats(arrays[packed])
    if kind is Extractor:
        return unpack({own.__name__: own for own in EXTRACTORS}[packed["type"]], packed, arrays)
    if is_dataclass(kind) and isinstance(kind, type):
        hints = get_type_hints(kind)
        given = dict(_checked(dict, packed))
        del given["type"]
        return kind(**{name: unpack(hints[name], own, arrays) for name, own in given.items()})
    if origin is tuple:
        return tuple(unpack(get_args(kind)[0], item, arrays) for item in _checked(list, packed))
    if issubclass(kind, tuple):  # a named tuple
        hinted = zip(get_type_hints(kind).values(), _checked(list, packed), strict=True)
        return kind(*(unpack(hint, item, arrays) for hint, item in hinted))
    return _checked(kind, packed)


def _checked(kind: type, value: Any) -> Any:
    if kind is float and type(value) in (int, float) and math.isfinite(value):
        return value
    if kind is not float and type(value) is kind:
        return value
    raise TypeError(f"a value that should be {kind.__name__} is not")


def _finite_floats(array: NDArray[Any]) -> NDArray[np.float32]:
    if array.dtype != np.float32 or not np.isfinite(array).all():
        raise ValueError("an array holds something other than finite float32 numbers")
    return array
