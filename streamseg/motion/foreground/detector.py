"""Background subtraction, clean-up and the guard, behind one call."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from streamseg.arrays import Mask, Planes
from streamseg.motion.foreground.adaptive import AdaptiveModel
from streamseg.motion.foreground.average import MovingAverage
from streamseg.motion.foreground.guard import Guard
from streamseg.motion.foreground.model import Model, Subtraction
from streamseg.motion.foreground.settings import ForegroundSettings


@dataclass(frozen=True, slots=True)
class Foreground:
    mask: Mask
    """At the planes' size, and the caller's to keep."""
    settled: bool
    """False while the whole picture changes or the camera moves; the mask is then empty."""


class ForegroundDetector:
    """For one source and one shape of planes. `ignore` is 255 where nothing is foreground."""

    _model: Model
    _guard: Guard
    _ignore: Mask
    _found: Subtraction

    def __init__(self, settings: ForegroundSettings, ignore: Mask | None = None) -> None:
        self._settings = settings
        self._given_ignore = ignore
        self._offset_s: float | None = None

    @property
    def background(self) -> Planes:
        """A copy of what has been learnt, lined up with the latest frame."""
        if self._offset_s is None:
            raise ValueError("there is no background before the first frame")
        return self._model.background

    def process(self, planes: Planes, offset_s: float) -> Foreground:
        """The mask of this frame, from it and the frames before."""
        planes = self._checked(planes)
        if self._offset_s is None:
            self._model = self._new_model(planes)
            self._guard = Guard(planes[0], self._ignore, offset_s)
            self._offset_s = offset_s
        step_s, self._offset_s = max(offset_s - self._offset_s, 0.0), offset_s
        mask, luma, known = self._model.subtract(planes, step_s)
        found = Subtraction(cv2.subtract(mask, self._ignore), luma, known)
        self._found = found
        if self._guard.trips(planes[0], found, offset_s, step_s):
            self._model.restart(planes)
        if self._guard.holds(offset_s):
            return Foreground(np.zeros_like(found.mask), settled=False)
        return Foreground(found.mask, settled=True)

    def doubts(self, corners: Sequence[float]) -> bool:
        """Whether the latest mask, from left, top to right, bottom, may not be an object."""
        left, top, right, bottom = (max(round(corner), 0) for corner in corners)
        return self._guard.doubts(self._found, (slice(top, bottom), slice(left, right)))

    def _checked(self, planes: Planes) -> Planes:
        """The kernels check no bounds, and would be compiled again for another layout."""
        if self._offset_s is None:
            given = self._given_ignore
            ignored = np.zeros(planes.shape[-2:], bool) if given is None else given > 0
            self._ignore = np.ascontiguousarray(ignored * np.uint8(255))
        expected = (3, *self._ignore.shape)
        if planes.dtype != np.uint8 or planes.shape != expected or not planes.size:
            raise ValueError(
                f"expected uint8 planes of shape {expected}, got {planes.dtype} of {planes.shape}"
            )
        return np.require(planes, requirements=("C", "W"))

    def _new_model(self, planes: Planes) -> Model:
        threshold_scale = 4 ** (0.5 - self._settings.sensitivity)
        if self._settings.model == "average":
            return MovingAverage(planes, threshold_scale)
        return AdaptiveModel(planes, self._ignore, threshold_scale)
