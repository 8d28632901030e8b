"""Describing each group of actors as if it were alone in the view."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from motionwords.features.dense import CHANNELS, Dense
from motionwords.features.dense.follower import Follower
from motionwords.features.dense.pairs import FramePair, Pairing
from motionwords.features.descriptors import (
    MIRRORED,
    RADIUS,
    Description,
    Descriptors,
    Extractor,
    X,
    Y,
)
from motionwords.features.extraction import ByGroup, WholeView
from motionwords.features.grids import GRID_SHAPE, GRIDS
from motionwords.features.thumbnails import COLUMNS, ROWS, THUMBNAIL
from motionwords.records import Box, Detection, step_at
from motionwords.tracking import Actors
from motionwords.tracking.blobs import BlobTracker
from motionwords.tracking.boxes import Corners, around, origin_and_extent, owners
from motionwords.tracking.given import GivenBoxes
from motionwords.tracking.grouping import Group, Grouping
from motionwords.video.frames import Frame

_WHOLE_VIEW = 0.5  # the radius of a descriptor that belongs to everybody
_TOUCH = 0.1  # of a blob's size; a tracker's boxes hold whole bodies, and must overlap


class PerActor:
    """The dense method follows each group's own motion. Other descriptors go by their place."""

    def __init__(self, extractors: Sequence[Extractor], actors: Actors) -> None:
        self.detections: list[Detection] = []
        self._dense = next((one for one in extractors if isinstance(one, Dense)), None)
        self._others = WholeView([one for one in extractors if one is not self._dense])
        self._pairing = Pairing(steady=self._dense.steady if self._dense else True)
        self._tracker = GivenBoxes(actors.detections) if actors.detections else BlobTracker()
        reach = 0 if actors.detections else _TOUCH
        self._grouping = Grouping(reach) if actors.together else None
        self._boxes: dict[Group, Corners] = {}  # in points of the grid
        self._grid = np.ones(2)
        self._owners_by_shape: dict[tuple[int, int], NDArray[np.intp]] = {}
        self._followers: dict[Group, Follower] = {}
        self._time = self._noted = -math.inf

    @property
    def complete_until(self) -> float:
        pending = (follower.complete_until for follower in self._followers.values())
        return min(self._time, self._others.complete_until, *pending)

    def push(self, frame: Frame) -> ByGroup:
        self._time, pair = frame.time, self._pairing.push(frame)
        if pair:
            self._locate(pair, frame)
        described = self._finish_followers(staying=self._boxes if pair else ())
        if pair and self._dense and self._boxes:
            whose = self._owners_on_grid(*pair.activity.shape)
            for number, group in enumerate(self._boxes):
                follower = self._followers.setdefault(group, Follower(self._dense))
                alone = replace(pair, activity=pair.activity * (whose == number))
                described[group] += (self._apart(found, number) for found in follower.push(alone))
        return self._share_out(self._others.push(frame)[()], described)

    def finish(self) -> ByGroup:
        return self._share_out(self._others.finish()[()], self._finish_followers(staying=()))

    def _locate(self, pair: FramePair, frame: Frame) -> None:
        self._grid = np.array(pair.activity.shape[::-1])
        boxes = self._tracker.find(pair, frame.picture)
        alone = [(actor,) for actor in boxes]
        groups = self._grouping.groups(pair.time, boxes) if self._grouping else alone
        self._boxes = {group: around(boxes[actor] for actor in group) for group in groups}
        self._owners_by_shape = {}
        if step_at(frame.time) != self._noted:
            self._noted = step_at(frame.time)
            origin, extent = origin_and_extent(frame.picture)
            for actor, box in boxes.items():
                shown = np.round(origin + box / np.tile(self._grid, 2) * extent, 4)
                self.detections.append(Detection(round(frame.time, 3), actor, Box(*shown.tolist())))

    def _finish_followers(self, staying: Iterable[Group]) -> dict[Group, list[Description]]:
        leaving = [group for group in self._followers if group not in staying]
        return defaultdict(list, {group: self._followers.pop(group).finish() for group in leaving})

    def _apart(self, description: Description, number: int) -> Description:
        """A follower's square may take in a neighbour. All its channels share their places."""
        places = description[MIRRORED].places
        whose = self._owners(places[:, X], places[:, Y])
        is_kept = (whose == number) | (whose == -1)
        return {name: found[is_kept] for name, found in description.items()}

    def _share_out(
        self, descriptions: Sequence[Description], described: dict[Group, list[Description]]
    ) -> ByGroup:
        followed = (*CHANNELS, MIRRORED) if self._dense else ()
        for number, group in enumerate(self._boxes):
            described[group] += (
                {name: self._share(name, found, number) for name, found in description.items()}
                for description in descriptions
                if next(iter(description)) not in followed
            )
        return described

    def _share(self, channel: str, found: Descriptors, number: int) -> Descriptors:
        if channel == THUMBNAIL:
            is_seen = self._is_seen(number, ROWS, COLUMNS)
            return replace(found, values=np.where(is_seen, found.values, np.nan))
        if channel in GRIDS:
            rows, columns, depth = GRID_SHAPE
            is_seen = self._is_seen(number, rows, columns).repeat(depth)
            return replace(found, values=found.values * is_seen)
        is_inside = self._owners(found.places[:, X], found.places[:, Y]) == number
        return found[is_inside | (found.places[:, RADIUS] >= _WHOLE_VIEW)]

    def _is_seen(self, number: int, rows: int, columns: int) -> NDArray[np.bool_]:
        whose = self._owners_on_grid(rows, columns).ravel()
        return cast(NDArray[np.bool_], (whose == number) | (whose == -1))

    def _owners_on_grid(self, rows: int, columns: int) -> NDArray[np.intp]:
        if (rows, columns) not in self._owners_by_shape:
            x, y = ((np.arange(count) + 0.5) / count for count in (columns, rows))
            self._owners_by_shape[rows, columns] = self._owners(x, y[:, None])
        return self._owners_by_shape[rows, columns]

    def _owners(self, x: NDArray[Any], y: NDArray[Any]) -> NDArray[np.intp]:
        """Whose each point is, given in fractions of the frame."""
        return owners(list(self._boxes.values()), x * self._grid[0], y * self._grid[1])
