"""Telling a picture woven from two moments by its comb-like edges."""

import cv2
import numpy as np

from streamseg.arrays import Plane

ROWS, COLUMNS = 12, 2
"""The patches that are judged: narrow, as the comb of a slow walker is, and too tall for noise."""

MIN_CONTRAST = 8
"""Grey levels between the teeth of a comb that can be seen."""


def is_combed(luma: Plane, depth: int = 8) -> bool:
    """Whether, in some patch, rows differ from the next row twice as much as from the one after.

    In a picture of one moment it is the other way round, even at edges and thin lines.
    """
    down, across = (luma.shape[0] - 2) // ROWS, luma.shape[1] // COLUMNS
    if down < 1 or across < 1:
        return False
    rows = np.ascontiguousarray(luma[: down * ROWS + 2, : across * COLUMNS])
    near, far = (
        cv2.resize(cv2.absdiff(rows[:-2], other), (across, down), interpolation=cv2.INTER_AREA)
        for other in (rows[1:-1], rows[2:])
    )
    return bool((near > 2.0 * far + (MIN_CONTRAST << depth - 8)).any())
