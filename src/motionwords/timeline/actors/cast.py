"""Describing each party as if it were alone in the view."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from motionwords.features.dense import CHANNELS, Dense
from motionwords.features.dense.follower import Follower
from motionwords.features.dense.steps import Step, steps_between
from motionwords.features.descriptors import RADIUS, Description, Descriptors, Extractor, X, Y
from motionwords.features.extractors import dense_in, layers_of
from motionwords.features.glimpses import COLUMNS, GLIMPSE, ROWS, WithGlimpses
from motionwords.features.region import InRegion
from motionwords.timeline.actors.boxes import Corners, around, owners
from motionwords.timeline.actors.company import Company, Party
from motionwords.timeline.following import Moment
from motionwords.video.frames import Frame

Finder = Callable[[Step], dict[str, Corners]]

_WHOLE_VIEW = 0.5  # the radius of a descriptor that belongs to everybody


def actors_moments(
    extractor: Extractor, frames: Iterable[Frame], find: Finder, company: Company | None
) -> Iterator[Moment]:
    """Describe the actors that `find` finds. Without `company`, none are ever taken together."""
    cast = _Cast(dense_in(extractor), find, company)
    seen = map(cast.see, frames)
    rest: Iterable[Description]
    if all(isinstance(layer, Dense | InRegion | WithGlimpses) for layer in layers_of(extractor)):
        # Nothing else wants the dense description of the whole view, so it is not worked out.
        rest = WithGlimpses(_Nothing()).describe(seen)
    else:
        rest = extractor.describe(seen)
    for description in rest:
        yield cast.moment(description)
    cast.dismiss()
    yield cast.moment({})


class _Nothing(Dense):
    def describe(self, frames: Iterable[Frame]) -> Iterator[Description]:
        return ({} for _ in frames)


@dataclass
class _Part:
    """A party's box on the grid, its follower, and what that described since the last moment."""

    box: Corners
    follower: Follower | None
    described: list[Description] = field(default_factory=list)


class _Cast:
    """The dense method follows each party's own motion. Other descriptors go by their place."""

    def __init__(self, dense: Dense | None, find: Finder, company: Company | None) -> None:
        self._dense = dense
        self._find = find
        self._company = company
        self._previous: Frame | None = None
        self._is_fresh = True
        self._grid = np.ones(2)
        self._boxes: dict[str, Corners] = {}
        self._parts: dict[Party, _Part] = {}
        self._gone: dict[Party, list[Description]] = {}

    def see(self, frame: Frame) -> Frame:
        """Take the next frame, and pass it on."""
        pair, self._previous = [self._previous or frame, frame], frame
        step = next(steps_between(pair, steady=self._dense.steady if self._dense else True), None)
        if step:
            self._cast(step)
            self._follow(replace(step, fresh=self._is_fresh))
        self._is_fresh = step is None
        return frame

    def moment(self, rest: Description) -> Moment:
        """All that was described since the last moment, with each party's share of the `rest`."""
        described, self._gone = self._gone, {}
        for number, (party, part) in enumerate(self._parts.items()):
            share = {
                name: self._share(name, found, number)
                for name, found in rest.items()
                if not (self._dense and name in CHANNELS)
            }
            described[party] = [*described.get(party, ()), *part.described, share]
            part.described = []
        boxes = {actor: box / np.tile(self._grid, 2) for actor, box in self._boxes.items()}
        return Moment(self._previous.time if self._previous else 0.0, described, boxes)

    def dismiss(self, staying: Iterable[Party] = ()) -> None:
        """Finish the description of every party but those `staying`."""
        for party in [party for party in self._parts if party not in staying]:
            part = self._parts.pop(party)
            self._gone[party] = part.described + (part.follower.finish() if part.follower else [])

    def _cast(self, step: Step) -> None:
        self._grid = np.array(step.activity.shape[::-1])
        self._boxes = boxes = self._find(step)
        alone = [(actor,) for actor in boxes]
        parties = self._company.parties(step.time, boxes) if self._company else alone
        self.dismiss(parties)
        for party in parties:
            box = around(boxes[actor] for actor in party)
            if party not in self._parts:
                self._parts[party] = _Part(box, Follower(self._dense) if self._dense else None)
            self._parts[party].box = box

    def _follow(self, step: Step) -> None:
        if not (self._dense and self._parts):
            return
        whose = self._owners_on_grid(*step.activity.shape)
        for number, part in enumerate(self._parts.values()):
            assert part.follower
            own = replace(step, activity=step.activity * (whose == number))
            for description in part.follower.push(own):
                # The follower's square may take in a neighbour. All channels share their places.
                keep = self._is_no_others(description[CHANNELS[0]], number)
                part.described.append({name: found[keep] for name, found in description.items()})

    def _share(self, channel: str, found: Descriptors, number: int) -> Descriptors:
        if channel == GLIMPSE:
            is_hidden = ~np.isin(self._owners_on_grid(ROWS, COLUMNS).ravel(), (number, -1))
            return Descriptors(np.where(is_hidden, np.nan, found.values), found.places)
        is_own = self._owners(found.places[:, X], found.places[:, Y]) == number
        return found[is_own | (found.places[:, RADIUS] >= _WHOLE_VIEW)]

    def _is_no_others(self, found: Descriptors, number: int) -> NDArray[np.bool_]:
        whose = self._owners(found.places[:, X], found.places[:, Y])
        return (whose == number) | (whose == -1)

    def _owners_on_grid(self, rows: int, columns: int) -> NDArray[np.intp]:
        x, y = ((np.arange(count) + 0.5) / count for count in (columns, rows))
        return self._owners(x, y[:, None])

    def _owners(self, x: NDArray[Any], y: NDArray[Any]) -> NDArray[np.intp]:
        """Whose each point is, given in fractions of the frame."""
        boxes = [part.box for part in self._parts.values()]
        return owners(boxes, x * self._grid[0], y * self._grid[1])
