"""Deciding when the background no longer holds: the whole picture changed or the camera moves.

The size of the mask cannot tell, since a close object is as large as a change of scene. The
background's edges can: an object leaves those around it in place, and light even those under it.
"""

import math

import cv2
import numpy as np

from streamseg.arrays import Mask, Plane, kernel
from streamseg.motion.foreground.model import Subtraction
from streamseg.motion.foreground.pan import PanDetector
from streamseg.motion.smoothing import rate

HOLD_S = 0.6
"""The guard lets go this long after its last reason to hold."""

# Shares of the watched picture that are foreground.
HARMLESS_SHARE = 0.05
"""With less, the model is coping, whatever happened."""

FLOODED_SHARE = 0.8
"""With more, too little background is left to go by."""

UNSETTLED_SHARE = 0.25
"""With more against a background only just taken, the change is still going on."""

CUT_SHARE = 0.3
SUDDEN_S = 0.1
"""No object grows by this share in this time."""

SWITCH_SHARE = 0.04
"""A leap this far above the recent peak is examined for light."""

FIRST_PEAK = 0.2
PEAK_MEMORY_S = 1.0
"""The peak's first value and time constant. Flicker must be left to the model to learn, or it
would start the model anew for ever."""

# Shares of the background's edges that the frame has lost. Unrelated pictures lose three in four.
MOVED_LOSS = 0.5
"""With more lost outside the mask, the view has changed."""

LIGHT_LOSS = 0.25
"""With fewer lost under the mask, it is light."""

SUSPECT_SHARE = 0.2
"""With this much foreground and this loss outside it, a fast pan is worth looking for."""

LOSS_MEMORY_S = 0.3
"""Time constant of the loss, so that a few frames blurred by shake do not count."""

LEAST_EDGES = 20
"""Fewer sampled edges prove nothing."""

EDGE_LEVELS = 10
"""A pixel whose neighbours differ by more than this has a direction that noise does not turn."""

SAMPLE_PX = 7
"""The distance between the pixels that are counted; no multiple of a codec's blocks."""


class Guard:
    def __init__(self, luma: Plane, ignore: Mask, offset_s: float) -> None:
        self._ignore = ignore
        self._watched = max(ignore.size - cv2.countNonZero(ignore), 1)
        self._pan = PanDetector(luma, ignore, offset_s)
        self._share = self._loss = 0.0
        self._peak = FIRST_PEAK
        self._held_until_s = -math.inf

    def holds(self, offset_s: float) -> bool:
        return offset_s < self._held_until_s

    def doubts(self, found: Subtraction, box: tuple[slice, slice]) -> bool:
        """Whether the mask in a box may be the start of a pan, or a patch of light."""
        mask, luma, known, ignore = (np.ascontiguousarray(p[box]) for p in (*found, self._ignore))
        *_, inside, lost = _count_edges(mask, luma, known, ignore, 1)
        return self._pan.may_be_panning or (inside >= LEAST_EDGES and lost < LIGHT_LOSS * inside)

    def trips(self, luma: Plane, found: Subtraction, offset_s: float, step_s: float) -> bool:
        """Whether the background must be learnt anew from this frame."""
        share = cv2.countNonZero(found.mask) / self._watched
        outside, lost_outside, inside, lost_inside = (
            _count_edges(*found, self._ignore, SAMPLE_PX) if share > SWITCH_SHARE else (0, 0, 0, 0)
        )
        loss = lost_outside / (outside + LEAST_EDGES)
        self._loss += rate(step_s, LOSS_MEMORY_S) * (loss - self._loss)

        panning = self._pan.pans(luma, offset_s, thorough=min(share, loss) > SUSPECT_SHARE)
        flooded = share > (UNSETTLED_SHARE if self.holds(offset_s) else FLOODED_SHARE)
        moved = share > HARMLESS_SHARE and self._loss > MOVED_LOSS
        cut = share - self._share > CUT_SHARE * max(step_s / SUDDEN_S, 1)
        lit = inside >= LEAST_EDGES and lost_inside < LIGHT_LOSS * inside
        switched = lit and share > self._peak + SWITCH_SHARE

        self._share = share
        self._peak = max(share, self._peak * math.exp(-step_s / PEAK_MEMORY_S))
        tripped = panning or flooded or moved or cut or switched
        if tripped:
            self._held_until_s, self._share = offset_s + HOLD_S, 0.0
        return tripped


@kernel
def _count_edges(
    mask: Mask, luma: Plane, known: Plane, ignore: Mask, step: int
) -> tuple[int, int, int, int]:
    """Edges of `known`, and those from which the gradient of `luma` turns by 45 degrees or more,
    outside the mask and inside it."""
    outside = lost_outside = inside = lost_inside = 0
    for y in range(1, mask.shape[0] - 1, step):
        for x in range(1, mask.shape[1] - 1, step):
            known_x = float(known[y, x + 1]) - known[y, x - 1]
            known_y = float(known[y + 1, x]) - known[y - 1, x]
            if abs(known_x) + abs(known_y) <= EDGE_LEVELS or ignore[y, x]:
                continue
            slope_x = float(luma[y, x + 1]) - luma[y, x - 1]
            slope_y = float(luma[y + 1, x]) - luma[y - 1, x]
            along = known_x * slope_x + known_y * slope_y
            lost = along <= abs(known_x * slope_y - known_y * slope_x)
            if mask[y, x]:
                inside += 1
                lost_inside += lost
            else:
                outside += 1
                lost_outside += lost
    return outside, lost_outside, inside, lost_inside
