"""Background subtraction, clean-up and the guard, behind one call."""

from dataclasses import dataclass

import cv2
import numpy as np

from streamseg.arrays import Mask, Planes
from streamseg.motion.foreground.average import MovingAverage
from streamseg.motion.foreground.settings import ForegroundSettings

FLOODED_SHARE = 0.6
"""With more of the picture changed than this, it is the view or the light that changed."""

HOLD_S = 0.5
"""How long the guard holds after the last flooded frame."""

_OPENING, _CLOSING = np.ones((3, 3), np.uint8), np.ones((5, 5), np.uint8)


@dataclass(frozen=True, slots=True)
class Foreground:
    mask: Mask
    """At the planes' size, and the caller's to keep."""
    settled: bool
    """False while the whole picture changes or the camera moves; the mask is then empty."""


class ForegroundDetector:
    """For one source and one shape of planes. `ignore` is 255 where nothing is foreground."""

    def __init__(self, settings: ForegroundSettings, ignore: Mask | None = None) -> None:
        self._threshold_scale = 4 ** (0.5 - settings.sensitivity)
        self._watched = None if ignore is None else cv2.bitwise_not(ignore)
        self._model: MovingAverage | None = None
        self._offset_s = 0.0
        self._held_until_s = -np.inf

    @property
    def background(self) -> Planes:
        if self._model is None:
            raise ValueError("there is no background before the first frame")
        return self._model.background

    def process(self, planes: Planes, offset_s: float) -> Foreground:
        if self._model is None:
            self._model, self._offset_s = MovingAverage(planes, self._threshold_scale), offset_s
        mask = self._model.subtract(planes, offset_s - self._offset_s)
        self._offset_s = offset_s
        mask = cv2.morphologyEx(
            cv2.morphologyEx(mask, cv2.MORPH_OPEN, _OPENING), cv2.MORPH_CLOSE, _CLOSING
        )
        watched = mask.size
        if self._watched is not None:
            mask = cv2.bitwise_and(mask, self._watched)
            watched = cv2.countNonZero(self._watched)
        if cv2.countNonZero(mask) > FLOODED_SHARE * watched:
            self._model = MovingAverage(planes, self._threshold_scale)
            self._held_until_s = offset_s + HOLD_S
        if offset_s < self._held_until_s:
            return Foreground(np.zeros_like(mask), settled=False)
        return Foreground(mask, settled=True)
