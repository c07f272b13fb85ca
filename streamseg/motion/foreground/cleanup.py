"""From the evidence of single pixels to whole objects."""

from functools import cache

import cv2
import numpy as np

from streamseg.arrays import Mask, Plane
from streamseg.motion.foreground.evidence import CERTAIN, SPREAD_STEPS, Evidence
from streamseg.motion.foreground.outlines import Outlines

SMOOTHING_PX = 5
"""The score is averaged over a square of this side, which rain and twigs do not fill."""

OUTLINE_SCORE = 0.5
"""Of `CERTAIN`: the smoothed score at an object's outline."""

# Somewhere in an object the smoothed score must reach a core score. That rises where false alarms
# are likely: with each level of the place's spread, and with each speck in the picture.
CORE_SCORE = 0.7
CORE_PER_LEVEL = 0.05
CORE_PER_SPECK = 0.02
MOST_CORE_SCORE = 1.15

LEAST_CORNERS = 20
"""An outline with fewer has no bay worth filling."""

CLOSING_PX = 5
"""Narrower cracks are closed whatever they show."""

OPENING_PX = 3
"""Thinner threads, such as the core of a shadow, are removed."""

LEAST_AREA_PX = 20
"""Smaller regions are noise."""

HOLE_SHARE = 0.004
"""Of the picture: smaller holes are filled, larger ones may be the ground between objects."""

SOLID_SHARE = 0.7
"""A region in which less has changed is porous, like a tree in a gust. It is reported but also
learnt: shielded, it would never teach the model that it is restless, and so stay for good."""

SPECK_SHARE = 0.001
"""Of the picture: a smaller region is a speck."""


@cache
def square(side: int) -> Mask:
    return np.ones((side, side), np.uint8)


def find_objects(evidence: Evidence, spread: Plane, earlier: Mask | None) -> tuple[Mask, Mask]:
    """The mask, and the sightings: what must not be learnt.

    A speck is sighted at once, but joins the mask only if it overlaps the `earlier` sightings,
    which insects and rain seldom do.
    """
    score = cv2.blur(evidence.score, (SMOOTHING_PX, SMOOTHING_PX))
    sightings = cv2.threshold(score, OUTLINE_SCORE * float(CERTAIN), 255, cv2.THRESH_BINARY)[1]
    mask = np.zeros_like(sightings)
    _, top, _, height = cv2.boundingRect(sightings)
    if not height:
        return mask, sightings
    rows = slice(max(top - 2 * CLOSING_PX, 0), top + height + 2 * CLOSING_PX)
    found, changed = sightings[rows], evidence.changed[rows]
    _complete(found, changed)
    # A closing and then an opening, with their two erosions made one.
    closed = cv2.erode(cv2.dilate(found, square(CLOSING_PX)), square(CLOSING_PX + OPENING_PX - 1))
    cv2.dilate(closed, square(OPENING_PX), dst=found)

    outlines = Outlines(found)
    areas = outlines.areas
    regions = areas >= 0
    specks = regions & (areas < SPECK_SHARE * score.size)
    core = CORE_SCORE + CORE_PER_SPECK * np.count_nonzero(specks)
    cores = core + CORE_PER_LEVEL / float(SPREAD_STEPS) * outlines.inside(spread[rows], found)[1]
    peaks, _ = outlines.inside(score[rows], found)
    objects = (areas >= LEAST_AREA_PX) & (peaks >= CERTAIN * np.minimum(cores, MOST_CORE_SCORE))
    solid = outlines.inside(changed, found)[1] >= 255 * SOLID_SHARE
    outlines.fill(found, ~regions & (areas > -HOLE_SHARE * score.size), 255)
    outlines.fill(found, regions & ~objects, 0)

    mask[rows] = found
    if earlier is not None:
        overlaps, _ = outlines.inside(earlier[rows], found)
        outlines.fill(mask[rows], objects & specks & (overlaps == 0), 0)
    outlines.fill(found, objects & ~specks & ~solid, 0)
    return mask, sightings


def _complete(mask: Mask, changed: Mask) -> None:
    """Add what changed inside each region's convex hull.

    A plain coat looks like a shadow, but lies between the object's own edges, as a cast shadow
    does not. Unlike a wide closing, this suits any size of object and joins no neighbours.
    """
    hulls = np.zeros_like(mask)
    for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if len(contour) >= LEAST_CORNERS:
            cv2.fillConvexPoly(hulls, cv2.convexHull(contour), 255)
    cv2.bitwise_or(mask, cv2.bitwise_and(hulls, changed, dst=hulls), dst=mask)
