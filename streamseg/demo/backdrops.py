"""The backdrops by name, painted once for each size and given a texture."""

from collections.abc import Callable
from functools import lru_cache
from random import Random

import cv2
import numpy as np

from streamseg.arrays import Image, Size
from streamseg.demo import landscapes, town
from streamseg.demo.pen import OVERSAMPLING, Pen
from streamseg.demo.props import HEIGHT, WIDTH

BACKDROPS: dict[str, Callable[[Pen, Random], None]] = {
    "street": town.street,
    "car-park": town.car_park,
    "yard": town.yard,
    "beach": landscapes.beach,
    "forest": landscapes.forest,
    "night": landscapes.night,
    "desert": landscapes.desert,
    "snow": landscapes.snow,
    "gallery": town.gallery,
}

_TEXTURE = ((2, 0.022), (7, 0.012), (48, 0.018))
"""Grit, mottling and stains: each one's cell in drawing units, and its relative contrast."""


@lru_cache(maxsize=16)
def paint_backdrop(name: str, size: Size) -> Image:
    """The empty scene. The array is shared between callers, and so is read-only."""
    width, height = size[0] * OVERSAMPLING, size[1] * OVERSAMPLING
    canvas = np.zeros((height, width, 3), np.uint8)
    chance = Random(name)
    BACKDROPS[name](Pen(canvas, (width / WIDTH, height / HEIGHT)), chance)
    flat = cv2.resize(canvas, size, interpolation=cv2.INTER_AREA)
    generator = np.random.default_rng(chance.getrandbits(32))
    texture = np.ones((size[1], size[0]), np.float32)
    for cell, contrast in _TEXTURE:
        field = generator.standard_normal((HEIGHT // cell, WIDTH // cell), np.float32)
        texture += contrast * cv2.resize(field, size, interpolation=cv2.INTER_CUBIC)
    image: Image = cv2.convertScaleAbs(flat * texture[..., None])
    image.flags.writeable = False
    return image
