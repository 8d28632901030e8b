"""Actors from the boxes of a user's own tracker."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from motionwords.features.dense.steps import Step
from motionwords.records import Box, Sighting
from motionwords.timeline.actors.boxes import Corners, origin_and_extent

_LONGEST_GAP = 2.5  # seconds between two boxes of an actor who is taken to have stayed
_HOLD = 0.5  # seconds that a box holds beyond its time: half of the step between AVA's keyframes


class GivenBoxes:
    """Moves each box evenly between its sightings. `picture` gives the part that steps show."""

    def __init__(self, sightings: Iterable[Sighting], picture: Callable[[], Box]) -> None:
        self._picture = picture
        by_actor: dict[str, dict[float, Box]] = defaultdict(dict)
        for sighting in sightings:
            by_actor[sighting.actor][sighting.time] = sighting.box
        self._coming = []
        for actor, boxes in by_actor.items():
            rows = np.array([(time, *box) for time, box in sorted(boxes.items())])
            breaks = np.flatnonzero(np.diff(rows[:, 0]) > _LONGEST_GAP) + 1
            self._coming += [(actor, run.T.copy()) for run in np.split(rows, breaks)]
        self._coming.sort(key=lambda stay: -stay[1][0, 0])
        self._present = self._coming[:0]

    def find(self, step: Step) -> dict[str, Corners]:
        """Each actor's box, in points of the step's grid."""
        while self._coming and self._coming[-1][1][0, 0] - _HOLD <= step.time:
            self._present.append(self._coming.pop())
        self._present = [stay for stay in self._present if step.time <= stay[1][0, -1] + _HOLD]
        origin, extent = origin_and_extent(self._picture())
        found = {}
        for actor, (times, *sides) in self._present:
            box = (
                np.array([np.interp(step.time, times, side) for side in sides]) - origin
            ) / extent
            box = box.clip(0, 1)
            if (box[:2] < box[2:]).all():
                found[actor] = box * np.tile(step.activity.shape[::-1], 2)
        return found
