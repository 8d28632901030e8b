"""The default descriptors: gradient, flow and motion-boundary histograms around what moves.

frames -> steps (camera motion, and what moves against it) -> a square that follows the motion
-> flow inside that square -> histograms in cells -> overlapping space-time blocks of cells
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from motionwords.features.descriptors import Description
from motionwords.video.frames import Frame, Sampling

CHANNELS = ("hog", "hof", "mbhx", "mbhy")
N_PLACE_COLUMNS = 4  # a descriptor ends with its speed, x and y in the square, and y in the frame

SLICE_SECONDS = 0.16  # the time that one layer of cells covers
SLICES_A_BLOCK = 3
LOOK_BACK = 1.2  # seconds of earlier motion that place the square
FOCUS_SECONDS = 0.5  # of motion that say which knot of it is the main one


@dataclass(frozen=True)
class Dense:
    """The `dense` extractor.

    Without `keep_direction`, every block is mirrored so that it moves to the right, which makes
    a video and its mirror image alike. `follow`, `focus` and `steady` exist to measure what the
    square, its choice of the main knot of motion, and the removal of camera motion are worth.
    """

    keep_direction: bool = False
    follow: bool = True
    focus: bool = True
    steady: bool = True
    look_ahead: float = 0.4  # seconds of later motion that place the square; `watch` waits less
    revision: int = 1

    @property
    def sampling(self) -> Sampling:
        """Every second frame of most video, with enough pixels for a distant actor."""
        return Sampling(rate=14, pixels=480 * 320, by_halves=True, evenly=True)

    @property
    def reach(self) -> float:
        """The square looks back from the first frame of a block."""
        return FOCUS_SECONDS + LOOK_BACK + SLICE_SECONDS * SLICES_A_BLOCK

    def describe(self, frames: Iterable[Frame]) -> Iterator[Description]:
        """One description for each slice of time."""
        from motionwords.features.dense.follower import Follower
        from motionwords.features.dense.steps import steps_between

        follower = Follower(self)
        for step in steps_between(frames, steady=self.steady):
            yield from follower.push(step)
        yield from follower.finish()
