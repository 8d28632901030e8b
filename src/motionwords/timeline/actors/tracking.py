"""Actors from the regions that move before a fixed camera."""

import itertools
import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from motionwords.features.dense.steps import Step
from motionwords.timeline.actors.boxes import Corners, around, centre, gap, owners, size

_LEAST_ACTIVITY = 0.06
_LEAST_MASS = 1.0  # in points of the grid that surely move, to start a track; a third continues one
_LIMB_GAP = 0.35  # of the larger size: nearer regions are parts of one body
_YOUNG_SECONDS = 0.8  # of motion, in which a track may yet prove to be part of another
_PROVEN_SECONDS = 0.2
_SHRINK_SECONDS = (
    0.6,
    2.0,
)  # across and down: a box grows at once, but a resting limb is still there
_SPEED_SECONDS = 0.3
_PASSING_SPEED = 0.25  # sizes a second
_FLICKER_SECONDS, _LEAVING_SECONDS, _PAUSE_SECONDS = 0.4, 1.0, 600.0
_MOST_TRACKS = 24


@dataclass
class _Region:
    box: Corners
    x: NDArray[np.float64]
    y: NDArray[np.float64]
    mass: float


@dataclass(eq=False)
class _Track:
    name: str
    box: Corners
    last_moved: float
    velocity: NDArray[np.float64] = field(default_factory=lambda: np.zeros(2))
    seconds_moved: float = 0.0
    middle: NDArray[np.float64] | None = None  # of the last step's motion, if that was its own
    is_leaving: bool = False

    @property
    def is_young(self) -> bool:
        return self.seconds_moved < _YOUNG_SECONDS

    @property
    def travels(self) -> bool:
        return math.hypot(*self.velocity) > _PASSING_SPEED * size(self.box)

    def follow(self, seen: Corners, seconds: float) -> None:
        """Take in the box of this step's motion."""
        middle = centre(seen)
        if self.middle is not None:
            self._steer((middle - self.middle) / seconds - self.velocity, seconds)
        self.middle = middle
        shrunk = self.box + (seen - self.box) * np.tile(seconds / np.array(_SHRINK_SECONDS), 2)
        self.box = around([shrunk, seen])

    def pass_through(self, region: Corners, others: Corners, seconds: float) -> None:
        """Go on as before, held to those sides of a shared region that no other actor explains."""
        self.middle = None
        if not self.travels:
            return
        is_outermost = np.concatenate([self.box[:2] < others[:2], self.box[2:] > others[2:]])
        misses = ((region - self.box) * is_outermost).reshape(2, 2)
        shift = 0.3 * misses.sum(axis=0)
        self.box = self.box + np.tile(shift, 2)
        self._steer(shift / seconds, seconds / 2)

    def rest(self, seconds: float) -> None:
        """Nothing of it moved."""
        self.middle = None
        self._steer(-2 * self.velocity, seconds)

    def _steer(self, error: NDArray[np.float64], seconds: float) -> None:
        self.velocity = self.velocity + error * min(seconds / _SPEED_SECONDS, 0.5)


