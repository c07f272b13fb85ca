"""What a camera does to a clean picture: exposure and noise."""

from functools import lru_cache

import cv2
import numpy as np

from streamseg.arrays import Image

_BANK_MEAN, _BANK_SIGMA = 128, 28  # grey levels: 4.5 sigmas fit into a byte
_BANK_FRAMES = 3  # so long that two frames hardly ever start at the same place in it


def expose(image: Image, *, gain: float, noise: float, seed: int, index: int) -> Image:
    """gain * image + noise * N(0, 1), with the same noise in a pixel's three channels.

    Drawing fresh noise would cost more than the rest of a frame, so each `index` takes its own
    window of one bank.
    """
    pixels = image.shape[0] * image.shape[1]
    bank = _bank(pixels)
    start = int(np.random.default_rng((seed, index)).integers(len(bank) - pixels))
    window = bank[start : start + pixels].reshape(image.shape)
    weight = noise / _BANK_SIGMA
    return cv2.addWeighted(image, gain, window, weight, -weight * _BANK_MEAN)


@lru_cache(maxsize=4)
def _bank(pixels: int) -> Image:
    normal = np.random.default_rng(0).standard_normal(_BANK_FRAMES * pixels, np.float32)
    levels = (normal * _BANK_SIGMA + _BANK_MEAN).round().clip(0, 255).astype(np.uint8)
    return np.repeat(levels[:, None], 3, axis=1)
