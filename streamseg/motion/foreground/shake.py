"""How far the whole picture has slid, and sliding it back."""

from typing import TypeAlias

import cv2
import numpy as np

from streamseg.arrays import Mask, Plane, Planes, kernel

Shift: TypeAlias = tuple[int, int]
"""Pixels to the right and down."""

NO_SHIFT: Shift = (0, 0)

ROWS = 20
"""Only this many rows are compared: a shift has two unknowns."""

FIRST_STEP_PX = 3
"""The search strides over fine texture before it takes single steps."""

OUTLIER_LEVELS = 24
"""A larger difference counts no more than this, so that objects do not steer the search."""

TILES = 4
"""The picture votes on a shift in this many tiles each way."""

CLEAR_SHARE = 0.9
CLEAR_LEVELS = 0.1
"""A tile votes for the position whose mismatch is below this share of the other's, less this
much for each pixel. A blank tile abstains."""

MAJORITY = 2
"""Votes for a shift that it takes to outweigh one against."""


def find_shift(luma: Plane, reference: Plane, hidden: Mask, reach: float, guess: Shift) -> Shift:
    """Where `reference` lies in `luma`, judged by the pixels that are not `hidden` in it.

    `reach` is the largest shift sought, as a fraction of the shorter side.
    """
    height, width = luma.shape
    margin = int(reach * min(height, width))
    if not margin:
        return NO_SHIFT
    window = margin, margin, width - margin, height - margin
    stride = max((height - 2 * margin) // ROWS, 1)
    guess = guess if max(map(abs, guess)) <= margin else NO_SHIFT
    shift = _search(luma, reference, hidden, window, stride, guess)
    if shift == NO_SHIFT or _carried(luma, reference, hidden, stride, shift):
        return shift
    return NO_SHIFT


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
    """Descend on the mismatch in ever smaller steps."""
    margin = window[0]
    best, least = guess, _mismatch(luma, reference, hidden, window, stride, guess)
    unmoved = _mismatch(luma, reference, hidden, window, stride, NO_SHIFT)
    if unmoved < least:
        best, least = NO_SHIFT, unmoved
    step = FIRST_STEP_PX
    while step:
        x, y = best
        for neighbour in range(9):
            shift = x + step * (neighbour % 3 - 1), y + step * (neighbour // 3 - 1)
            if max(abs(shift[0]), abs(shift[1])) <= margin and shift != (x, y):
                mismatch = _mismatch(luma, reference, hidden, window, stride, shift)
                if mismatch < least:
                    best, least = shift, mismatch
        if best == (x, y):
            step //= 3
    return best


@kernel
def _carried(luma: Plane, reference: Plane, hidden: Mask, stride: int, shift: Shift) -> bool:
    """Whether the tiles vote for the shift: on both sides of the picture or in half of it, which
    an object that slides over blank ground does not achieve."""
    left, top = abs(shift[0]), abs(shift[1])
    width, height = (luma.shape[1] - 2 * left) // TILES, (luma.shape[0] - 2 * top) // TILES
    slack = CLEAR_LEVELS * width * height / stride
    votes = against = leftmost = rightmost = 0
    for index in range(TILES * TILES):
        row, column = divmod(index, TILES)
        x, y = left + column * width, top + row * height
        tile = x, y, x + width, y + height
        moved = _mismatch(luma, reference, hidden, tile, stride, shift)
        unmoved = _mismatch(luma, reference, hidden, tile, stride, NO_SHIFT)
        if moved < CLEAR_SHARE * unmoved - slack:
            votes += 1
            leftmost += column == 0
            rightmost += column == TILES - 1
        against += unmoved < CLEAR_SHARE * moved - slack
    widespread = (leftmost > 0 and rightmost > 0 and votes >= TILES) or 2 * votes >= TILES * TILES
    return widespread and votes > MAJORITY * against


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
