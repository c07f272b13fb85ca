"""From the evidence of single pixels to whole objects."""

from functools import cache

import cv2
import numpy as np

from streamseg.arrays import Mask, Planes
from streamseg.motion.foreground.evidence import CERTAIN, Evidence
from streamseg.motion.foreground.outlines import Outlines

SMOOTHING_PX = 5
"""The score is averaged over a square of this side, which rain and twigs do not fill."""

OBJECT_SCORE = 0.5
"""Of `CERTAIN`: the smoothed score at an object's outline."""

CORE_SCORE = 1.0
"""Of `CERTAIN`: what the smoothed score must reach somewhere in an object."""

CHANGED_SCORE = 0.5
"""Of `CERTAIN`: the change that makes a pixel between an object's parts one of them."""

ENCLOSING_PX = 21
"""What looks like shadow belongs to an object whose parts enclose it within this distance."""

CLOSING_PX = 5
"""Narrower cracks are closed whatever they show."""

LEAST_AREA_PX = 20
"""Smaller regions are noise."""

HOLE_SHARE = 0.004
"""Of the picture: smaller holes are filled, larger ones may be the ground between objects."""

LEAST_SHARPNESS = 0.4
"""A region that fades out more gently is a patch of light or shade."""

SPECK_SHARE = 0.002
"""Of the picture: a smaller region must be seen twice in one place, which an insect is not."""


@cache
def square(side: int) -> Mask:
    return np.ones((side, side), np.uint8)


def find_objects(
    evidence: Evidence, planes: Planes, background: Planes, earlier: Mask | None
) -> tuple[Mask, Mask]:
    """The mask, and the candidates for it: pass those as `earlier` with a frame soon after."""
    score = cv2.blur(evidence.score, (SMOOTHING_PX, SMOOTHING_PX))
    candidates = cv2.threshold(score, OBJECT_SCORE * float(CERTAIN), 255, cv2.THRESH_BINARY)[1]
    if not cv2.hasNonZero(candidates):
        return candidates, candidates
    change = cv2.blur(evidence.change, (3, 3))
    changed = cv2.threshold(change, CHANGED_SCORE * float(CERTAIN), 255, cv2.THRESH_BINARY)[1]
    enclosed = cv2.morphologyEx(candidates, cv2.MORPH_CLOSE, square(ENCLOSING_PX))
    candidates = cv2.bitwise_or(candidates, cv2.bitwise_and(enclosed, changed))
    candidates = cv2.morphologyEx(candidates, cv2.MORPH_CLOSE, square(CLOSING_PX))

    outlines = Outlines(candidates)
    if not outlines:
        return np.zeros_like(candidates), candidates
    areas = outlines.areas()
    objects = (areas >= LEAST_AREA_PX) & (outlines.peak(score) >= CORE_SCORE * CERTAIN)
    objects &= outlines.edges(planes, background, candidates).sharpness >= LEAST_SHARPNESS
    if earlier is not None:
        objects &= (areas >= SPECK_SHARE * score.size) | (outlines.peak(earlier) > 0)
    mask = outlines.draw(objects)
    holes = areas < -HOLE_SHARE * score.size
    if holes.any():
        mask = cv2.subtract(mask, cv2.subtract(outlines.draw(holes), candidates))
    return mask, candidates
