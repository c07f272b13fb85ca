"""How much each pixel looks like an object, from its brightness, colour and texture."""

from typing import NamedTuple

import numpy as np
from numpy import float32

from streamseg.arrays import Mask, Plane, Planes, kernel
from streamseg.motion.foreground.conditions import BLACK, NEUTRAL, SAMPLE_PX, Conditions

CERTAIN = float32(100)
"""The score of a pixel that is surely part of an object."""

MOST_SCORE = float32(1.2)
"""Of `CERTAIN`: little more, so that a few glaring pixels cannot outvote their neighbours."""

SPREAD_STEPS = float32(4)
"""Residues and spreads are stored in bytes, in this many steps to a level."""

# A cue begins to count at its tolerance and counts fully at twice that. The tolerance is a floor
# in levels, for what compression does to a still picture, plus a multiple of the pixel's spread.
LUMA_FLOOR = float32(3)
COLOUR_FLOOR = float32(3.5)
TEXTURE_FLOOR = float32(5)
LUMA_SPREADS = float32(2.5)
COLOUR_SPREADS = float32(3)
TEXTURE_SPREADS = float32(2.5)

LUMA_SHARE = float32(0.02)
"""Of the brightness, tolerated because the light is never measured exactly."""

COLOUR_SHARE = float32(0.04)
"""Of the change in brightness, tolerated as colour because shade is bluer than sunlight."""

LUMA_EDGE_SHARE = float32(0.1)
TEXTURE_EDGE_SHARE = float32(0.3)
"""Of the background's contrast, tolerated because an edge never stays exactly in place."""

# A change of brightness that keeps colour and texture may be light: a shadow takes away much,
# a reflection adds little. Past the first share it begins to count, and fully a width later.
SHADOW_SHARE = float32(0.4)
GLOW_SHARE = float32(0.1)
LIGHT_WIDTH = float32(0.25)

DARK_OFFSET = float32(4)
"""Ratios of brightness count from this level, below black, so that noise does not swamp them."""

MOST_RATIO = float32(1.5)
"""Light is taken to amplify colour and texture by no more than this."""

# Shares of `CERTAIN`. Half of it makes foreground, which a shadow's luma alone does not reach.
LUMA_WEIGHT = float32(0.2)
TEXTURE_WEIGHT = float32(0.6)
BARE_TEXTURE_WEIGHT = float32(0.1)
COLOUR_WEIGHT = float32(0.5)
MEMORY_WEIGHT = float32(0.05)

RESIDUE_LIMIT = float32(1.5)
"""In tolerances: an object that was missed teaches the spread no more than this."""

_ZERO, _ONE, _BYTE = float32(0), float32(1), float32(255)


class Evidence(NamedTuple):
    score: Plane
    """Towards `CERTAIN` where the change is more than light can explain."""
    change: Plane
    """Towards `CERTAIN` where brightness or colour changed at all, shadows included."""
    residue: Planes
    """The differences in luma, colour and texture, for the spreads to learn from."""


def weigh_evidence(
    planes: Planes,
    background: Planes,
    spread: Planes,
    previous: Mask,
    conditions: Conditions,
    tolerance_scale: float,
) -> Evidence:
    """The outermost pixels, which have no texture, get no evidence."""
    maps = np.zeros((5, *previous.shape), np.uint8)
    _weigh(planes, background, spread, previous, conditions, float32(tolerance_scale), maps)
    return Evidence(maps[0], maps[1], maps[2:])


@kernel
def _ramp(value: float32, start: float32, width: float32) -> float32:
    return min(max((value - start) / width, _ZERO), _ONE)


