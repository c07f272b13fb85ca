"""What has happened to the picture as a whole: its light, its noise and its sharpness."""

from typing import NamedTuple

import cv2
import numpy as np

from streamseg.arrays import Floats, Mask, Planes, kernel

BLACK = np.float32(16)
NEUTRAL = np.float32(128)

CELL_PX = 16
"""The light is measured in squares of this side."""

SAMPLE_PX = 4
"""The distance between the pixels that are measured, and the rows that share a row of gains."""

LEAST_SAMPLES = 4
"""Of a cell's 16: with fewer in view, the cell takes the light of the whole picture."""

DARK_LEVELS = 4.0
"""Added to both sides of a gain, which would otherwise be all noise near black."""

LOCAL_GAIN = 1.3
"""A cell's gain stays within this factor of the picture's: beyond it, it may be a large object."""

EDGE_LEVELS = 20
"""A pixel whose neighbours differ by more than this is on an edge."""

NOISE_LIMIT_LEVELS = 6.0
BLUR_LIMIT = 0.5
"""What one pixel can add to the noise and the blur, so that a new object adds little."""


class Conditions(NamedTuple):
    """The frame compared with the background."""

    gains: Floats
    """The light's factor, for every column of every `SAMPLE_PX`-th row."""
    gain: np.float32
    """The same for the whole picture."""
    tint_u: np.float32
    tint_v: np.float32
    """Levels by which the white balance has moved."""
    noise: np.float32
    """The mean difference in flat places, in levels."""
    blur: np.float32
    """The mean difference on edges, as a share of their contrast: shake, focus, compression."""


def measure_conditions(planes: Planes, background: Planes, hidden: Mask) -> Conditions:
    """Measure on the pixels that are not `hidden`."""
    height, width = hidden.shape
    cells = np.zeros((4, -(-height // CELL_PX), -(-width // CELL_PX)), np.float32)
    _measure_cells(planes, background, hidden, cells)
    seen = cells[3] >= LEAST_SAMPLES
    ranked = np.sort(cells[:3, seen])
    gain, tint_u, tint_v = ranked[:, ranked.shape[1] // 2] if ranked.size else _UNCHANGED
    # The median keeps the border of a cloud's shadow and drops the cells of a new object.
    local = cv2.medianBlur(np.where(seen, cells[0], gain), 5)
    local = np.minimum(np.maximum(local, gain / LOCAL_GAIN), gain * LOCAL_GAIN)
    gains = cv2.resize(local, (width, -(-height // SAMPLE_PX)))
    noise, blur = _measure_residue(planes, background, hidden, gains)
    return Conditions(gains, gain, tint_u, tint_v, np.float32(noise), np.float32(blur))


_UNCHANGED = np.array([1, 0, 0], np.float32)


@kernel
def _measure_cells(planes: Planes, background: Planes, hidden: Mask, cells: Floats) -> None:
    """Per cell: gain = mean Y / mean background Y, the U and V it leaves unexplained, samples."""
    height, width = hidden.shape
    for row in range(cells.shape[1]):
        for column in range(cells.shape[2]):
            count = luma = u = v = known_luma = known_u = known_v = 0
            for y in range(row * CELL_PX, min((row + 1) * CELL_PX, height), SAMPLE_PX):
                for x in range(column * CELL_PX, min((column + 1) * CELL_PX, width), SAMPLE_PX):
                    if not hidden[y, x]:
                        count += 1
                        luma += planes[0, y, x]
                        u += planes[1, y, x]
                        v += planes[2, y, x]
                        known_luma += background[0, y, x]
                        known_u += background[1, y, x]
                        known_v += background[2, y, x]
            if count:
                gain = (max(luma / count - BLACK, 0) + DARK_LEVELS) / (
                    max(known_luma / count - BLACK, 0) + DARK_LEVELS
                )
                cells[0, row, column] = gain
                cells[1, row, column] = u / count - NEUTRAL - gain * (known_u / count - NEUTRAL)
                cells[2, row, column] = v / count - NEUTRAL - gain * (known_v / count - NEUTRAL)
                cells[3, row, column] = count


@kernel
def _measure_residue(
    planes: Planes, background: Planes, hidden: Mask, gains: Floats
) -> tuple[float, float]:
    """With d = |Y - relit background|: the mean of d off edges, and of d / contrast on them."""
    noise = blur = 0.0
    flats = edges = 0
    for y in range(1, hidden.shape[0] - 1, 2 * SAMPLE_PX - 1):
        for x in range(1, hidden.shape[1] - 1, 2 * SAMPLE_PX - 1):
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
