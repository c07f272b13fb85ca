"""What has happened to the picture as a whole: its light, its noise and its sharpness."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy import float32, uintp

from streamseg.arrays import Floats, Mask, Plane, Planes, kernel

BLACK = float32(16)
NEUTRAL = float32(128)

CELL_PX = 18
"""The light is measured in squares of this side."""

SAMPLE_PX = 6
"""The distance between the pixels that are measured, and the rows that share a row of gains."""

LEAST_SAMPLES = 3
"""Of a cell's 9: with fewer in view, the cell takes the light of the whole picture."""

MEDIAN_CELLS = 5
"""The side of a median that keeps the border of a cloud's shadow and drops a new object."""

LOCAL_GAIN = 1.3
"""A cell's gain stays within this factor of the picture's: beyond it, it may be a large object."""

UNNOTICED_GAIN = 0.02
"""A smaller change of light is lost in the noise."""

DARK_LEVELS = 4.0
"""Added to both sides of a gain, which would otherwise be all noise near black."""

USUAL_LEVELS = 100.0
LEAST_EXPOSURE = 0.25
"""A well exposed picture is this far above black. Below a share of that, compression and not
light sets the smallest difference that means something."""

RESIDUE_SAMPLE_PX = 11
"""Noise and blur are two numbers and need few pixels; a prime avoids a codec's block grid."""

EDGE_LEVELS = 20
"""A pixel whose neighbours differ by more than this is on an edge."""

NOISE_LIMIT_LEVELS = 6.0
BLUR_LIMIT = 0.5
"""What one pixel can add to the noise and the blur, so that a new object adds little."""


class Conditions(NamedTuple):
    """The frame compared with the background."""

    gains: Floats
    """The light's factor, for every column of every `SAMPLE_PX`-th row."""
    gain: float32
    """The same for the whole picture."""
    tint_u: float32
    tint_v: float32
    """Levels by which the white balance has moved."""
    exposure: float32
    """The frame's brightness, 1 being usual."""
    noise: float32
    """The mean difference in flat places, in levels."""
    blur: float32
    """The mean difference on edges, as a share of their contrast: shake, focus, compression."""


def measure_conditions(planes: Planes, background: Planes, hidden: Mask) -> Conditions:
    """Measure on the pixels that are not `hidden`."""
    height, width = hidden.shape
    local = np.empty((-(-height // CELL_PX), -(-width // CELL_PX)), float32)
    table = np.empty((4, local.size), float32)
    seen = _measure_cells(planes, background, hidden, local, table)
    table[:, :seen].sort()
    gain, tint_u, tint_v, light = table[:, seen // 2] if seen else _UNCHANGED
    _restrain(local, gain)
    smooth = cv2.resize(cv2.medianBlur(local, MEDIAN_CELLS), (width, -(-height // SAMPLE_PX)))
    gains = np.asarray(smooth, float32)
    noise, blur = _measure_residue(planes, background, hidden, gains)
    exposure = float32(max(float(light) / USUAL_LEVELS, LEAST_EXPOSURE))
    return Conditions(gains, gain, tint_u, tint_v, exposure, float32(noise), float32(blur))


def relight(luma: Plane, gain: float) -> Plane:
    if abs(gain - 1) < UNNOTICED_GAIN:
        return luma
    return cv2.addWeighted(luma, gain, luma, 0, float(BLACK) * (1 - gain))


_UNCHANGED = np.array([1, 0, 0, USUAL_LEVELS], float32)


@kernel
def _measure_cells(
    planes: Planes, background: Planes, hidden: Mask, gains: Floats, table: Floats
) -> int:
    """gain = mean Y / mean background Y for each cell, or 0 if it is hidden.

    The cells in view, whose number is returned, each fill a column of `table`: gain, the U and V
    that it leaves unexplained, and brightness.
    """
    height, width = hidden.shape
    seen = 0
    for row in range(gains.shape[0]):
        for column in range(gains.shape[1]):
            count = luma = u = v = known_luma = known_u = known_v = 0
            for down in range(0, CELL_PX, SAMPLE_PX):
                y = uintp(min(row * CELL_PX + down, height - 1))
                for across in range(0, CELL_PX, SAMPLE_PX):
                    x = uintp(min(column * CELL_PX + across, width - 1))
                    if not hidden[y, x]:
                        count += 1
                        luma += planes[0, y, x]
                        u += planes[1, y, x]
                        v += planes[2, y, x]
                        known_luma += background[0, y, x]
                        known_u += background[1, y, x]
                        known_v += background[2, y, x]
            gain = 0.0
            if count >= LEAST_SAMPLES:
                light = max(luma / count - float(BLACK), 0.0) + DARK_LEVELS
                gain = light / (max(known_luma / count - float(BLACK), 0.0) + DARK_LEVELS)
                table[0, seen], table[3, seen] = gain, light
                table[1, seen] = u / count - NEUTRAL - gain * (known_u / count - NEUTRAL)
                table[2, seen] = v / count - NEUTRAL - gain * (known_v / count - NEUTRAL)
                seen += 1
            gains[row, column] = gain
    return seen


@kernel
def _restrain(gains: Floats, gain: float32) -> None:
    """Keep each cell's gain within LOCAL_GAIN of the picture's, which the hidden cells take."""
    for row in range(gains.shape[0]):
        for column in range(gains.shape[1]):
            local = gains[row, column] if gains[row, column] else gain
            gains[row, column] = min(max(local, gain / LOCAL_GAIN), gain * LOCAL_GAIN)


@kernel
def _measure_residue(
    planes: Planes, background: Planes, hidden: Mask, gains: Floats
) -> tuple[float, float]:
    """With d = |Y - relit background|: the mean of d off edges, and of d / contrast on them."""
    noise = blur = 0.0
    flats = edges = 0
    for y in range(1, hidden.shape[0] - 1, RESIDUE_SAMPLE_PX):
        for x in range(1, hidden.shape[1] - 1, RESIDUE_SAMPLE_PX):
            if hidden[y, x]:
                continue
            expected = BLACK + (background[0, y, x] - BLACK) * gains[y // SAMPLE_PX, x]
            difference = abs(planes[0, y, x] - expected)
            contrast = abs(float(background[0, y, x + 1]) - background[0, y, x - 1])
            contrast += abs(float(background[0, y + 1, x]) - background[0, y - 1, x])
            if contrast > EDGE_LEVELS:
                blur += min(difference / contrast, BLUR_LIMIT)
                edges += 1
            else:
                noise += min(difference, NOISE_LIMIT_LEVELS)
                flats += 1
    return noise / max(flats, 1), blur / max(edges, 1)
