"""The regions of a mask, and what the pictures show along their outlines."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import cv2
import numpy as np
from numpy.typing import NDArray

from streamseg.arrays import Floats, Ints, Mask, Plane, Planes, kernel

LEAST_POINTS = 8
"""A shorter outline encloses no more than a few pixels."""

INSIDE_PX = 2
OUTSIDE_PX = 3
"""How far to either side of an outline the pictures are read: past the blur of an edge."""

FAINT_LEVELS = 10.0
"""An edge of this contrast casts half a vote, so that noise casts none."""


@dataclass(frozen=True, slots=True)
class Edges:
    """One value for each outline."""

    exposed: Floats
    """The share of it that borders on visible background. The rest is not measured."""
    presence: Floats
    """From 1 if only the frame has an edge there (an object) to -1 if only the background has
    (the place that an object left)."""
    sharpness: Floats
    """From 1 if the change ends at the outline to 0 if it goes on outside, as light does."""


class Outlines:
    """All are measured in one call, so that a busy picture costs little more than a quiet one."""

    def __init__(self, mask: Mask) -> None:
        found = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        self._shape = mask.shape
        self._contours: Sequence[Ints] = [c for c in found if len(c) >= LEAST_POINTS]
        self._starts = np.cumsum([0, *map(len, self._contours)])
        self._points = np.concatenate([np.empty((0, 1, 2), np.int32), *self._contours])[:, 0]

    def __len__(self) -> int:
        return len(self._contours)

    def areas(self) -> Floats:
        """In pixels; negative for a hole."""
        return np.array([-cv2.contourArea(c, oriented=True) for c in self._contours])

    def mean(self, values: Floats | Plane) -> Floats:
        """Of a map, along each outline."""
        along = values[self._points[:, 1], self._points[:, 0]].astype(np.float64)
        return np.add.reduceat(along, self._starts[:-1]) / np.diff(self._starts)  # type: ignore[no-any-return]

    def peak(self, values: Plane) -> Ints:
        """Of a map, in each outline's bounding box."""
        boxes = map(cv2.boundingRect, self._contours)
        return np.array([values[y : y + h, x : x + w].max() for x, y, w, h in boxes])

    def edges(self, planes: Planes, background: Planes, mask: Mask) -> Edges:
        table = np.empty((3, len(self)))
        _measure_edges(self._points, self._starts, planes, background, mask, table)
        return Edges(*table)

    def draw(self, chosen: NDArray[np.bool_]) -> Mask:
        """The chosen regions, with the chosen holes left open."""
        mask = np.zeros(self._shape, np.uint8)
        return cv2.drawContours(mask, list(compress(self._contours, chosen)), -1, 255, cv2.FILLED)


@kernel
def _measure_edges(
    points: Ints, starts: Ints, planes: Planes, background: Planes, mask: Mask, table: Floats
) -> None:
    """With f and b the steps across the outline in frame and background, and d their difference:

    presence = mean of (|f| - |b|) / (|f| + |b| + FAINT_LEVELS);
    sharpness = sum of |d inside - d outside| / sum of (|d inside| + |d outside|).
    """
    height, width = mask.shape
    for outline in range(starts.size - 1):
        first, length = starts[outline], starts[outline + 1] - starts[outline]
        count, votes, steps, depths = 0, 0.0, 0.0, 0.0
        for i in range(0, length, 2):
            ahead, behind = first + (i + 2) % length, first + (i + length - 2) % length
            along_x = points[ahead, 0] - points[behind, 0]
            along_y = points[ahead, 1] - points[behind, 1]
            span = max(abs(along_x), abs(along_y), 1)
            x, y, out_x, out_y = (
                points[first + i, 0],
                points[first + i, 1],
                -along_y / span,
                along_x / span,
            )
            x0, y0 = round(x - INSIDE_PX * out_x), round(y - INSIDE_PX * out_y)
            x1, y1 = round(x + OUTSIDE_PX * out_x), round(y + OUTSIDE_PX * out_y)
            if (
                min(x0, y0, x1, y1) < 0
                or max(x0, x1) >= width
                or max(y0, y1) >= height
                or mask[y1, x1]
            ):
                continue
            seen = known = 0.0
            for channel in range(3):
                inside, outside = float(planes[channel, y0, x0]), float(planes[channel, y1, x1])
                was_inside = float(background[channel, y0, x0])
                was_outside = float(background[channel, y1, x1])
                seen += abs(inside - outside)
                known += abs(was_inside - was_outside)
                steps += abs((inside - was_inside) - (outside - was_outside))
                depths += abs(inside - was_inside) + abs(outside - was_outside)
            votes += (seen - known) / (seen + known + FAINT_LEVELS)
            count += 1
        table[0, outline] = 2 * count / length
        table[1, outline] = votes / max(count, 1)
        table[2, outline] = steps / depths if depths else 1.0
