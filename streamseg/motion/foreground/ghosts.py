"""Ghosts: foreground that is really the ground, uncovered by an object that had been learnt."""

import cv2
import numpy as np

from streamseg.arrays import Floats, Mask, Planes
from streamseg.motion.foreground.cleanup import square
from streamseg.motion.foreground.memory import Memory
from streamseg.motion.foreground.outlines import Outlines

STILL_S = 0.15
"""Foreground that has not changed for this long is examined."""

COVERED_S = 3.0
"""So is foreground that has lasted this long, since uncovered water or foliage is never still."""

PATIENCE = 0.5
MOST_PATIENCE_S = 1.0
"""A region must last this share of the time for which its background was seen, up to a limit:
the first frames are given up at once, a known background not for a slow walker's plain coat."""

LEAST_EXPOSED = 0.15
"""The share of an outline that must border on background for its edges to tell."""

# A region is a ghost if its outline's presence is below a bar, which rises from the first value
# to the second as the region outlasts the background that it contradicts.
TRUSTED_PRESENCE = -0.15
DOUBTED_PRESENCE = 0.1

MARGIN_PX = 5
"""The side of the square by which a ghost is widened, to take in its faint rim."""


def find_ghosts(
    planes: Planes, mask: Mask, memory: Memory, lasted_s: Floats, least_s: float
) -> Mask | None:
    """Among the regions for which the clock `lasted_s` has passed `least_s`."""
    lasting = cv2.compare(lasted_s, np.array([[least_s]]), cv2.CMP_GT)
    outlines = Outlines(lasting)
    if not outlines:
        return None
    edges = outlines.edges(planes, memory.background, mask)
    lasted, confirmed = outlines.mean(lasted_s), outlines.mean(memory.confirmed_s)
    doubt = lasted / (lasted + confirmed)
    ghosts = (
        (outlines.areas() > 0)
        & (edges.exposed >= LEAST_EXPOSED)
        & (lasted >= np.minimum(PATIENCE * confirmed, MOST_PATIENCE_S))
        & (edges.presence < TRUSTED_PRESENCE + doubt * (DOUBTED_PRESENCE - TRUSTED_PRESENCE))
    )
    if not ghosts.any():
        return None
    widened = cv2.dilate(outlines.draw(ghosts), square(MARGIN_PX))
    return cv2.subtract(widened, cv2.subtract(mask, lasting))
