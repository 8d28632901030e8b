"""What a reader is asked for, and what it hands out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from motionwords.records import Box

Image = NDArray[np.uint8]


@dataclass(frozen=True)
class Sampling:
    """How finely to read a video.

    At most `rate` frames a second are kept, on a grid counted from the video's first frame; none
    is ever repeated. Frames shrink to at most `pixels` in area and never grow. `region` keeps a
    part of the view, in fractions of the frame that a player shows.
    """

    rate: float
    pixels: int
    region: Box | None = None


@dataclass(frozen=True, slots=True)
class Frame:
    """An upright, square-pixel picture without black bars. All of one reading have one size.

    `grey` is C-contiguous and writable. `colour(pixels)` gives the same view as RGB, shrunk to at
    most that area. `after_break` says that time is missing or damaged just before this frame, so
    motion from the previous one means nothing.
    """

    time: float
    grey: Image
    colour: Callable[[int], Image]
    after_break: bool = False
