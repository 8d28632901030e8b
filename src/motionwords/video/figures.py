"""Drawn stick figures that walk, wave, jump and squat: footage for the demo and the tests."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from motionwords.video.frames import Image

ACTIONS = ("jump", "squat", "walk", "wave")
RATE = 25

_SUBPIXEL_BITS = 4

Point = tuple[float, float]


class Pose(NamedTuple):
    """Each limb's two angles from straight down, in radians, and a leap in body heights."""

    arms: tuple[Point, Point] = ((0.15, 0.1), (-0.15, -0.1))
    legs: tuple[Point, Point] = ((0.1, 0.05), (-0.1, -0.05))
    leap: float = 0.0


@dataclass(frozen=True)
class Figure:
    """A build and a manner. `height` is a share of the frame's; `tempo` is in cycles a second."""

    height: float
    tempo: float
    vigour: float
    shirt: tuple[int, ...]

    @classmethod
    def numbered(cls, number: int) -> Self:
        """The same figure for the same number."""
        random = np.random.default_rng(number)
        height, tempo, vigour = random.uniform((0.45, 0.8, 0.85), (0.62, 1.2, 1.15))
        return cls(height, tempo, vigour, tuple(random.integers(20, 150, 3).tolist()))

    def pose(self, action: str | None, time: float, facing: int) -> Pose:
        """The pose at a time into an action. None stands still."""
        phase = math.tau * self.tempo * time
        swing, dip = self.vigour * math.sin(phase), self.vigour * math.sin(phase / 2) ** 2
        match action:
            case "walk":
                step, knee = 0.45 * swing * facing, 0.3 * facing
                arms = (-step, knee - step), (step, knee + step)
                return Pose(arms, ((step, step - knee), (-step, -step - knee)))
            case "wave":
                raised = facing * (2.1 + 0.3 * swing), facing * (2.8 + 0.7 * swing)
                return Pose(arms=(raised, (-0.15 * facing, -0.1 * facing)))
            case "jump":
                return Pose(leap=0.2 * abs(math.sin(phase * 0.8)) * self.vigour)
            case "squat":
                reach = 0.15 + 1.2 * dip
                legs = (0.1 + 1.2 * dip, -0.5 * dip), (-0.1 - 1.2 * dip, 0.5 * dip)
                return Pose(((reach, reach), (-reach, -reach)), legs)
        return Pose()

    def draw(self, picture: Image, pose: Pose, x: float) -> None:
        """Draw the figure on the floor, at a share `x` of the picture's width."""
        size = self.height * len(picture)
        leg = max(0.24 * (math.cos(thigh) + math.cos(shin)) for thigh, shin in pose.legs)
        hip = x * picture.shape[1], 0.9 * len(picture) - size * (leg + pose.leap)
        shoulder, head = (hip[0], hip[1] - 0.32 * size), (hip[0], hip[1] - 0.44 * size)
        for angles in pose.legs:
            _stroke(picture, _limb(hip, angles, 0.24 * size), (45, 50, 70), 0.06 * size)
        _stroke(picture, [hip, shoulder], self.shirt, 0.11 * size)
        for angles in pose.arms:
            _stroke(picture, _limb(shoulder, angles, 0.17 * size), self.shirt, 0.05 * size)
        _stroke(picture, [head, head], (150, 105, 80), 0.14 * size)


def act_out(
    figure: Figure,
    script: Sequence[tuple[str | None, float]],
    *,
    seed: int = 0,
    size: tuple[int, int] = (192, 144),
) -> Iterator[tuple[float, Image]]:
    """Timed RGB frames of a figure doing each (action, seconds) of a script in turn."""
    random = np.random.default_rng(seed)
    room = _room(random, size)
    facing = int(random.choice((-1, 1)))
    x, count = 0.5 - facing * random.uniform(0.1, 0.25), 0
    for action, seconds in script:
        for step in range(round(seconds * RATE)):
            if action == "walk":
                facing = -facing if (x - 0.5) * facing > 0.35 else facing
                x += facing * 0.45 * figure.tempo * figure.height / RATE
            picture = room.copy()
            figure.draw(picture, figure.pose(action, step / RATE, facing), x)
            yield count / RATE, picture
            count += 1


def _room(random: np.random.Generator, size: tuple[int, int]) -> Image:
    blotches = cv2.resize(random.normal(0, 7, (12, 16)), size, interpolation=cv2.INTER_CUBIC)
    room = random.uniform(190, 220, 3) + blotches[..., None]
    room[round(0.82 * size[1]) :] *= 0.8
    return room.clip(0, 255).astype(np.uint8)


def _limb(root: Point, angles: Point, length: float) -> list[Point]:
    joints = [root]
    for angle in angles:
        x, y = joints[-1]
        joints.append((x + length * math.sin(angle), y + length * math.cos(angle)))
    return joints


def _stroke(picture: Image, points: list[Point], colour: Sequence[int], width: float) -> None:
    fixed = np.round(np.array(points) * 2**_SUBPIXEL_BITS).astype(np.int32)
    cv2.polylines(
        picture, [fixed], False, colour, max(2, round(width)), cv2.LINE_AA, _SUBPIXEL_BITS
    )
