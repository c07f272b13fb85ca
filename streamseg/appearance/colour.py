"""A crop's colours, from top to bottom."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from streamseg.appearance.description import COLOURS, Description
from streamseg.arrays import Floats, Image, Mask, kernel

STRIPES = 4
"""On a person roughly head, torso, thighs and shins. Stripes do not change as an object turns."""

GRID = 16, 32
"""Columns and rows of pixels that are counted."""

LIGHTS, HUES = 2, 7
"""Bins of log brightness, few because the light changes, and of each of two opponent colours."""

DARKEST, BRIGHTEST = 30.0, 240.0
"""Grey levels at the centres of the first and last bin of brightness."""

HUE_SCALE = 0.25
"""The log ratio of channels around which bins are finest: most clothes are nearly grey."""

NOISE_FLOOR = 20.0
"""Grey levels added before taking logs, since the hue of a dark pixel is noise."""

DIMENSIONS = STRIPES * LIGHTS * HUES * HUES

_ROWS, _COLUMNS = np.ogrid[-1 : 1 : GRID[1] * 1j, -1 : 1 : GRID[0] * 1j]
_MIDDLE = (255 * np.exp(-2 * _COLUMNS**2 - _ROWS**2 / 2)).astype(np.uint8)


def describe_track(crops: Iterable[tuple[Image, Mask | None]]) -> Floats:
    """A unit vector. Half the squared distance of two is the squared Hellinger distance between
    their stripes' histograms. A crop without a mask counts most in its middle."""
    counts = np.zeros((STRIPES, LIGHTS, HUES, HUES), np.float32)
    for image, mask in crops:
        if mask is None or not mask.any():
            weights = _MIDDLE
        elif mask.shape != image.shape[:2]:
            raise ValueError(f"expected a mask of shape {image.shape[:2]}, got {mask.shape}")
        else:
            left, top, width, height = cv2.boundingRect(mask)
            body = slice(top, top + height), slice(left, left + width)
            image, weights = image[body], cv2.resize(mask[body], GRID, interpolation=cv2.INTER_AREA)
        _count(cv2.resize(image, GRID, interpolation=cv2.INTER_AREA), weights, counts)
    stripes = counts.reshape(STRIPES, -1)
    roots = np.sqrt(stripes / (stripes.sum(axis=1, keepdims=True) + 1e-9)).ravel()
    vector: Floats = roots / (np.linalg.norm(roots) + 1e-9)
    return vector


def describe_object(
    crops: Sequence[tuple[Image, Mask | None]], frames: Sequence[int]
) -> Description:
    """For search: the object without its background, and each crop as someone would cut it."""
    vectors = [describe_track(crops), *(describe_track([(image, None)]) for image, _ in crops)]
    return Description.of(COLOURS, np.array([frames[0], *frames]), np.array(vectors))


@kernel
def _count(image: Image, weights: Mask, counts: Floats) -> None:
    """Share each pixel's squared weight among the eight nearest bins of its stripe.

    With r, g and b the logs of the channels, the axes are (r + g + b) / 3, r − g and
    (r + g) / 2 − b. Dimming the light moves a pixel only along the first.
    """
    low, high = np.log(DARKEST + NOISE_FLOOR), np.log(BRIGHTEST + NOISE_FLOOR)
    for row in range(image.shape[0]):
        stripe = counts[row * STRIPES // image.shape[0]]
        for column in range(image.shape[1]):
            b = np.log(image[row, column, 0] + NOISE_FLOOR)
            g = np.log(image[row, column, 1] + NOISE_FLOOR)
            r = np.log(image[row, column, 2] + NOISE_FLOOR)
            light = min(max(((r + g + b) / 3 - low) / (high - low), 0.0), 0.999) * (LIGHTS - 1)
            red = (1 + (r - g) / (abs(r - g) + HUE_SCALE)) * (HUES - 1) / 2
            warm = (r + g) / 2 - b
            yellow = (1 + warm / (abs(warm) + HUE_SCALE)) * (HUES - 1) / 2
            weight = (weights[row, column] / 255) ** 2
            for i in range(int(light), int(light) + 2):
                for j in range(int(red), int(red) + 2):
                    for k in range(int(yellow), int(yellow) + 2):
                        share = (1 - abs(light - i)) * (1 - abs(red - j)) * (1 - abs(yellow - k))
                        stripe[i, j, k] += weight * share
