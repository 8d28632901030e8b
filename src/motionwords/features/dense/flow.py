"""Dense Lucas-Kanade flow on small pictures, coarse to fine.

A field has shape (2, height / 2, width / 2): one (dx, dy), in pixels, for each 2 x 2 block.
Loops run over flattened arrays, since a row of so small a picture would not fill the vector unit.
"""

from typing import NamedTuple

import numpy as np

from motionwords.compiling import kernel
from motionwords.features.dense.scaling import Plane, Pyramid

f32, index = np.float32, np.uint64  # an unsigned index needs no test for wrapping round

STIFFNESS = f32(4)  # squared grey levels a pixel; fainter texture keeps the coarser estimate


class Flow(NamedTuple):
    """A `field`; the `trust` in each vector, from 0 to 1; and `products`, as `block_products`."""

    field: Plane
    trust: Plane
    products: Plane


def optical_flow(before: Pyramid, after: Pyramid) -> Flow:
    """The flow from `before` to `after`."""
    return Flow(*_coarse_to_fine(before, after))


@kernel
def _coarse_to_fine(before: Pyramid, after: Pyramid) -> tuple[Plane, Plane, Plane]:
    height, width = before[2].shape
    field = np.zeros((2, height // 2, width // 2), f32)
    for level in (2, 2, 1, 0):
        field = field if level == 2 else double(field)
        products = block_products(before[level], warp(after[level], field))
        trust = refine(products, field)
    return field, trust, products


@kernel
def refine(products: Plane, field: Plane) -> Plane:
    """Improve `field` in place by one least-squares step, and return the trust in it.

    With gradient g, remaining difference d and present vector f, the new vector solves
    Σ (g gᵀ + stiffness) f' = Σ (g gᵀ + stiffness) f - g d over a window of 3 x 3 blocks.
    """
    sums = products.copy()
    xx, xy, yy = sums[0].ravel(), sums[1].ravel(), sums[2].ravel()
    pull_x, pull_y = sums[3].ravel(), sums[4].ravel()
    dx, dy = field[0].ravel(), field[1].ravel()
    for i in range(len(dx)):
        pull_x[i] = (xx[i] + STIFFNESS) * dx[i] + xy[i] * dy[i] - pull_x[i]
        pull_y[i] = (yy[i] + STIFFNESS) * dy[i] + xy[i] * dx[i] - pull_y[i]
    _repeat_edges(sums)
    _smooth(sums)
    for i in range(len(dx)):
        along_x, along_y = xx[i] + STIFFNESS, yy[i] + STIFFNESS
        inverse = f32(1) / (along_x * along_y - xy[i] * xy[i])
        dx[i] = (along_y * pull_x[i] - xy[i] * pull_y[i]) * inverse
        dy[i] = (along_x * pull_y[i] - xy[i] * pull_x[i]) * inverse
    _repeat_edges(field)
    for i in range(len(dx)):
        xx[i] = (xx[i] + yy[i]) / (xx[i] + yy[i] + STIFFNESS)
    _repeat_edges(sums[:1])
    return sums[0]


@kernel
def warp(picture: Plane, field: Plane) -> Plane:
    """Fetch each 2 x 2 block from where its vector points, bilinearly, stopping at the edges."""
    height, width = picture.shape
    pixels, warped = picture.ravel(), np.empty_like(picture)
    middle, bottom, one, two = pixels[width:], pixels[2 * width :], index(1), index(2)
    corners = np.empty(width // 2, np.uint32)
    acrosses, downs = np.empty(width // 2, f32), np.empty(width // 2, f32)
    for y in range(height // 2):
        upper, lower, dx, dy = warped[2 * y], warped[2 * y + 1], field[0, y], field[1, y]
        for x in range(width // 2):  # apart from the look-ups, so that it is vectorised
            to_x = min(max(f32(np.int32(2 * x)) + dx[x], f32(0)), f32(width - 2))
            to_y = min(max(f32(2 * y) + dy[x], f32(0)), f32(height - 2))
            column, row = min(np.floor(to_x), f32(width - 3)), min(np.floor(to_y), f32(height - 3))
            corners[x] = np.int32(row * f32(width) + column)
            acrosses[x], downs[x] = to_x - column, to_y - row
        for x in range(width // 2):
            at, across, down = index(corners[x]), acrosses[x], downs[x]
            a = _mix(pixels[at], middle[at], down)
            b = _mix(pixels[at + one], middle[at + one], down)
            c = _mix(pixels[at + two], middle[at + two], down)
            d = _mix(middle[at], bottom[at], down)
            e = _mix(middle[at + one], bottom[at + one], down)
            f = _mix(middle[at + two], bottom[at + two], down)
            upper[2 * x], upper[2 * x + 1] = _mix(a, b, across), _mix(b, c, across)
            lower[2 * x], lower[2 * x + 1] = _mix(d, e, across), _mix(e, f, across)
    return warped


@kernel
def double(field: Plane) -> Plane:
    """The field for pictures of twice the size, interpolated bilinearly."""
    _, height, width = field.shape
    doubled = np.empty((2, 2 * height, 2 * width), f32)
    padded = np.empty(width + 2, f32)
    for axis in range(2):
        for y in range(2 * height):
            near, far = (
                field[axis, y // 2],
                field[axis, min(max(y // 2 + y % 2 * 2 - 1, 0), height - 1)],
            )
            for x in range(width):
                padded[x + 1] = f32(1.5) * near[x] + f32(0.5) * far[x]
            padded[0], padded[width + 1] = padded[1], padded[width]
            out = doubled[axis, y]
            for x in range(width):
                out[2 * x] = _mix(padded[x + 1], padded[x], f32(0.25))
                out[2 * x + 1] = _mix(padded[x + 1], padded[x + 2], f32(0.25))
    return doubled


@kernel
def _mix(first: np.float32, second: np.float32, share: np.float32) -> np.float32:
    return first + share * (second - first)


@kernel
def block_products(before: Plane, after: Plane) -> Plane:
    """Each block's mean gx², gx gy, gy², gx d and gy d: (5, height / 2, width / 2).

    g is the gradient of the two pictures' mean, and d their difference. Edges repeat inner blocks.
    """
    height, width = before.shape
    size, first, second = height * width, before.ravel(), after.ravel()
    both, change = np.empty(size, f32), np.empty(size, f32)
    for i in range(size):
        both[i], change[i] = f32(0.25) * (first[i] + second[i]), second[i] - first[i]
    gx, gy = np.zeros(size, f32), np.zeros(size, f32)
    inner_x, inner_y = gx[width:], gy[width:]
    left, right, below = both[width - 1 :], both[width + 1 :], both[2 * width :]
    for i in range(size - 2 * width):
        inner_x[i], inner_y[i] = right[i] - left[i], below[i] - both[i]

    products, pairs = np.empty((5, height // 2, width // 2), f32), np.empty(size // 2, f32)
    factors = (gx, gx), (gx, gy), (gy, gy), (gx, change), (gy, change)
    for plane in range(5):
        one, other = factors[plane]
        for i in range(size // 2):
            pairs[i] = one[2 * i] * other[2 * i] + one[2 * i + 1] * other[2 * i + 1]
        for y in range(height // 2):
            upper, lower = pairs[y * width :], pairs[y * width + width // 2 :]
            out = products[plane, y]
            for x in range(width // 2):
                out[x] = f32(0.25) * (upper[x] + lower[x])
    _repeat_edges(products)
    return products


@kernel
def _smooth(planes: Plane) -> None:
    """Smooth by (1, 2, 1) / 4 each way, in place. The edges come out wrong."""
    width, values = planes.shape[2], planes.ravel()
    down = values.copy()
    inner, middle, below = down[width:], values[width:], values[2 * width :]
    for i in range(len(values) - 2 * width):
        inner[i] = values[i] + f32(2) * middle[i] + below[i]
    inner, middle, right = values[1:], down[1:], down[2:]
    for i in range(len(values) - 2):
        inner[i] = (down[i] + f32(2) * middle[i] + right[i]) * f32(1 / 16)


@kernel
def _repeat_edges(planes: Plane) -> None:
    _, height, width = planes.shape
    for plane in planes:
        for x in range(width):
            plane[0, x], plane[height - 1, x] = plane[1, x], plane[height - 2, x]
        for y in range(height):
            plane[y, 0], plane[y, width - 1] = plane[y, 1], plane[y, width - 2]
