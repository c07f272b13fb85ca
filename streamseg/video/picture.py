"""A decoded picture, kept as the decoder's planes until someone needs part of it in colour."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from streamseg.arrays import Box, Floats, Image, Plane, Planes, Size
from streamseg.settings import Polygon
from streamseg.video.polygons import fill_polygons

Matrix = tuple[float, float]
"""The shares of red and blue in luma, which define a YUV colour matrix."""

BT601: Matrix = (0.299, 0.114)
BT709: Matrix = (0.2126, 0.0722)
BT2020: Matrix = (0.2627, 0.0593)

_LEVELS = np.arange(256)
_LIMITED_LUMA = np.rint(16 + _LEVELS * 219 / 255).astype(np.uint8)
_LIMITED_CHROMA = np.rint(128 + (_LEVELS - 128) * 224 / 255).astype(np.uint8)


@dataclass(frozen=True, slots=True)
class Picture:
    """Y, U and V as stored, with what it takes to show them as a player would."""

    stored: tuple[Plane, Plane, Plane]
    size: Size
    """As shown: upright, with square pixels."""
    matrix: Matrix = BT601
    full_range: bool = False
    quarter_turns: int = 0
    """Anticlockwise, from stored to shown."""
    hidden: tuple[Polygon, ...] = ()
    """Areas that are black in everything made from this picture."""

    @classmethod
    def from_bgr(cls, image: Image) -> "Picture":
        if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or not image.size:
            raise ValueError(
                f"expected uint8 of shape (height, width, 3), got {image.dtype} of {image.shape}"
            )
        y, v, u = cv2.split(cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb))
        return cls((y, u, v), (image.shape[1], image.shape[0]), full_range=True)

    def shrunk(self, max_pixels: int) -> Planes:
        """The planes upright, in limited range, and halved until they have at most `max_pixels`."""
        width, height = self.size
        while width * height > max_pixels:
            width, height = max(width // 2, 1), max(height // 2, 1)
        planes = self._upright(self.stored, (width, height))
        self._hide(planes, (0, 0, *self.size))
        if self.full_range:
            cv2.LUT(planes[0], _LIMITED_LUMA, dst=planes[0])
            for chroma in planes[1:]:
                cv2.LUT(chroma, _LIMITED_CHROMA, dst=chroma)
        return planes

    def bgr(self, box: Box | None = None, size: Size | None = None) -> Image:
        """The picture or a box of it in colour, at its own size or at `size`."""
        box = box or (0, 0, *self.size)
        y, u, v = (self._cut(plane, box) for plane in self.stored)
        planes = self._upright((y, u, v), size or box[2:])
        self._hide(planes, box)
        return planes_to_bgr(planes, self.matrix, full_range=self.full_range)

    def _hide(self, planes: Planes, box: Box) -> None:
        if self.hidden:
            for plane, black in zip(planes, (0 if self.full_range else 16, 128, 128), strict=True):
                fill_polygons(plane, self.hidden, black, np.divide(box, self.size * 2))

    def _cut(self, plane: Plane, box: Box) -> Plane:
        """The view of a stored plane that shows `box`."""
        shown = np.rot90(plane, self.quarter_turns)
        left, top, width, height = box
        rows = _span(top, height, shown.shape[0] / self.size[1])
        columns = _span(left, width, shown.shape[1] / self.size[0])
        return np.rot90(shown[rows, columns], -self.quarter_turns)

    def _upright(self, stored: tuple[Plane, Plane, Plane], size: Size) -> Planes:
        width, height = size[::-1] if self.quarter_turns % 2 else size
        planes = np.empty((3, height, width), np.uint8)
        for plane, target in zip(stored, planes, strict=True):
            _resize(plane, target)
        if self.quarter_turns:
            return np.ascontiguousarray(np.rot90(planes, self.quarter_turns, axes=(1, 2)))
        return planes


def planes_to_bgr(planes: Planes, matrix: Matrix = BT601, *, full_range: bool = False) -> Image:
    return cv2.transform(cv2.merge(list(planes)), _yuv_to_bgr(matrix, full_range))


def _span(start: int, length: int, scale: float) -> slice:
    first = int(start * scale)
    return slice(first, max(round((start + length) * scale), first + 1))


def _resize(plane: Plane, target: Plane) -> None:
    """Average by halving, which OpenCV vectorises; other area ratios are ten times slower."""
    height, width = target.shape
    while plane.shape[0] > 2 * height and plane.shape[1] > 2 * width:
        half_height, half_width = plane.shape[0] // 2, plane.shape[1] // 2
        even = plane[: 2 * half_height, : 2 * half_width]
        plane = cv2.resize(even, (half_width, half_height), interpolation=cv2.INTER_AREA)
    # At a ratio of exactly two, linear interpolation is the same average.
    cv2.resize(plane, (width, height), dst=target, interpolation=cv2.INTER_LINEAR)


@cache
def _yuv_to_bgr(matrix: Matrix, full_range: bool) -> Floats:
    """The affine map from (Y, U, V, 1) to (B, G, R)."""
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