class Tracker:
    """Follows moving regions. An actor keeps its name through a pause, and its pace in a crossing."""

    def __init__(self) -> None:
        self._tracks: list[_Track] = []
        self._names = map(str, itertools.count(1))

    def find(self, step: Step) -> dict[str, Corners]:
        """Each actor's box, in points of the step's grid."""
        view = np.array([0, 0, *step.activity.shape[::-1]], np.float64)
        for track in self._tracks:
            if track.travels:
                track.box = track.box + np.tile(track.velocity * step.seconds, 2)
        self._move(self._claim(_regions(step), step.time), step, view)
        self._merge_young()
        self._forget(step.time)
        for track in self._tracks:
            track.box = track.box.clip(0, np.tile(view[2:], 2))
        return {
            track.name: track.box for track in self._tracks if track.seconds_moved > _PROVEN_SECONDS
        }

    def _claim(self, regions: list[_Region], time: float) -> list[tuple[_Region, list[_Track]]]:
        """Each region with the tracks that it belongs to. One that has none starts a track."""
        claims = []
        bodies: dict[_Track, Corners] = {}  # each track's heaviest region
        for region in regions:
            tracks = [track for track in self._tracks if gap(track.box, region.box) < 0]
            tracks = tracks or self._within_reach(region.box)
            if len(tracks) == 1 and tracks[0] in bodies:
                body = bodies[tracks[0]]
                height = tracks[0].box[3] - tracks[0].box[1]
                if gap(body, region.box) > max(size(body), height):  # two who came in together
                    tracks = []
            if not tracks and region.mass >= _LEAST_MASS:
                tracks = [_Track(next(self._names), region.box, time)]
                self._tracks += tracks
            for track in tracks:
                bodies.setdefault(track, region.box)
            claims.append((region, tracks))
        return claims

    def _within_reach(self, box: Corners) -> list[_Track]:
        nearest = min(self._tracks, key=lambda track: gap(track.box, box), default=None)
        return [nearest] if nearest and _are_one_body(nearest.box, box) else []

    def _move(self, claims: list[tuple[_Region, list[_Track]]], step: Step, view: Corners) -> None:
        seen: dict[_Track, list[Corners]] = {track: [] for track in self._tracks}
        crossings = {}
        for region, tracks in claims:
            if len(tracks) > 1 and any(track.travels for track in tracks):
                for track in tracks:
                    others = around(other.box for other in tracks if other is not track)
                    crossings.setdefault(track, (region.box, others))
            elif tracks:
                for track, part in zip(tracks, _shares(region, tracks), strict=True):
                    seen[track] += part
        for track, parts in seen.items():
            if track in crossings:
                track.pass_through(*crossings[track], step.seconds)
            elif parts:
                track.follow(around(parts), step.seconds)
            else:
                track.rest(step.seconds)
                continue
            track.last_moved = step.time
            track.seconds_moved += step.seconds
            track.is_leaving = _is_leaving(track, view)

    def _merge_young(self) -> None:
        for track in [track for track in reversed(self._tracks) if track.is_young]:
            for elder in self._tracks[: self._tracks.index(track)]:
                is_passing = track.travels and not elder.is_young
                if _are_one_body(elder.box, track.box) and not is_passing:
                    elder.box, elder.middle = around([elder.box, track.box]), None
                    self._tracks.remove(track)
                    break

    def _forget(self, time: float) -> None:
        def patience(track: _Track) -> float:
            if track.seconds_moved <= _PROVEN_SECONDS:
                return _FLICKER_SECONDS
            return _LEAVING_SECONDS if track.is_leaving or track.is_young else _PAUSE_SECONDS

        self._tracks = [
            track for track in self._tracks if time - track.last_moved < patience(track)
        ]
        while len(self._tracks) > _MOST_TRACKS:
            self._tracks.remove(min(reversed(self._tracks), key=lambda track: track.last_moved))


def _regions(step: Step) -> list[_Region]:
    """The connected regions of motion, the heaviest first."""
    import cv2

    moving = step.activity > _LEAST_ACTIVITY
    count, numbers = cv2.connectedComponents(moving.view(np.uint8))
    rows, columns = np.nonzero(moving)
    numbers = numbers[rows, columns]
    masses = np.bincount(numbers, step.activity[rows, columns], count)
    regions = []
    for number in np.argsort(-masses)[: 4 * _MOST_TRACKS]:
        if masses[number] >= _LEAST_MASS / 3:
            x, y = columns[numbers == number] + 0.5, rows[numbers == number] + 0.5
            regions.append(_Region(_box_of(x, y), x, y, masses[number]))
    return regions


def _shares(region: _Region, tracks: list[_Track]) -> list[list[Corners]]:
    """For each track, the box of its part of a region, if it has any."""
    if len(tracks) == 1:
        return [[region.box]]
    whose = owners([track.box for track in tracks], region.x, region.y)
    parts = (whose == number for number in range(len(tracks)))
    return [[_box_of(region.x[part], region.y[part])] if part.any() else [] for part in parts]


def _box_of(x: NDArray[np.float64], y: NDArray[np.float64]) -> Corners:
    return np.array([x.min() - 0.5, y.min() - 0.5, x.max() + 0.5, y.max() + 0.5])


def _are_one_body(one: Corners, other: Corners) -> bool:
    return gap(one, other) < _LIMB_GAP * max(size(one), size(other))


def _is_leaving(track: _Track, view: Corners) -> bool:
    """Whether its last motion hugged an edge of the view."""
    if track.middle is None:
        return track.is_leaving
    return bool(min(*track.middle, *(view[2:] - track.middle)) < 0.25 * size(track.box))
