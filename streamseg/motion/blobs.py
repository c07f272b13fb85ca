"""The connected components of a mask, and the boxes around them."""

from typing import NamedTuple

import cv2

from streamseg.arrays import Mask

MAX_BLOBS = 1000
"""The largest are kept. Matching is quadratic in them, and more than this is weather."""

UPRIGHT = 1.5
"""Height over width from which a blob may be a whole standing figure."""


class Blob(NamedTuple):
    """In pixels of the mask; right and bottom are exclusive."""

    left: float
    top: float
    right: float
    bottom: float
    area: float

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
        )

    def gaps(self, other: "Blob") -> tuple[float, float]:
        """The space between two boxes across and down; negative where they overlap."""
        return (
            max(self.left, other.left) - min(self.right, other.right),
            max(self.top, other.top) - min(self.bottom, other.bottom),
        )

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
                blobs.append(Blob(left, top, left + width, top + height, area))
    return sorted(blobs, key=lambda blob: -blob.area)[:MAX_BLOBS]
