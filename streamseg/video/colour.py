"""How Y, U and V stand for colours."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from streamseg.arrays import Floats

Matrix = tuple[float, float]
"""The shares of red and blue in luma, which define a YUV colour matrix."""

BT601: Matrix = (0.299, 0.114)
BT709: Matrix = (0.2126, 0.0722)
BT2020: Matrix = (0.2627, 0.0593)


@dataclass(frozen=True, slots=True)
class Hdr:
    """How the planes of a high-dynamic-range picture are stored."""

    transfer: Literal["pq", "hlg"]
    matrix: Matrix = BT2020
    full_range: bool = False
    wide_gamut: bool = True
    """The primaries are those of BT.2020, not BT.709."""


@cache
def yuv_to_bgr(matrix: Matrix, full_range: bool) -> Floats:
    """The affine map from (Y, U, V, 1) to (B, G, R), all from 0 to 255."""
    red, blue = matrix
    green = 1 - red - blue
    linear = np.array(
        [
            [1, 2 * (1 - blue), 0],
            [1, -2 * blue * (1 - blue) / green, -2 * red * (1 - red) / green],
            [1, 0, 2 * (1 - red)],
        ]
    )
    if not full_range:
        linear *= [255 / 219, 255 / 224, 255 / 224]
    zero = np.array([0 if full_range else 16, 128, 128])
    return np.column_stack([linear, -linear @ zero])
