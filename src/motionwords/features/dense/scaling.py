"""Cutting out and shrinking grey pictures. Coordinates are pixel edges: x right, y down."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from motionwords.compiling import kernel
from motionwords.records import Box

Plane = NDArray[np.float32]
Pyramid = tuple[Plane, Plane, Plane]

f32, index = np.float32, np.uint64  # an unsigned index needs no test for wrapping round

_MOST_STRETCH = 1.6  # bilinear sampling that shrinks by more than this would alias


def pyramid_of(grey: NDArray[np.uint8], box: Box, width: int, height: int) -> Pyramid:
    """The `box` of a picture at width x height, at half that, and at a quarter.

    Both sizes are multiples of 8. Outside the picture, its edge pixels repeat.
    """
    left, top, right, bottom = map(float, box)
    return _pyramid(grey, left, top, right, bottom, width, height)


@kernel
def _pyramid(
    grey: NDArray[np.uint8],
    left: float,
    top: float,
    right: float,
    bottom: float,
    width: int,
    height: int,
) -> Pyramid:
    stretch = (right - left) / width
    if stretch < _MOST_STRETCH or min(grey.shape) < 8:
        full = resample(grey, left, top, right, bottom, width, height)
    else:
        # Whole blocks of 4 x 4 pixels, so that no row or column is lost on one side only.
        x0, x1 = _blocks_over(left, right, grey.shape[1])
        y0, y1 = _blocks_over(top, bottom, grey.shape[0])
        smaller, by = halve(grey, x0, y0, x1, y1), 2.0
        if stretch >= 2 * _MOST_STRETCH:
            smaller, by = halve(smaller, 0, 0, smaller.shape[1], smaller.shape[0]), 4.0
        left, top, right, bottom = left - x0, top - y0, right - x0, bottom - y0
        full = resample(smaller, left / by, top / by, right / by, bottom / by, width, height)
    half = halve(full, 0, 0, width, height)
    return full, half, halve(half, 0, 0, width // 2, height // 2)


@kernel
def _blocks_over(low: float, high: float, size: int) -> tuple[int, int]:
    first = min(max(int(low) // 4 - 1, 0), size // 4 - 2)
    return 4 * first, 4 * min(max(int(high) // 4 + 2, first + 2), size // 4)


@kernel
def halve(picture: NDArray[Any], left: int, top: int, right: int, bottom: int) -> Plane:
    """A part of the picture at half size, smoothed by (1, 3, 3, 1) / 8 each way."""
    width = right - left
    half = np.empty(((bottom - top) // 2, width // 2), f32)
    padded = np.empty(width + 2, f32)
    blended = padded[1:]
    for y in range(len(half)):
        row = top + 2 * y
        above, upper = picture[max(row - 1, top), left:], picture[row, left:]
        lower, below = picture[row + 1, left:], picture[min(row + 2, bottom - 1), left:]
        for x in range(width):
            blended[x] = f32(above[x]) + f32(below[x]) + f32(3) * (f32(upper[x]) + f32(lower[x]))
        padded[0], padded[width + 1] = padded[1], padded[width]
        out = half[y]
        for x in range(width // 2):
            inner = padded[2 * x + 1] + padded[2 * x + 2]
            out[x] = (padded[2 * x] + padded[2 * x + 3] + f32(3) * inner) * f32(1 / 64)
    return half


@kernel
def resample(
    picture: NDArray[Any],
    left: float,
    top: float,
    right: float,
    bottom: float,
    width: int,
    height: int,
) -> Plane:
    """Sample a box bilinearly: between two rows first, where whole vectors can be read."""
    last_row, last_column = picture.shape[0] - 1, picture.shape[1] - 1
    columns, shares = np.empty(width, np.uint32), np.empty(width, f32)
    for x in range(width):
        place = min(max(left + (x + 0.5) * (right - left) / width - 0.5, 0), last_column)
        columns[x], shares[x] = int(place), place - int(place)
    first, end = int(columns[0]), min(int(columns[width - 1]) + 1, last_column) + 1
    line = np.zeros(last_column + 2, f32)
    needed = line[first:end]
    sampled = np.empty((height, width), f32)
    for y in range(height):
        place = min(max(top + (y + 0.5) * (bottom - top) / height - 0.5, 0), last_row)
        row, share = int(place), f32(place - int(place))
        upper, lower = picture[row, first:], picture[min(row + 1, last_row), first:]
        for x in range(end - first):
            needed[x] = f32(upper[x]) + share * (f32(lower[x]) - f32(upper[x]))
        out = sampled[y]
        for x in range(width):
            before, after = line[columns[x]], line[index(columns[x]) + index(1)]
            out[x] = before + shares[x] * (after - before)
    return sampled
