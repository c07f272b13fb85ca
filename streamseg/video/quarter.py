"""Shrinking by four in one pass, which is what 1080p takes: OpenCV needs two."""

import numpy as np
from numpy import uint32

from streamseg.arrays import Ints, Plane, kernel

_EVEN_BYTES, _LOW_HALF = uint32(0x00FF00FF), uint32(0xFFFF)


def quarter(plane: Plane, target: Plane) -> None:
    """`plane` is 8-bit and four times `target` each way, with rows a positive multiple of four
    bytes apart and no gaps within them."""
    row_words = plane.strides[0] // 4
    words = (len(plane) - 1) * row_words + target.shape[1]
    flat = np.lib.stride_tricks.as_strided(plane[0].view(uint32), (words,), writeable=False)
    _average(flat, row_words, target)


@kernel
def _average(words: Ints, row_words: int, target: Plane) -> None:
    """The mean of each 4 × 4 block. A word is four pixels, added as two lanes of 16 bits."""
    for y in range(target.shape[0]):
        for x in range(target.shape[1]):
            lanes = uint32(0)
            for row in range(4):
                word = words[np.uintp((4 * y + row) * row_words + x)]
                lanes = uint32(lanes + (word & _EVEN_BYTES) + ((word >> 8) & _EVEN_BYTES))
            target[y, x] = uint32((lanes & _LOW_HALF) + (lanes >> 16) + 8) >> 4
