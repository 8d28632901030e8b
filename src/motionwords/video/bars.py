"""Finding the picture between black bars.

Bars are flat and black, come in opposite pairs, end at a straight lit edge, and leave a fair part
of the frame. A dark scene or a figure on a black ground fails at least one of these.
"""

from collections.abc import Iterable, Iterator

import av
import numpy as np

from motionwords.records import Box
from motionwords.video.frames import Image

WHOLE = Box(0.0, 0.0, 1.0, 1.0)
BLACK = 20  # the lightest grey that passes for black: video black is 16 if its range is mislabelled

_RIPPLE = 12  # grey levels that noise and compression add to a bar
_RIPPLE_REACH = 8  # pixels next to the edge, where compression may add more
_LIT = 20  # grey levels above the bar
_WELL_LIT = 96
_THINNEST_BAR = 0.015  # of the frame's side
_SMALLEST_PICTURE = 0.25  # of the frame's area; upright 9:16 inside 16:9 takes 0.32


def may_have_bars(grey: Image) -> bool:
    """Say, from four lines of pixels, whether two opposite sides are dark."""
    for lines in (grey, grey.T):
        depth = int(_THINNEST_BAR * len(lines) / 2)
        if max(lines[depth].mean(), lines[-1 - depth].mean()) <= BLACK:
            return True
    return False


def find_picture(first: Image, others: Iterable[Image]) -> Box:
    """Return the part inside the bars, in fractions. Reads `others` only while bars may exist."""
    peak = first
    if not may_have_bars(peak):
        return WHOLE
    for grey in others:
        peak = np.maximum(peak, grey)
        if not may_have_bars(peak):
            return WHOLE
    height, width = peak.shape
    top, bottom = _between_bars(peak)
    left, right = _between_bars(peak.T)
    inside = peak[top:bottom, left:right]
    edges = ([inside[0], inside[-1]] if top else []) + ([inside.T[0], inside.T[-1]] if left else [])
    if inside.size < _SMALLEST_PICTURE * peak.size or any(np.median(e) <= _LIT for e in edges):
        return WHOLE
    return Box(left / width, top / height, right / width, bottom / height)


def until_lit(pictures: Iterable[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    """Yield pictures up to the first bright one, which is where a fade-in shows its edges."""
    for picture in pictures:
        yield picture
        small = picture.reformat(64, 64, "gray", src_colorspace="ITU601", threads=1)
        if small.to_ndarray().max() >= _WELL_LIT:
            return


def _between_bars(grey: Image) -> tuple[int, int]:
    """Return the range of rows between a pair of bars, or all the rows."""
    height = len(grey)
    black = min(int(np.median(grey[0])), BLACK)
    lit = grey > black + _LIT
    # Half of the widest lit row, not of the frame: there may be bars at the sides too.
    widths = np.count_nonzero(lit, axis=1)
    rows = np.flatnonzero(2 * widths >= widths.max())
    top, bottom = int(rows[0]), int(rows[-1]) + 1
    if _is_bar(grey, top, black) and _is_bar(grey[::-1], height - bottom, black):
        return top, bottom
    return 0, height


def _is_bar(grey: Image, depth: int, black: int) -> bool:
    """Say whether the first `depth` rows are flat black and end in a step, not in a slope."""
    if depth < _THINNEST_BAR * len(grey):
        return False
    clear = grey[: max(depth - _RIPPLE_REACH, 1)]
    if np.count_nonzero(clear > black + _RIPPLE) > clear.size / 1000:
        return False
    blur = 2 + len(grey) // 400  # rows that enlarging spreads an edge over
    outside, inside = grey[max(depth - blur, 0)], grey[depth : depth + blur].max(axis=0)
    return bool(inside.mean() - black > 4 * (outside.mean() - black))
