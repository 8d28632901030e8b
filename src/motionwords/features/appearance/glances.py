"""Cutting the scene and the actor out of a colour frame, for the image model."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from motionwords.features.appearance import NEAR_SECONDS
from motionwords.features.appearance.network import Network
from motionwords.features.descriptors import RADIUS, TIME, Descriptors, X, Y
from motionwords.video.frames import Image

_SIDES = {"scene": 168, "actor": 126}  # pixels; multiples of DINOv2's patch
_LEAST_RADIUS = 0.12  # of the frame's height
_STRAYS = 0.05  # the share of descriptors that may lie outside the actor's square on each side

Place = tuple[float, float, float, float]


class Glance(NamedTuple):
    """An RGB frame. The actor is always looked at, and the whole view only `with_scene`."""

    time: float
    picture: Image
    with_scene: bool


def embed_glances(
    network: Network, glances: Iterable[Glance], motion: NDArray[np.float32], keep_direction: bool
) -> dict[str, Descriptors]:
    """The channels' embeddings. `motion` holds the places of the motion descriptors nearby."""
    views: dict[str, list[tuple[Image, Place]]] = {channel: [] for channel in _SIDES}
    for time, picture, with_scene in glances:
        if with_scene:
            views["scene"].append((picture, (time, 0.5, 0.5, 0.5)))
        near = motion[np.abs(motion[:, TIME] - time) <= NEAR_SECONDS]
        if len(near):
            square, place = cut_out_actor(picture, near)
            views["actor"].append((square, (time, *place)))
    return {
        channel: Descriptors(
            network.embed([_shown(view, _SIDES[channel], keep_direction) for view, _ in own]),
            np.array([place for _, place in own], np.float32).reshape(-1, 4),
        )
        for channel, own in views.items()
    }


def cut_out_actor(
    picture: Image, places: NDArray[np.float32]
) -> tuple[Image, tuple[float, float, float]]:
    """The square around nearly all of the places, and its own x, y and radius."""
    height, width = picture.shape[:2]
    centres, radii = places[:, [X, Y]] * (width, height), places[:, [RADIUS]] * height
    low = np.quantile(centres - radii / 2, _STRAYS, axis=0)
    high = np.quantile(centres + radii / 2, 1 - _STRAYS, axis=0)
    side = min(max((high - low).max(), 2 * _LEAST_RADIUS * height), width, height)
    side = math.ceil(side)
    left, top = (
        np.clip((low + high - side) / 2, 0, (width - side, height - side)).round().astype(int)
    )
    place = (left + side / 2) / width, (top + side / 2) / height, side / 2 / height
    return picture[top : top + side, left : left + side], place


def _shown(view: Image, side: int, keep_direction: bool) -> Image:
    shrinking = cv2.INTER_AREA if min(view.shape[:2]) > side else cv2.INTER_CUBIC
    square = np.asarray(cv2.resize(view, (side, side), interpolation=shrinking), np.uint8)
    # With the lighter half always on the right, a picture and its mirror image are the same.
    if not keep_direction and square[:, : side // 2].sum() > square[:, side // 2 :].sum():
        return square[:, ::-1]
    return square
