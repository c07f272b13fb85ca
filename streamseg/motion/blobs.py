"""The connected components of a mask, and the boxes around them."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from streamseg.arrays import Mask, Size, kernel

MAX_BLOBS = 1000
"""The largest are kept. Matching is quadratic in them, and more than this is weather."""

UPRIGHT = 1.5
"""Height over width from which a blob may be a whole standing figure."""

FIGURE = 1.9
"""Height over width of each part, from which a blob with two heads is two people."""

NOTCH = 0.08
"""The least dip between two heads, as a share of the blob's height. Shoulders are about 0.15."""


class Blob(NamedTuple):
    """In pixels of the mask; right and bottom are exclusive."""

    left: float
    top: float
    right: float
    bottom: float
    area: float
    pieces: int = 1

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def joined(self, other: "Blob") -> "Blob":
        return Blob(
            min(self.left, other.left),
            min(self.top, other.top),
            max(self.right, other.right),
            max(self.bottom, other.bottom),
            self.area + other.area,
            self.pieces + other.pieces,
        )

    def gaps(self, other: "Blob") -> tuple[float, float]:
        """The space between two boxes across and down; negative where they overlap."""
        return (
            max(self.left, other.left) - min(self.right, other.right),
            max(self.top, other.top) - min(self.bottom, other.bottom),
        )

    def travel_from(self, old: "Blob", picture: Size) -> float:
        """How far both edges went the same way: a blob that only grows has gone nowhere.

        At the picture's border one edge cannot move, and the centre counts.
        """
        moves = []
        for low, high, end in ((0, 2, picture[0]), (1, 3, picture[1])):
            first, second = self[low] - old[low], self[high] - old[high]
            if min(old[low], self[low]) <= 0 or max(old[high], self[high]) >= end:
                moves.append((first + second) / 2)
            else:
                moves.append(min(first, second, key=abs) if first * second > 0 else 0)
        return math.hypot(*moves)

    def stands_beside(self, other: "Blob") -> bool:
        """Closure: each of two upright figures of like height is whole, not a half of the other."""
        shorter, taller = sorted((self.height, other.height))
        return (
            self.height > UPRIGHT * self.width
            and other.height > UPRIGHT * other.width
            and shorter > 0.7 * taller
            and -self.gaps(other)[1] > 0.4 * shorter
        )


def find_blobs(mask: Mask, min_area: float) -> list[Blob]:
    """The 8-connected components of at least `min_area` pixels, holes included, largest first."""
    # Following the borders is some forty times faster than labelling every pixel.
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    blobs = []
    for contour in contours:
        left, top, width, height = cv2.boundingRect(contour)
        if width * height >= min_area:
            # The contour runs through the centres of the border pixels and so misses their rim.
            area = cv2.contourArea(contour) + width + height - 1
            if area >= min_area:
                blobs += _figures(mask, Blob(left, top, left + width, top + height, area))
    return sorted(blobs, key=lambda blob: -blob.area)[:MAX_BLOBS]


def _figures(mask: Mask, blob: Blob) -> list[Blob]:
    """People who walk abreast touch, and still each has a head: cut between the heads."""
    if not 0.45 * blob.height < blob.width < 2 * blob.height:
        return [blob]
    left, top, right, bottom = map(int, blob[:4])
    column, depth = _deepest_notch(mask, left, top, right, bottom)
    if depth < max(NOTCH * blob.height, 2):
        return [blob]
    parts = []
    for start, end in ((left, column), (column, right)):
        side = mask[top:bottom, start:end]
        x, y, width, height = cv2.boundingRect(side)
        part = Blob(start + x, top + y, start + x + width, top + y + height, cv2.countNonZero(side))
        parts += _figures(mask, part)
    largest = max(part.area for part in parts)
    are_people = all(
        part.height > FIGURE * part.width
        and part.height > 0.65 * blob.height
        and part.area > 0.4 * largest
        for part in parts
    )
    return parts if are_people else [blob]


@kernel
def _deepest_notch(mask: Mask, left: int, top: int, right: int, bottom: int) -> tuple[int, int]:
    """The column and depth of the most water that the blob's upper outline would hold."""
    skyline = np.empty(right - left, np.int64)
    for x in range(left, right):
        y = top
        while y < bottom and not mask[y, x]:
            y += 1
        skyline[x - left] = y
    low, high, rim, column, depth = 0, right - left - 1, bottom, left, 0
    while low < high:  # from both ends inwards, always moving the lower one
        at = low if skyline[low] > skyline[high] else high
        rim = min(rim, skyline[at])
        if skyline[at] - rim > depth:
            column, depth = left + at, skyline[at] - rim
        low, high = low + (at == low), high - (at == high)
    return column, depth
