"""Deciding when the background no longer holds: the whole picture changed or the camera moves."""

import math
from collections import deque

import cv2

from streamseg.arrays import Mask, Plane, kernel
from streamseg.motion.foreground.conditions import EDGE_LEVELS
from streamseg.motion.foreground.model import CHANGED, Subtraction
from streamseg.motion.foreground.shake import NO_SHIFT, Shift, find_shift

HOLD_S = 0.6
"""The guard lets go this long after its last reason to hold."""

LOST_SHARE = 0.7
"""With more of the scene changed than this, it is the view that changed and not an object."""

SUDDEN_SHARE = 0.4
SUDDEN_S = 0.2
"""No object covers this much more of the scene in this time: it is a cut or a switch."""

LEAST_FOREGROUND = 0.01
"""Of the picture. A change that leaves less foreground has been allowed for, and does no harm."""

FLAT_WEIGHT = 0.2
"""A flat pixel counts this much beside one on an edge: sky and black bars survive a cut."""

SAMPLE_PX = 7
"""The distance between the pixels that are counted; no multiple of a codec's blocks."""

LEG_S = 0.25
LEGS = 4
"""The camera's path is measured in legs of this length, and judged by the latest few."""

STRAIGHTNESS = 0.9
"""Distance over path length. Shake goes to and fro; a pan goes somewhere."""

PAN_SHARE = 0.02
"""Of the picture's width: the least distance that makes a pan."""


class Guard:
    def __init__(self, luma: Plane, ignore: Mask, offset_s: float) -> None:
        self._ignore = ignore
        self._watched = ignore.size - cv2.countNonZero(ignore)
        self._lost = 0.0
        self._held_until_s = -math.inf
        self._legs: deque[Shift] = deque([NO_SHIFT] * LEGS, maxlen=LEGS)
        self._leg_start, self._leg_start_s = luma.copy(), offset_s

    def holds(self, offset_s: float) -> bool:
        return offset_s < self._held_until_s

    def trips(self, luma: Plane, found: Subtraction, offset_s: float, step_s: float) -> bool:
        """Whether the background must be learnt anew from this frame."""
        panning, flooded = self._pans(luma, offset_s), self._floods(found, offset_s, step_s)
        if panning or flooded:
            self._held_until_s, self._lost = offset_s + HOLD_S, 0.0
        return panning or flooded

    def _floods(self, found: Subtraction, offset_s: float, step_s: float) -> bool:
        before, self._lost = self._lost, _lost_share(found.change, found.known, self._ignore)
        if cv2.countNonZero(found.mask) <= LEAST_FOREGROUND * self._watched:
            return False
        if self.holds(offset_s):
            return self._lost > SUDDEN_SHARE
        sudden = self._lost - before > SUDDEN_SHARE * max(step_s / SUDDEN_S, 1)
        return sudden or self._lost > LOST_SHARE

    def _pans(self, luma: Plane, offset_s: float) -> bool:
        if offset_s - self._leg_start_s < LEG_S:
            return False
        self._legs.append(find_shift(luma, self._leg_start, self._ignore, self._legs[-1]))
        self._leg_start, self._leg_start_s = luma.copy(), offset_s
        if NO_SHIFT in self._legs:
            return False
        distance = math.hypot(*map(sum, zip(*self._legs, strict=True)))
        path = sum(math.hypot(*leg) for leg in self._legs)
        return distance >= max(STRAIGHTNESS * path, PAN_SHARE * luma.shape[1])


@kernel
def _lost_share(change: Plane, known: Plane, ignore: Mask) -> float:
    """The share of watched pixels that changed, with flat ones weighted by FLAT_WEIGHT."""
    lost = total = 0.0
    for y in range(1, change.shape[0] - 1, SAMPLE_PX):
        for x in range(1, change.shape[1] - 1, SAMPLE_PX):
            if not ignore[y, x]:
                contrast = abs(float(known[y, x + 1]) - known[y, x - 1])
                contrast += abs(float(known[y + 1, x]) - known[y - 1, x])
                weight = 1.0 if contrast > EDGE_LEVELS else FLAT_WEIGHT
                total += weight
                lost += weight * (change[y, x] > CHANGED)
    return lost / total if total else 0.0
