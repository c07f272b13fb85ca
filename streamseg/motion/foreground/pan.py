"""Telling a camera that turns from one that shakes."""

import cmath

import cv2
import numpy as np

from streamseg.arrays import Mask, Plane
from streamseg.motion.foreground.conditions import BLACK, DARK_LEVELS, SAMPLE_PX, relight
from streamseg.motion.foreground.shake import NO_SHIFT, Shift, find_shift

LEG_S = 0.11
"""The camera's path is measured in legs of at least this length."""

PAUSE_S = 0.3
"""A camera that has not moved by a pixel in this time is at rest."""

REACH = 0.2
"""The longest leg, as a fraction of the picture's shorter side."""

COARSE_PX = 4
"""The side of a pixel in the thorough search."""

BEND_RADIANS = 0.8
"""A leg that turns off the course by more than this begins a new one: shake goes to and fro."""

SWING_S = 1.0
SWING_SHARE = 0.2
"""No swing of a shaking camera lasts so long, or covers this fraction of the picture's width."""

LEAST_SHARE = 0.02
"""Of the picture's width: a shorter course is drift, which does no harm."""


class PanDetector:
    def __init__(self, luma: Plane, ignore: Mask, offset_s: float) -> None:
        self._ignore = ignore
        self._leg = NO_SHIFT
        self._leg_start = luma.copy()
        self._course = 0j  # x + y j, in pixels
        self._checked_s = self._leg_start_s = self._course_start_s = offset_s

    @property
    def may_be_panning(self) -> bool:
        """The camera has kept a course, if not yet for long enough to be sure."""
        is_far = abs(self._course) >= LEAST_SHARE * self._leg_start.shape[1]
        return bool(is_far and self._course != complex(*self._leg))

    def pans(self, luma: Plane, offset_s: float, *, thorough: bool) -> bool:
        """Whether this frame ends a leg of a pan. A `thorough` search also finds long legs."""
        if offset_s - self._checked_s < LEG_S:
            return False
        self._checked_s = offset_s
        if thorough:
            self._leg = _correlate(self._leg_start, luma)
        gain = _light(luma) / _light(self._leg_start)
        self._leg = find_shift(luma, relight(self._leg_start, gain), self._ignore, REACH, self._leg)
        leg = complex(*self._leg)
        if not leg and offset_s - self._leg_start_s < PAUSE_S:
            return False
        if leg and self._course and abs(cmath.phase(leg / self._course)) < BEND_RADIANS:
            self._course += leg
        else:
            self._course, self._course_start_s = leg, offset_s
        self._leg_start, self._leg_start_s = luma.copy(), offset_s
        lasting = offset_s - self._course_start_s >= SWING_S
        steady = self._course != leg  # one leg alone may be a jolt
        return (
            steady
            and abs(self._course) >= (LEAST_SHARE if lasting else SWING_SHARE) * luma.shape[1]
        )


def _correlate(before: Plane, after: Plane) -> Shift:
    """Phase correlation, which costs more than a descent but is not caught by fine texture."""
    size = max(before.shape[1] // COARSE_PX, 2), max(before.shape[0] // COARSE_PX, 2)
    first, second = (cv2.resize(plane, size).astype(np.float32) for plane in (before, after))
    (right, down), _ = cv2.phaseCorrelate(first, second)
    return round(right * COARSE_PX), round(down * COARSE_PX)


def _light(luma: Plane) -> float:
    return max(cv2.mean(luma[::SAMPLE_PX])[0] - float(BLACK), 0) + DARK_LEVELS
