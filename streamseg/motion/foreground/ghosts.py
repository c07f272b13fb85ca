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

STILL_CHECK_S = 0.25
COVERED_CHECK_S = 1.0
"""How often each is done, since tracing outlines is costly."""

PATIENCE = 0.5
MOST_PATIENCE_S = 0.5
"""A region must last this share of the time for which its background was seen, up to a limit:
the first frames are given up at once, a known background not for a slow walker's plain coat."""

LEAST_POINTS = 8
"""A shorter outline encloses no more than a few pixels."""

# A region is a ghost if enough of its outline borders on background, and the outline's presence
# is below a bar. Both tests ease from TRUSTED to DOUBTED as the region outlasts the background
# that it contradicts. A still part of a person is little exposed: absorbing it would leave a seam
# that makes the next part look like a ghost.
TRUSTED_EXPOSED = 0.7
DOUBTED_EXPOSED = 0.3
TRUSTED_PRESENCE = -0.25
DOUBTED_PRESENCE = 0.0

PROVEN_S = 2.0
UNPROVEN_PRESENCE = 0.4
"""A background seen for less time may be a passer-by from the first frame. The bar then rises
towards this value: only a plain object is left standing."""

MARGIN_PX = 5
"""The side of the square by which a ghost is widened, to take in its faint rim."""

SURROUNDINGS_PX = 21
"""The same for the ring around it that shows how restless the ground is."""


def drop_ghosts(planes: Planes, mask: Mask, memory: Memory, step_s: float) -> Mask:
    """Make the ghosts in `mask` background, and return what is left of it."""
    due = memory.age_s < PROVEN_S or memory.age_s % STILL_CHECK_S < step_s
    if due and (ghosts := _find(planes, mask, memory, memory.still_s, STILL_S)) is not None:
        memory.replace(planes, ghosts)
        mask = cv2.subtract(mask, ghosts)
    due = memory.age_s % COVERED_CHECK_S < step_s
    if due and (ghosts := _find(planes, mask, memory, memory.covered_s, COVERED_S)) is not None:
        memory.replace(planes, ghosts)
        around = cv2.subtract(cv2.dilate(ghosts, square(SURROUNDINGS_PX)), ghosts)
        memory.inherit_spread(ghosts, around)
        mask = cv2.subtract(mask, ghosts)
    return mask


def _find(
    planes: Planes, mask: Mask, memory: Memory, lasted_s: Floats, least_s: float
) -> Mask | None:
    """Among the regions for which the clock `lasted_s` has passed `least_s`."""
    lasting = (lasted_s > least_s).view(np.uint8) * np.uint8(255)
    outlines = Outlines(lasting, LEAST_POINTS)
    if not outlines:
        return None
    exposed, presence = outlines.edges(planes, memory.background, mask)
    lasted, confirmed = outlines.mean(lasted_s), outlines.mean(memory.confirmed_s)
    doubt = lasted / (lasted + confirmed)
    unproven = np.maximum(1 - confirmed / PROVEN_S, 0)
    doubted_presence = DOUBTED_PRESENCE + unproven * (UNPROVEN_PRESENCE - DOUBTED_PRESENCE)
    ghosts = (
        (outlines.areas > 0)
        & (exposed >= TRUSTED_EXPOSED + doubt * (DOUBTED_EXPOSED - TRUSTED_EXPOSED))
        & (lasted >= np.minimum(PATIENCE * confirmed, MOST_PATIENCE_S))
        & (presence < TRUSTED_PRESENCE + doubt * (doubted_presence - TRUSTED_PRESENCE))
    )
    if not ghosts.any():
        return None
    found = np.zeros_like(mask)
    outlines.fill(found, ghosts, 255)
    widened = cv2.dilate(found, square(MARGIN_PX))
    return cv2.subtract(widened, cv2.subtract(mask, lasting))
