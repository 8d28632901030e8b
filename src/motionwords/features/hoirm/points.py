"""Interest points after Bregonzio, Gong and Xiang (2009): Gabor filters on a frame difference."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from motionwords.video.frames import Image

ORIENTATIONS = (0, 22, 45, 67, 90)
_SIDE = 11
_LEAST_CHANGE = 12  # grey levels; less is noise
_LEAST_SHARE = 0.1  # of the frame's strongest response
_PEAK = np.ones((5, 5), np.uint8)


@cache
def gabor_filter(degrees: float) -> NDArray[np.float32]:
    """An even 11×11 Gabor filter of zero mean, whose wave runs at `degrees` from +x towards +y.

    The wavelength is 11 pixels and the envelope's deviation a quarter of that.
    """
    wave = cv2.getGaborKernel((_SIDE, _SIDE), _SIDE / 4, np.radians(degrees), _SIDE, 1, psi=0)
    return (wave - wave.mean()).astype(np.float32)


def gabor_energy(change: Image) -> NDArray[np.float32]:
    """The squared responses of the five filters, summed. Outside the picture nothing changes."""
    picture = change.astype(np.float32)
    energy = np.zeros_like(picture)
    for degrees in ORIENTATIONS:
        response = cv2.filter2D(picture, -1, gabor_filter(degrees), borderType=cv2.BORDER_CONSTANT)
        cv2.accumulateSquare(response, energy)
    return energy


def interest_points(previous: Image, current: Image, most: int) -> NDArray[np.intp]:
    """The strongest local maxima of the energy where the picture moved: (n, 2) as x, y."""
    change = cv2.absdiff(previous, current)
    moving = change > _LEAST_CHANGE
    left, top, width, height = cv2.boundingRect(moving.view(np.uint8))
    if not width:
        return np.empty((0, 2), np.intp)
    margin = _SIDE // 2
    rows = slice(max(top - margin, 0), top + height + margin)
    columns = slice(max(left - margin, 0), left + width + margin)
    energy = gabor_energy(np.asarray(change[rows, columns], np.uint8)) * moving[rows, columns]
    y, x = np.nonzero(
        (energy == cv2.dilate(energy, _PEAK)) & (energy > _LEAST_SHARE * energy.max())
    )
    strongest = np.argsort(-energy[y, x], kind="stable")[:most]
    return np.column_stack([x + columns.start, y + rows.start])[strongest]
