"""What a run of thumbnails shows: what moves, what has changed of late, and what is foreground."""

from dataclasses import dataclass

import numpy as np

from motionwords.features.thumbnails import COLUMNS, ROWS
from motionwords.words.arrays import Floats

ENERGY, PICTURE = "energy", "picture"
STILL_ENERGY = 0.05

_Y, _X = (
    ((index + 0.5) / size - 0.5).ravel()
    for index, size in zip(np.indices((ROWS, COLUMNS)), (ROWS, COLUMNS), strict=True)
)
_POWERS = np.column_stack(
    [np.ones_like(_X), _X, _Y, np.maximum(abs(_X), abs(_Y)), _X * _X, _Y * _Y, _X * _Y]
).astype(np.float32)
_CELL = 4  # pixels
MAP_SHAPE = ROWS // _CELL, COLUMNS // _CELL
_CELLS = np.kron(*(np.eye(n // _CELL).repeat(_CELL, 0) / _CELL for n in (ROWS, COLUMNS))).astype(
    np.float32
)


@dataclass(frozen=True)
class Scene:
    """How thumbnails are measured.

    A difference counts from nothing at the first of two values to fully at the second: `motion`
    from the step before, `change` from each of `change_steps` before, and `foreground` from the
    background model. That is a running median, which moves by at most `pace` a step. It slows to
    `still_pace` of that while nothing moves, so that someone who lies still does not become a part
    of it, and is at half speed at the motion energy `half_energy`. It begins `first_pace` quicker.

    A cut is a mean squared difference above `cut` after one below `calm`.
    """

    motion: tuple[float, ...] = (0.1, 0.5)
    change: tuple[float, ...] = (0.2, 0.8)
    foreground: tuple[float, ...] = (0.4, 1.0)
    change_steps: tuple[int, ...] = (4, 10, 24)
    pace: float = 0.01
    still_pace: float = 0.02
    half_energy: float = 10.0
    first_pace: float = 2.0
    cut: float = 0.5
    calm: float = 0.1

    def __post_init__(self) -> None:
        if not 0 < min(self.change_steps) <= max(self.change_steps) <= 1000:
            raise ValueError("its scene looks back too far")


class SceneMeasurer:
    """Takes one shot's thumbnails, a block at a time. NaN hides a pixel."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._recent: Floats | None = None
        self._background = np.full(ROWS * COLUMNS, np.nan, np.float32)
        self._age = 0

    def measure(self, pictures: Floats) -> dict[str, Floats]:
        """The motion energy, in pixels; each kind of difference's `shapes`; and coarse maps."""
        scene, count, depth = self._scene, len(pictures), max(self._scene.change_steps)
        before = pictures[:1].repeat(depth, 0) if self._recent is None else self._recent
        history = np.concatenate([before, pictures])
        self._recent = history[-depth:]

        def changed(ago: int, ramp: tuple[float, ...]) -> Floats:
            return _ramp(pictures - history[depth - ago :][:count], *ramp)

        motion = changed(1, scene.motion)
        energy = motion.sum(axis=1)
        foreground = _ramp(self._against_background(pictures, energy), *scene.foreground)
        return {
            ENERGY: energy[:, None],
            "motion": shapes(motion),
            "foreground": shapes(foreground),
            **{f"change {ago}": shapes(changed(ago, scene.change)) for ago in scene.change_steps},
            "motion map": np.sqrt(motion @ _CELLS),
            "foreground map": np.sqrt(foreground @ _CELLS),
            PICTURE: coarse(pictures),
        }

    def _against_background(self, pictures: Floats, energy: Floats) -> Floats:
        scene, background = self._scene, self._background
        ages = self._age + np.arange(1, len(pictures) + 1)
        self._age += len(pictures)
        paces = scene.pace * np.maximum(energy / (energy + scene.half_energy), scene.still_pace)
        paces = (paces + scene.first_pace / ages**2).astype(np.float32)
        differences = np.empty_like(pictures)
        has_gaps = np.isnan(pictures).any() or np.isnan(background).any()
        for picture, difference, pace in zip(pictures, differences, paces, strict=True):
            if has_gaps:
                np.copyto(background, picture, where=np.isnan(background))
            np.subtract(picture, background, out=difference)
            if has_gaps:
                difference[np.isnan(difference)] = 0
            background += np.minimum(np.maximum(difference, -pace), pace)
        return differences


def coarse(pictures: Floats) -> Floats:
    """Thumbnails in cells of 4 x 4 pixels."""
    return np.where(np.isnan(pictures), 0, pictures) @ _CELLS


def shapes(maps: Floats) -> Floats:
    """A row for each map: its area (as a logarithm and a root), its centre, how near the edge it
    lies, its spread along its longest and shortest axes, and how much wider it is than tall.
    """
    sums = maps @ _POWERS
    area = sums[:, 0] + 1
    x, y, edge, xx, yy, xy = sums[:, 1:].T / area
    xx, yy, xy = np.maximum(xx - x * x, 0), np.maximum(yy - y * y, 0), xy - x * y
    mean, reach = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    longest, shortest = np.sqrt(mean + reach), np.sqrt(np.maximum(mean - reach, 0))
    wide = np.sqrt(xx) - np.sqrt(yy)
    return np.column_stack([np.log(area), np.sqrt(area), x, y, edge, longest, shortest, wide])


def _ramp(differences: Floats, low: float, high: float) -> Floats:
    """How much each difference counts, in place. NaN counts for nothing."""
    np.abs(differences, out=differences)
    differences -= low
    differences *= 1 / (high - low)
    return np.minimum(np.fmax(differences, 0, out=differences), 1, out=differences)
