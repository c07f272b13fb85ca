"""How much each pixel looks like an object, from its brightness, colour and texture."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy import float32, uintp

from streamseg.arrays import Mask, Plane, Planes, kernel
from streamseg.motion.foreground.conditions import BLACK, NEUTRAL, SAMPLE_PX, Conditions

CERTAIN = float32(100)
"""The score of a pixel that is surely part of an object."""

MOST_SCORE = float32(1.2)
"""Of `CERTAIN`: little more, so that a few glaring pixels cannot outvote their neighbours."""

SPREAD_STEPS = float32(4)
"""Residues and spreads are stored in bytes, in this many steps to a level."""

# A cue begins to count at its limit and counts fully at twice that. The limit is a floor in levels
# at the usual exposure, for what compression does to a still picture, plus the largest of:
LUMA_FLOOR = float32(2.5)
COLOUR_FLOOR = float32(3.5)
TEXTURE_FLOOR = float32(5)
# a multiple of the pixel's own spread, which foliage and water raise;
LUMA_SPREADS = float32(2.5)
COLOUR_SPREADS = float32(3)
TEXTURE_SPREADS = float32(2.5)
# a share of the background's contrast, since an edge never stays exactly in place;
LUMA_EDGE_SHARE = float32(0.1)
COLOUR_EDGE_SHARE = float32(0.1)
TEXTURE_EDGE_SHARE = float32(0.3)
# for luma, a multiple of this frame's noise, which rises before the spreads can;
LUMA_NOISES = float32(2)
# for texture, a share of the darkening, which is the slope of a shadow's soft edge.
PENUMBRA_SHARE = float32(0.55)

LUMA_SHARE = float32(0.02)
"""Of the brightness, added to the limit because the light is never measured exactly."""

COLOUR_SHARE = float32(0.04)
"""Of the change in brightness, added to the limit because shade is bluer than sunlight."""

VIVID_LIMITS = float32(2)
"""Colour bleeds past an object's outline, so alone it is certain only between this many limits
and twice as many."""

# A change of brightness that keeps colour and texture may be light: a shadow takes away much,
# a reflection adds little. Past the first share it begins to count, and fully a width later.
SHADOW_SHARE = float32(0.4)
GLOW_SHARE = float32(0.1)
LIGHT_WIDTH = float32(0.25)

VEIL_LEVELS = float32(12)
"""Added to both sides of a ratio of brightness, so that noise near black does not swamp it."""

MOST_RATIO = float32(1.5)
"""Light is taken to amplify colour and texture by no more than this."""

# Shares of `CERTAIN`. Half of it makes foreground, which a shadow's luma alone does not reach.
LUMA_WEIGHT = float32(0.2)
TEXTURE_WEIGHT = float32(0.6)
BARE_TEXTURE_WEIGHT = float32(0.1)
COLOUR_WEIGHT = float32(0.5)
MEMORY_WEIGHT = float32(0.05)

CHANGED = float32(0.5)
"""A pixel has changed if its brightness or colour counts for more than this."""

RESIDUE_LIMITS = float32(1.5)
"""An object that was missed teaches the spread no more than this many limits."""

DENSE_PIXELS = 120_000
"""In larger planes only every second row is weighed: the smoothing that follows blurs more."""

_ZERO, _ONE, _BYTE = float32(0), float32(1), float32(255)


class Evidence(NamedTuple):
    score: Plane
    """Towards `CERTAIN` where the change is more than light can explain."""
    changed: Mask
    """Where brightness or colour changed at all, shadows included."""
    residue: Planes
    """The differences in luma, colour and texture, for the spreads to learn from."""


def weigh_evidence(
    planes: Planes,
    background: Planes,
    spread: Planes,
    previous: Mask,
    conditions: Conditions,
    threshold_scale: float,
) -> Evidence:
    """The outermost pixels, which have no texture, get no evidence."""
    maps = np.empty((5, *previous.shape), np.uint8)
    row_step = 2 if previous.size > DENSE_PIXELS else 1
    _weigh(
        planes.reshape(3, -1),
        background.reshape(3, -1),
        spread.reshape(3, -1),
        previous.ravel(),
        conditions,
        float32(threshold_scale),
        row_step,
        maps.reshape(5, -1),
    )
    maps[:, 0] = maps[:, -1] = 0
    if row_step == 2:
        _fill_rows(maps)
    maps[:2, :, 0] = maps[:2, :, -1] = 0
    return Evidence(maps[0], maps[1], maps[2:])


_Triple: TypeAlias = tuple[float32, float32, float32]
"""Y, U and V; or luma, colour and texture."""

_Pair: TypeAlias = tuple[float32, float32]


@kernel
def _weigh(
    planes: Planes,
    background: Planes,
    spread: Planes,
    previous: Mask,
    conditions: Conditions,
    scale: float32,
    row_step: int,
    maps: Planes,
) -> None:
    """For each pixel, hold three gaps against their limits: write score, changed and residues."""
    gains, _, tint_u, tint_v, exposure, noise, blur = conditions
    dark, width = BLACK - VEIL_LEVELS * exposure, gains.shape[1]
    # Whole rows of flat planes, and indices that cannot be negative, let LLVM vectorise it all.
    for y in range(1, previous.size // width - 1, row_step):
        for x in range(width):
            at = y * width + x
            i = uintp(at)
            luma, u, v = _read(planes, i)
            known, known_u, known_v = _read(background, i)
            relit = BLACK + (known - BLACK) * gains[y // SAMPLE_PX, x]
            # Sky, lamps and clipped highlights take only part of a change of light, or none.
            expected = min(max(luma, min(known, relit)), max(known, relit))
            ratio = min(max(luma - dark, _ONE) / max(known - dark, _ONE), MOST_RATIO)
            slope, known_slope = _slope(planes, at, width), _slope(background, at, width)
            colour = u - NEUTRAL - tint_u, v - NEUTRAL - tint_v
            known_colour = known_u - NEUTRAL, known_v - NEUTRAL
            gaps = (
                abs(luma - expected),
                min(_gap(colour, known_colour, ratio), _gap(colour, known_colour, _ONE)),
                _gap(slope, known_slope, ratio),
            )
            contrast = abs(known_slope[0]) + abs(known_slope[1])
            usual = _limits(luma, expected, contrast, _read(spread, i), exposure, noise, blur)
            limits = scale * usual[0], scale * usual[1], scale * usual[2]
            share = (luma - expected) / max(max(luma, expected) - dark, _ONE)
            score, change = _score(gaps, limits, share / min(scale, _ONE))
            score += MEMORY_WEIGHT / _BYTE * float32(previous[i])
            maps[0, i] = np.int32(CERTAIN * min(score, MOST_SCORE))
            maps[1, i] = 255 if change > CHANGED else 0
            maps[2, i] = _residue(abs(luma - relit), limits[0])
            maps[3, i] = _residue(gaps[1], limits[1])
            maps[4, i] = _residue(gaps[2], limits[2])


@kernel
def _fill_rows(maps: Planes) -> None:
    """Each even row becomes the mean of its neighbours; in `changed`, the one above."""
    for index in range(len(maps)):
        for y in range(2, maps.shape[1] - 1, 2):
            above, row = maps[index, y - 1], maps[index, y]
            below = above if index == 1 else maps[index, y + 1]
            for x in range(row.size):
                row[x] = (np.uint16(above[x]) + np.uint16(below[x]) + 1) >> 1


@kernel
def _read(planes: Planes, i: uintp) -> _Triple:
    return float32(planes[0, i]), float32(planes[1, i]), float32(planes[2, i])


@kernel
def _slope(planes: Planes, at: int, width: int) -> _Pair:
    """The gradient of luma, by central differences."""
    across = float32(planes[0, uintp(at + 1)]) - float32(planes[0, uintp(at - 1)])
    down = float32(planes[0, uintp(at + width)]) - float32(planes[0, uintp(at - width)])
    return across, down


@kernel
def _gap(seen: _Pair, known: _Pair, ratio: float32) -> float32:
    """|seen - ratio known|: light scales colour and gradients as it scales brightness."""
    return abs(seen[0] - ratio * known[0]) + abs(seen[1] - ratio * known[1])


@kernel
def _limits(
    luma: float32,
    expected: float32,
    contrast: float32,
    spreads: _Triple,
    exposure: float32,
    noise: float32,
    blur: float32,
) -> _Triple:
    """The gaps in luma, colour and texture that mean nothing at this pixel."""
    usual_luma = max(
        LUMA_SPREADS / SPREAD_STEPS * spreads[0],
        (LUMA_EDGE_SHARE + blur) * contrast,
        LUMA_NOISES * noise,
    )
    usual_colour = max(COLOUR_SPREADS / SPREAD_STEPS * spreads[1], COLOUR_EDGE_SHARE * contrast)
    usual_texture = max(
        TEXTURE_SPREADS / SPREAD_STEPS * spreads[2],
        (TEXTURE_EDGE_SHARE + blur) * contrast,
        PENUMBRA_SHARE * (expected - luma),
    )
    return (
        LUMA_FLOOR * exposure + LUMA_SHARE * expected + usual_luma,
        COLOUR_FLOOR * exposure + COLOUR_SHARE * abs(luma - expected) + usual_colour,
        TEXTURE_FLOOR * exposure + usual_texture,
    )


@kernel
def _score(gaps: _Triple, limits: _Triple, share: float32) -> _Pair:
    """L (w + not light + w T) + w T + w (C + vivid), and max(L, C).

    L, C and T are the cues from 0 to 1. `share` is the relative change of brightness, magnified by
    a raised sensitivity.
    """
    luma, texture = _ramp(gaps[0] / limits[0], _ONE, _ONE), _ramp(gaps[2] / limits[2], _ONE, _ONE)
    colour = _ramp(gaps[1] / limits[1], _ONE, _ONE)
    vivid = _ramp(gaps[1] / limits[1], VIVID_LIMITS, VIVID_LIMITS)
    not_light = _ramp(abs(share), SHADOW_SHARE if share < _ZERO else GLOW_SHARE, LIGHT_WIDTH)
    score = luma * (LUMA_WEIGHT + not_light + TEXTURE_WEIGHT * texture)
    score += BARE_TEXTURE_WEIGHT * texture + COLOUR_WEIGHT * (colour + vivid)
    return score, max(luma, colour)


@kernel
def _ramp(value: float32, start: float32, width: float32) -> float32:
    return min(max((value - start) / width, _ZERO), _ONE)


@kernel
def _residue(gap: float32, limit: float32) -> np.int32:
    return np.int32(min(SPREAD_STEPS * min(gap, RESIDUE_LIMITS * limit), _BYTE))
