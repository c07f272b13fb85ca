"""Flat shapes drawn in a drawing's own units, whatever the size of the picture."""

from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Colour: TypeAlias = int
"""0xRRGGBB."""

Point: TypeAlias = tuple[float, float]

OVERSAMPLING = 2
"""Canvas pixels per picture pixel, each way. It smooths edges, and OpenCV halves fastest."""

_SUBPIXEL_BITS = 4  # OpenCV takes fractional coordinates as fixed point
_SUBPIXELS = 1 << _SUBPIXEL_BITS


def shade(colour: Colour, gain: float) -> Colour:
    """The same colour under more or less light."""
    return sum(min(255, round((colour >> shift & 255) * gain)) << shift for shift in (0, 8, 16))


@cache
def _opaque(colour: Colour) -> tuple[int, int, int, int]:
    return colour & 255, colour >> 8 & 255, colour >> 16, 255


@dataclass(frozen=True)
class Pen:
    """Draws on grey, BGR or BGRA, at `origin + scale * point`. A negative scale mirrors."""

    canvas: NDArray[Any]
    scale: Point
    origin: Point = (0.0, 0.0)

    def at(self, x: float, y: float, size: float = 1.0) -> "Pen":
        """A pen whose origin is this one's (x, y), and which draws `size` times as large."""
        return Pen(self.canvas, (self.scale[0] * size, self.scale[1] * size), self._pixel(x, y))

    def polygon(self, colour: Colour, *corners: Point) -> None:
        points = np.array([self._fixed(*corner) for corner in corners], np.int32)
        cv2.fillPoly(self.canvas, [points], _opaque(colour), shift=_SUBPIXEL_BITS)

    def box(self, colour: Colour, x: float, y: float, width: float, height: float) -> None:
        self.polygon(colour, (x, y), (x + width, y), (x + width, y + height), (x, y + height))

    def oval(self, colour: Colour, x: float, y: float, rx: float, ry: float | None = None) -> None:
        """An ellipse with radii `rx` and `ry`, or a circle without `ry`."""
        radii = (
            round(abs(rx * self.scale[0]) * _SUBPIXELS),
            round(abs((rx if ry is None else ry) * self.scale[1]) * _SUBPIXELS),
        )
        centre, ink = self._fixed(x, y), _opaque(colour)
        cv2.ellipse(self.canvas, centre, radii, 0, 0, 360, ink, cv2.FILLED, shift=_SUBPIXEL_BITS)

    def line(self, colour: Colour, width: float, *through: Point) -> None:
        """A stroke with round ends and joints."""
        points = np.array([self._fixed(*point) for point in through], np.int32)
        thickness = max(1, round(abs(width * self.scale[1])))
        cv2.polylines(
            self.canvas, [points], False, _opaque(colour), thickness, shift=_SUBPIXEL_BITS
        )

    def text(self, colour: Colour, words: str, x: float, y: float, height: float) -> None:
        """Capitals, centred on `x` and standing on `y`."""
        font, pixels = cv2.FONT_HERSHEY_DUPLEX, height * self.scale[1]
        thickness = max(1, round(pixels / 8))
        size = pixels / cv2.getTextSize("H", font, 1, thickness)[0][1]
        width = cv2.getTextSize(words, font, size, thickness)[0][0]
        centre, base = self._pixel(x, y)
        start = round(centre - width / 2), round(base)
        cv2.putText(self.canvas, words, start, font, size, _opaque(colour), thickness)

    def gradient(self, above: Colour, below: Colour, top: float, bottom: float) -> None:
        """Fill a band across the whole canvas."""
        rows = self.canvas[round(self._pixel(0, top)[1]) : round(self._pixel(0, bottom)[1])]
        channels = self.canvas.shape[2]
        column = np.linspace(_opaque(above)[:channels], _opaque(below)[:channels], len(rows))
        rows[:] = np.repeat(column.round().astype(np.uint8)[:, None], rows.shape[1], axis=1)

    def _pixel(self, x: float, y: float) -> Point:
        return self.origin[0] + self.scale[0] * x, self.origin[1] + self.scale[1] * y

    def _fixed(self, x: float, y: float) -> tuple[int, int]:
        column, row = self._pixel(x, y)
        # OpenCV puts whole coordinates at pixel centres; here they are at pixel corners.
        return round((column - 0.5) * _SUBPIXELS), round((row - 0.5) * _SUBPIXELS)
