"""The textbook model: one moving average per pixel, a fixed threshold, opening and closing."""

import cv2
import numpy as np

from streamseg.arrays import Floats, Mask, Planes, kernel
from streamseg.motion import smoothing
from streamseg.motion.foreground.cleanup import square
from streamseg.motion.foreground.model import Subtraction

MEMORY_S = 4.0
"""Time constant of the average: the usual 1% a frame at 25 frames a second."""

THRESHOLD_LEVELS = 28.0
"""Of the summed Y, U and V differences: well above the noise of a camera at night."""

OPENING_PX, CLOSING_PX = 3, 5
"""Sides of the squares that remove specks and then close cracks."""


class MovingAverage:
    def __init__(self, planes: Planes, threshold_scale: float) -> None:
        self._mean = planes.astype(np.float32)
        self._threshold = np.float32(THRESHOLD_LEVELS * threshold_scale)

    def restart(self, planes: Planes) -> None:
        self._mean[:] = planes

    @property
    def background(self) -> Planes:
        return np.rint(self._mean).astype(np.uint8)

    def subtract(self, planes: Planes, step_s: float) -> Subtraction:
        changed = np.empty(planes.shape[1:], np.uint8)
        rate = np.float32(smoothing.rate(step_s, MEMORY_S))
        flat, mean = planes.reshape(3, -1), self._mean.reshape(3, -1)
        _subtract(flat, mean, rate, self._threshold, changed.ravel())
        mask = cv2.morphologyEx(changed, cv2.MORPH_OPEN, square(OPENING_PX))
        mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, square(CLOSING_PX))
        return Subtraction(mask, planes[0], cv2.convertScaleAbs(self._mean[0]))


@kernel
def _subtract(
    planes: Planes, mean: Floats, rate: np.float32, threshold: np.float32, mask: Mask
) -> None:
    """mask = sum over Y, U, V of |plane - mean| > threshold; mean += rate (plane - mean)."""
    for i in range(mask.size):
        distance = np.float32(0)
        for channel in range(3):
            difference = np.float32(planes[channel, i]) - mean[channel, i]
            mean[channel, i] += rate * difference
            distance += abs(difference)
        mask[i] = 255 if distance > threshold else 0
