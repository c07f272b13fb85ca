"""A decoded picture, kept as the decoder's planes until someone needs part of it in colour."""

from dataclasses import dataclass

import cv2
import numpy as np

from streamseg.arrays import Box, Image, Plane, Planes, Size
from streamseg.settings import Polygon
from streamseg.video.colour import BT601, BT709, BT2020, Hdr, Matrix, yuv_to_bgr
from streamseg.video.combing import is_combed
from streamseg.video.polygons import fill_polygons

__all__ = ["BT601", "BT709", "BT2020", "Matrix", "Picture", "planes_to_bgr"]

_LEVELS = np.arange(256)
_LIMITED_LUMA = np.rint(16 + _LEVELS * 219 / 255).astype(np.uint8)
_LIMITED_CHROMA = np.rint(128 + (_LEVELS - 128) * 224 / 255).astype(np.uint8)


@dataclass(frozen=True, slots=True)
class Picture:
    """Y, U and V as stored, with what it takes to show them as a player would."""

    stored: tuple[Plane, Plane, Plane]
    """At any size each, and uint16 if `depth` is over 8. Of interlaced video, one field."""
    size: Size
    """As shown: upright, with square pixels."""
    matrix: Matrix = BT601
    """Of the planes made from this picture: for HDR, after tone mapping."""
    full_range: bool = False
    quarter_turns: int = 0
    """Anticlockwise, from stored to shown."""
    hidden: tuple[Polygon, ...] = ()
    """Areas that are black in everything made from this picture."""
    depth: int = 8
    """Bits per stored sample. They are cut to 8 after shrinking, when there are few."""
    hdr: Hdr | None = None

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
        if is_combed(y, self.depth):  # interlaced video is often not marked so
            y, u, v = y[::2], u[::2], v[::2]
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
        planes = np.empty((3, height, width), stored[0].dtype)
        for plane, target in zip(stored, planes, strict=True):
            _resize(plane, target)
        planes = self._eight_bit(planes)
        if self.quarter_turns:
            return np.ascontiguousarray(np.rot90(planes, self.quarter_turns, axes=(1, 2)))
        return planes

    def _eight_bit(self, planes: Planes) -> Planes:
        if self.hdr:
            from streamseg.video.tonemap import tone_map  # loads Numba

            return tone_map(planes, self.hdr, self.depth)
        if self.depth > 8:
            scaled = cv2.convertScaleAbs(planes.reshape(3, -1), alpha=2.0 ** (8 - self.depth))
            return scaled.reshape(planes.shape)
        return planes


def planes_to_bgr(planes: Planes, matrix: Matrix = BT601, *, full_range: bool = False) -> Image:
    return cv2.transform(cv2.merge(list(planes)), yuv_to_bgr(matrix, full_range))


def _span(start: int, length: int, scale: float) -> slice:
    first = int(start * scale)
    return slice(first, max(round((start + length) * scale), first + 1))


def _resize(plane: Plane, target: Plane) -> None:
    """Average by halving, which OpenCV vectorises; other area ratios are ten times slower."""
    height, width = target.shape
    row_bytes, pixel_bytes = plane.strides
    if (
        plane.shape == (4 * height, 4 * width)
        and pixel_bytes == 1
        and row_bytes > 0
        and row_bytes % 4 == 0
    ):
        from streamseg.video.quarter import quarter  # loads Numba

        quarter(plane, target)
        return
    while plane.shape[0] > 2 * height and plane.shape[1] > 2 * width:
        half_height, half_width = plane.shape[0] // 2, plane.shape[1] // 2
        even = plane[: 2 * half_height, : 2 * half_width]
        plane = cv2.resize(even, (half_width, half_height), interpolation=cv2.INTER_AREA)
    # At a ratio of exactly two, linear interpolation is the same average.
    while plane.shape[1] >= 3 * width:  # a field is still wide when its height is right
        half = plane.shape[1] // 2, plane.shape[0]
        plane = cv2.resize(plane, half, interpolation=cv2.INTER_LINEAR)
    cv2.resize(plane, (width, height), dst=target, interpolation=cv2.INTER_LINEAR)
