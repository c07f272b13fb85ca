"""How far the whole picture has slid, and sliding it back."""

from typing import TypeAlias

import cv2
import numpy as np

from streamseg.arrays import Mask, Plane, Planes, kernel

Shift: TypeAlias = tuple[int, int]
"""Pixels to the right and down."""

NO_SHIFT: Shift = (0, 0)

REACH = 0.1
"""The largest shift sought, as a fraction of the picture's shorter side."""

ROWS = 24
"""Only this many rows are compared: a shift has two unknowns."""

OUTLIER_LEVELS = 24
"""A larger difference counts no more than this, so that objects do not steer the search."""

TILES = 4
"""The picture votes on a shift in this many tiles each way."""

CLEAR_GAIN = 0.9
"""A tile votes for the position whose mismatch is below this share of the other's."""

LEAST_VOTES = 5
"""Of the 16 tiles: an object that slides over a blank wall wins fewer."""

MAJORITY = 2
"""Votes for a shift that it takes to outweigh one against."""


def find_shift(luma: Plane, reference: Plane, hidden: Mask, guess: Shift = NO_SHIFT) -> Shift:
    """Where `reference` lies in `luma`, judged by the pixels that are not `hidden` in it."""
    height, width = luma.shape
    reach = int(REACH * min(height, width))
    if not reach:
        return NO_SHIFT
    stride = max((height - 2 * reach) // ROWS, 1)
    return _search(
        luma, reference, hidden, (reach, reach, width - reach, height - reach), stride, guess
    )


def slide(plane: Plane, shift: Shift, fill: int | None = None) -> Plane:
    """A moved copy. What comes into view is `fill`, or else repeats the edge."""
    (right, down), (height, width) = shift, plane.shape
    border = cv2.BORDER_REPLICATE if fill is None else cv2.BORDER_CONSTANT
    kept = plane[_span(-down, height), _span(-right, width)]
    margins = max(down, 0), max(-down, 0), max(right, 0), max(-right, 0)
    return cv2.copyMakeBorder(kept, *margins, border | cv2.BORDER_ISOLATED, value=fill or 0)


def paste(planes: Planes, shift: Shift, target: Planes) -> Planes:
    """Write `planes`, moved, over `target` and return that."""
    (right, down), (height, width) = shift, planes.shape[-2:]
    kept = planes[..., _span(-down, height), _span(-right, width)]
    target[..., _span(down, height), _span(right, width)] = kept
    return target


def opposite(shift: Shift) -> Shift:
    return -shift[0], -shift[1]


def _span(shift: int, length: int) -> slice:
    return slice(max(shift, 0), length + min(shift, 0))


_Window: TypeAlias = tuple[int, int, int, int]
"""Left, top, right and bottom."""


@kernel
def _search(
    luma: Plane, reference: Plane, hidden: Mask, window: _Window, stride: int, guess: Shift
) -> Shift:
    """Descend on the mismatch in ever smaller steps; keep the result if the tiles vote for it."""
    left, top, right, bottom = window
    best, least = guess, _mismatch(luma, reference, hidden, window, stride, guess)
    step = 4
    while step:
        x, y = best
        for shift in ((x - step, y), (x + step, y), (x, y - step), (x, y + step), (0, 0)):
            if max(abs(shift[0]), abs(shift[1])) <= left and shift != (x, y):
                mismatch = _mismatch(luma, reference, hidden, window, stride, shift)
                if mismatch < least:
                    best, least = shift, mismatch
        if best == (x, y):
            step //= 2
    if best == NO_SHIFT:
        return best
    votes = against = 0
    width, height = (right - left) // TILES, (bottom - top) // TILES
    for index in range(TILES * TILES):
        x, y = left + index % TILES * width, top + index // TILES * height
        tile = x, y, x + width, y + height
        moved = _mismatch(luma, reference, hidden, tile, stride, best)
        unmoved = _mismatch(luma, reference, hidden, tile, stride, NO_SHIFT)
        votes += moved < CLEAR_GAIN * unmoved
        against += unmoved < CLEAR_GAIN * moved
    return best if votes >= LEAST_VOTES and votes > MAJORITY * against else NO_SHIFT


@kernel
def _mismatch(
    luma: Plane, reference: Plane, hidden: Mask, window: _Window, stride: int, shift: Shift
) -> int:
    """The sum over visible pixels p of min(|luma(p + shift) - reference(p)|, OUTLIER_LEVELS)."""
    left, top, right, bottom = window
    total = np.int32(0)
    for y in range(top, bottom, stride):
        moved = luma[y + shift[1], left + shift[0] :]
        fixed, unseen = reference[y, left:], hidden[y, left:]
        for x in range(right - left):
            difference = np.uint8(max(moved[x], fixed[x]) - min(moved[x], fixed[x]))
            counted = np.uint8(min(difference, np.uint8(OUTLIER_LEVELS)) & ~unseen[x])
            total = np.int32(total + np.int32(counted))
    return int(total)