@kernel
def _weigh(
    planes: Planes,
    background: Planes,
    spread: Planes,
    previous: Mask,
    conditions: Conditions,
    scale: float32,
    maps: Planes,
) -> None:
    """score = L (w + not light + w T) + w T + w C + w previous; change = max(L, C).

    With r the ratio of the pixel's brightness to the background's, L, C and T ramp from 0 to 1 on
    |Y - relit background|, |UV - r background UV| and |grad Y - r grad background|.
    """
    gains, _, tint_u, tint_v, noise, blur = conditions
    for above in range(previous.shape[0] - 2):
        y, below = above + 1, above + 2
        for left in range(previous.shape[1] - 2):  # LLVM vectorises no index that may be negative
            x, right = left + 1, left + 2
            luma, known = float32(planes[0, y, x]), float32(background[0, y, x])
            relit = BLACK + (known - BLACK) * gains[y // SAMPLE_PX, x]
            # Sky, lamps and clipped highlights take only part of a change of light, or none.
            expected = min(max(luma, min(known, relit)), max(known, relit))
            ratio = min(max(luma - DARK_OFFSET, _ONE) / max(known - DARK_OFFSET, _ONE), MOST_RATIO)
            known_x = float32(background[0, y, right]) - float32(background[0, y, left])
            known_y = float32(background[0, below, x]) - float32(background[0, above, x])
            slope_x = float32(planes[0, y, right]) - float32(planes[0, y, left])
            slope_y = float32(planes[0, below, x]) - float32(planes[0, above, x])
            u, known_u = float32(planes[1, y, x]) - NEUTRAL, float32(background[1, y, x]) - NEUTRAL
            v, known_v = float32(planes[2, y, x]) - NEUTRAL, float32(background[2, y, x]) - NEUTRAL

            luma_gap = abs(luma - expected)
            colour_gap = abs(u - tint_u - ratio * known_u) + abs(v - tint_v - ratio * known_v)
            texture_gap = abs(slope_x - ratio * known_x) + abs(slope_y - ratio * known_y)

            contrast = abs(known_x) + abs(known_y)
            luma_usual = LUMA_SPREADS / SPREAD_STEPS * float32(spread[0, y, x])
            colour_usual = COLOUR_SPREADS / SPREAD_STEPS * float32(spread[1, y, x])
            texture_usual = TEXTURE_SPREADS / SPREAD_STEPS * float32(spread[2, y, x])
            luma_usual = max(luma_usual, (LUMA_EDGE_SHARE + blur) * contrast)
            texture_usual = max(texture_usual, (TEXTURE_EDGE_SHARE + blur) * contrast)
            luma_limit = scale * (LUMA_FLOOR + noise + LUMA_SHARE * expected + luma_usual)
            colour_limit = scale * (COLOUR_FLOOR + COLOUR_SHARE * luma_gap + colour_usual)
            texture_limit = scale * (TEXTURE_FLOOR + texture_usual)

            brightness = _ramp(luma_gap, luma_limit, luma_limit)
            colour = _ramp(colour_gap, colour_limit, colour_limit)
            texture = _ramp(texture_gap, texture_limit, texture_limit)
            share = luma_gap / max(max(luma, expected) - DARK_OFFSET, _ONE)
            not_light = _ramp(share, SHADOW_SHARE if luma < expected else GLOW_SHARE, LIGHT_WIDTH)
            score = brightness * (LUMA_WEIGHT + not_light + TEXTURE_WEIGHT * texture)
            score += BARE_TEXTURE_WEIGHT * texture + COLOUR_WEIGHT * colour
            score += MEMORY_WEIGHT / _BYTE * float32(previous[y, x])

            maps[0, y, x] = np.int32(CERTAIN * min(score, MOST_SCORE))
            maps[1, y, x] = np.int32(CERTAIN * max(brightness, colour))
            maps[2, y, x] = _residue(abs(luma - relit), luma_limit)
            maps[3, y, x] = _residue(colour_gap, colour_limit)
            maps[4, y, x] = _residue(texture_gap, texture_limit)


@kernel
def _residue(gap: float32, limit: float32) -> np.int32:
    return np.int32(min(SPREAD_STEPS * min(gap, RESIDUE_LIMIT * limit), _BYTE))
