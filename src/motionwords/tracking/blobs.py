"""Actors from the blobs that move before a fixed camera."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from motionwords.records import Box
from motionwords.tracking.boxes import Corners, Motion, around, gap, owners, size
from motionwords.tracking.tracks import Tracklet

_LEAST_ACTIVITY, _CLEAR_ACTIVITY = 0.1, 0.3  # a track starts at the second, which noise seldom has
_LEAST_MASS = 1.0  # in points of the grid that surely move, to start a track; a third continues one
_PERSON_SIZE = 0.36  # of the view's shorter side

# Gaps, in sizes. A limb belongs to a body this near; two bodies are one only if they nearly touch.
_LIMB_GAP, _BODY_GAP = 0.5, 0.1
_PARTED_LIMB_GAP, _PARTED_BODY_GAP = 1.0, 0.6
_STACKED = 2.4  # times as far, for blobs above each other

_PROVEN_SECONDS = 0.2  # of motion, before a track is an actor
_YOUNG_SECONDS = 0.8  # of motion, in which it may yet prove to be a part of another
_FLICKER_SECONDS, _LEAVING_SECONDS, _PAUSE_SECONDS = 0.4, 1.0, 600.0
_MOST_TRACKS = 24


class _Blob(NamedTuple):
    box: Corners
    x: NDArray[np.float64]
    y: NDArray[np.float64]
    is_clear: bool


Claims = list[tuple[_Blob, list[Tracklet]]]


class BlobTracker:
    """Follows moving blobs. An actor keeps its name through a pause, and through a crossing."""

    def __init__(self) -> None:
        self._tracks: list[Tracklet] = []
        self._names = map(str, itertools.count(1))
        self._person = 0.0

    def find(self, motion: Motion, picture: Box) -> dict[str, Corners]:
        """Each actor's box, in points of the motion's grid."""
        view = np.array(motion.activity.shape[::-1], np.float64)
        self._person = _PERSON_SIZE * view.min()
        for track in self._tracks:
            track.advance(motion.seconds)
        self._move(self._claim(_blobs(motion), motion.time), motion)
        self._merge_young()
        self._forget(motion.time, view)
        for track in self._tracks:
            track.box = track.box.clip(0, np.tile(view, 2))
        proven = (track for track in self._tracks if track.seconds_moved > _PROVEN_SECONDS)
        return {track.name: track.box for track in proven}

    def _claim(self, blobs: list[_Blob], time: float) -> Claims:
        """Each blob with the tracks that it belongs to. One that has none starts a track."""
        claims = []
        bodies: dict[Tracklet, Corners] = {}  # each track's heaviest blob
        for blob in blobs:
            tracks = self._tracks_at(blob.box)
            body = bodies.get(tracks[0], blob.box) if len(tracks) == 1 else blob.box
            if not self._are_near(body, blob.box, _PARTED_LIMB_GAP, _PARTED_BODY_GAP):
                tracks.pop().start_over(body)  # two who came in together
            if not tracks and blob.is_clear:
                tracks = [Tracklet(next(self._names), blob.box, time, self._person)]
                self._tracks += tracks
            for track in tracks:
                bodies.setdefault(track, blob.box)
            claims.append((blob, tracks))
        return claims

    def _tracks_at(self, box: Corners) -> list[Tracklet]:
        """The tracks that a box overlaps, or else the nearest, if it is within reach."""
        by_gap = sorted(self._tracks, key=lambda track: gap(track.box, box))
        overlapping = [track for track in by_gap if gap(track.box, box) < 0]
        return overlapping or [track for track in by_gap[:1] if self._are_near(track.box, box)]

    def _move(self, claims: Claims, motion: Motion) -> None:
        seen: dict[Tracklet, list[Corners]] = {track: [] for track in self._tracks}
        crossings: dict[Tracklet, tuple[Corners, Corners]] = {}
        for blob, tracks in claims:
            if len(tracks) > 1 and any(track.travels for track in tracks):
                for track in tracks:
                    others = around(other.box for other in tracks if other is not track)
                    crossings.setdefault(track, (blob.box, others))
            elif tracks:
                for track, part in zip(tracks, _shares(blob, tracks), strict=True):
                    seen[track] += part
        for track, parts in seen.items():
            if track in crossings:
                track.pass_through(*crossings[track], motion.time, motion.seconds)
            elif parts:
                track.follow(around(parts), motion.time, motion.seconds)
            else:
                track.rest()

    def _merge_young(self) -> None:
        for track in self._tracks[::-1]:
            elders = self._tracks[: self._tracks.index(track)]
            if whole := next((elder for elder in elders if self._is_part_of(elder, track)), None):
                whole.start_over(around([whole.box, track.box]))
                self._tracks.remove(track)

    def _is_part_of(self, elder: Tracklet, track: Tracklet) -> bool:
        is_young = min(elder.seconds_moved, track.seconds_moved) <= _YOUNG_SECONDS
        is_passing = elder.travels or track.travels
        return is_young and not is_passing and self._are_near(elder.box, track.box)

    def _forget(self, time: float, view: NDArray[np.float64]) -> None:
        def is_kept(track: Tracklet) -> bool:
            rested = time - track.last_moved
            if track.seconds_moved <= _PROVEN_SECONDS:
                return rested < _FLICKER_SECONDS
            return rested < (_LEAVING_SECONDS if track.is_at_edge(view) else _PAUSE_SECONDS)

        self._tracks = list(filter(is_kept, self._tracks))
        while len(self._tracks) > _MOST_TRACKS:
            self._tracks.remove(min(self._tracks[::-1], key=lambda track: track.last_moved))

    def _are_near(
        self, one: Corners, other: Corners, limb: float = _LIMB_GAP, body: float = _BODY_GAP
    ) -> bool:
        are_bodies = min(size(one), size(other)) > self._person
        scale = max(min(size(one), size(other)), self._person)
        is_stacked = min(one[2], other[2]) > max(one[0], other[0])  # as a head and legs are
        reach = _STACKED * limb if is_stacked else body if are_bodies else limb
        return gap(one, other) < reach * scale


def _blobs(motion: Motion) -> list[_Blob]:
    """The connected blobs of motion, the heaviest first."""
    import cv2

    moving = motion.activity > _LEAST_ACTIVITY
    count, numbers = cv2.connectedComponents(moving.view(np.uint8))
    rows, columns = np.nonzero(moving)
    numbers, activity = numbers[rows, columns], motion.activity[rows, columns]
    masses = np.bincount(numbers, activity, count)
    blobs = []
    for number in np.argsort(-masses)[: 4 * _MOST_TRACKS]:
        if masses[number] < _LEAST_MASS / 3:
            break
        its = numbers == number
        x, y = columns[its] + 0.5, rows[its] + 0.5
        is_clear = masses[number] >= _LEAST_MASS and activity[its].max() >= _CLEAR_ACTIVITY
        blobs.append(_Blob(_box_of(x, y), x, y, bool(is_clear)))
    return blobs


def _shares(blob: _Blob, tracks: list[Tracklet]) -> list[list[Corners]]:
    """For each track, the box of its part of a blob, if it has any."""
    if len(tracks) == 1:
        return [[blob.box]]
    whose = owners([track.box for track in tracks], blob.x, blob.y)
    parts = (whose == number for number in range(len(tracks)))
    return [[_box_of(blob.x[part], blob.y[part])] if part.any() else [] for part in parts]


def _box_of(x: NDArray[np.float64], y: NDArray[np.float64]) -> Corners:
    return np.array([x.min() - 0.5, y.min() - 0.5, x.max() + 0.5, y.max() + 0.5])
