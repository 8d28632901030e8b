"""Lowe's (2004) difference-of-Gaussians detector, on the picture at its own size.

VLFeat, whose thresholds the paper uses, starts there. OpenCV's detector always doubles the
picture first, and spends three quarters of its time on an octave that we would throw away.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from motionwords.compiling import kernel
from motionwords.video.frames import Image

Stack = NDArray[np.float32]

KEYPOINT = np.dtype(
    [(name, np.float64) for name in ("x", "y", "sigma", "peak", "angle", "octave", "layer")]
)
"""Place and scale in pixels, |DoG| in grey levels, and degrees from +x towards +y."""

_LAYERS = 3
_SIGMA = 1.6
_CAMERA_BLUR = 0.5
_EDGE_RATIO = 10.0
_BORDER = 5
_ANGLE_BINS = 36


def find_keypoints(grey: Image, threshold: float, *, upright: bool = False) -> NDArray[np.void]:
    """The extrema whose peak is at least `threshold`, as an array of `KEYPOINT`.

    A point stands once for each dominant direction of its gradients, or once at 0° if `upright`.
    """
    found = []
    for octave, levels in enumerate(_octaves(grey)):
        for x, y, layer, peak in dict.fromkeys(_extrema(levels[1:] - levels[:-1], threshold)):
            sigma, level, step = _SIGMA * 2 ** (layer / _LAYERS), round(layer), 2**octave
            angles = [0.0] if upright else _directions(levels[level], round(x), round(y), sigma)
            found += [(x * step, y * step, sigma * step, peak, a, octave, level) for a in angles]
    return np.array(found, KEYPOINT)


def _octaves(grey: Image) -> Iterator[Stack]:
    """Each octave's Gaussian levels, as one array."""
    sigmas = _SIGMA * 2 ** (np.arange(_LAYERS + 3) / _LAYERS)
    first, *steps = np.sqrt(np.diff(sigmas**2, prepend=_CAMERA_BLUR**2))
    base = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), first)
    while min(base.shape) > 2 * _BORDER:
        levels = np.empty((len(sigmas), *base.shape), np.float32)
        levels[0] = base
        for level, step in enumerate(steps):
            cv2.GaussianBlur(levels[level], (0, 0), step, dst=levels[level + 1])
        yield levels
        base = levels[_LAYERS, : len(base) // 2 * 2 : 2, : base.shape[1] // 2 * 2 : 2]


@kernel
def _extrema(dog: Stack, threshold: float) -> list[tuple[float, float, float, float]]:
    """The x, y, layer and peak of each extremum. Two may settle on the same place."""
    found = []
    _, height, width = dog.shape
    for layer in range(1, _LAYERS + 1):
        for y in range(_BORDER, height - _BORDER):
            for x in range(_BORDER, width - _BORDER):
                if abs(dog[layer, y, x]) > threshold / 2 and _is_extremum(dog, layer, y, x):
                    point = _settle(dog, layer, y, x)
                    if point[3] >= threshold:
                        found.append(point)
    return found


@kernel
def _is_extremum(dog: Stack, layer: int, y: int, x: int) -> bool:
    value = dog[layer, y, x]
    for near_layer in (layer, layer - 1, layer + 1):
        for near_y in range(y - 1, y + 2):
            for near_x in range(x - 1, x + 2):
                if (dog[near_layer, near_y, near_x] - value) * value > 0:
                    return False
    return True


@kernel
def _settle(dog: Stack, layer: int, y: int, x: int) -> tuple[float, float, float, float]:
    """Move to the top of the quadratic through the samples. An edge or a stray has peak -1."""
    _, height, width = dog.shape
    for _ in range(5):
        cube = dog[layer - 1 : layer + 2, y - 1 : y + 2, x - 1 : x + 2]
        mid = float(cube[1, 1, 1])
        gx = (cube[1, 1, 2] - cube[1, 1, 0]) / 2
        gy = (cube[1, 2, 1] - cube[1, 0, 1]) / 2
        gs = (cube[2, 1, 1] - cube[0, 1, 1]) / 2
        xx = cube[1, 1, 2] + cube[1, 1, 0] - 2 * mid
        yy = cube[1, 2, 1] + cube[1, 0, 1] - 2 * mid
        ss = cube[2, 1, 1] + cube[0, 1, 1] - 2 * mid
        xy = (cube[1, 2, 2] - cube[1, 2, 0] - cube[1, 0, 2] + cube[1, 0, 0]) / 4
        xs = (cube[2, 1, 2] - cube[2, 1, 0] - cube[0, 1, 2] + cube[0, 1, 0]) / 4
        ys = (cube[2, 2, 1] - cube[2, 0, 1] - cube[0, 2, 1] + cube[0, 0, 1]) / 4
        # The step is -Hessian⁻¹ gradient, by the Hessian's cofactors.
        c_xx, c_yy, c_ss = yy * ss - ys * ys, xx * ss - xs * xs, xx * yy - xy * xy
        c_xy, c_xs, c_ys = xs * ys - xy * ss, xy * ys - xs * yy, xy * xs - xx * ys
        determinant = xx * c_xx + xy * c_xy + xs * c_xs
        dx = -(c_xx * gx + c_xy * gy + c_xs * gs) / determinant
        dy = -(c_xy * gx + c_yy * gy + c_ys * gs) / determinant
        ds = -(c_xs * gx + c_ys * gy + c_ss * gs) / determinant
        if not abs(dx) + abs(dy) + abs(ds) < height + width:  # also where it is not a number
            break
        if max(abs(dx), abs(dy), abs(ds)) < 0.5:
            if (xx + yy) ** 2 * _EDGE_RATIO >= (_EDGE_RATIO + 1) ** 2 * c_ss:
                break
            return x + dx, y + dy, layer + ds, abs(mid + (gx * dx + gy * dy + gs * ds) / 2)
        x, y, layer = x + round(dx), y + round(dy), layer + round(ds)
        inside = _BORDER <= x < width - _BORDER and _BORDER <= y < height - _BORDER
        if not (inside and 1 <= layer <= _LAYERS):
            break
    return 0.0, 0.0, 0.0, -1.0


@kernel
def _directions(level: NDArray[np.float32], x: int, y: int, sigma: float) -> list[float]:
    """The peaks of the histogram of nearby gradients that reach 80% of its highest."""
    height, width = level.shape
    radius = round(4.5 * sigma)
    window = np.exp(-(np.arange(radius + 1) ** 2) / (2 * (1.5 * sigma) ** 2))
    votes = np.zeros(_ANGLE_BINS)
    for row in range(max(y - radius, 1), min(y + radius + 1, height - 1)):
        for column in range(max(x - radius, 1), min(x + radius + 1, width - 1)):
            gx = level[row, column + 1] - level[row, column - 1]
            gy = level[row + 1, column] - level[row - 1, column]
            weight = window[abs(row - y)] * window[abs(column - x)] * math.sqrt(gx * gx + gy * gy)
            votes[round(math.atan2(gy, gx) * _ANGLE_BINS / math.tau) % _ANGLE_BINS] += weight
    for _ in range(2):
        votes = np.roll(votes, 1) + 2 * votes + np.roll(votes, -1)
    angles = []
    for k in range(_ANGLE_BINS):
        left, middle, right = votes[k - 1], votes[k], votes[(k + 1) % _ANGLE_BINS]
        if left < middle > right and middle >= 0.8 * votes.max():
            top = k + (left - right) / (2 * (left - 2 * middle + right))
            angles.append(top * 360 / _ANGLE_BINS % 360)
    return angles
