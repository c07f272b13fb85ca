"""The regions of a mask, and what the pictures show in and along them."""

from itertools import accumulate, compress

import cv2
import numpy as np
from numpy.typing import NDArray

from streamseg.arrays import Floats, Ints, Mask, Plane, Planes, kernel

INSIDE_PX = 2
OUTSIDE_PX = 3
"""How far to either side of an outline the pictures are read: past the blur of an edge."""

FAINT_LEVELS = 10.0
"""An edge of this contrast casts half a vote, so that noise casts none."""

BOLD_LEVELS, SAME_OUTLINE = 30.0, 0.9
"""A step in luma that no texture makes by chance, and the share of an outline that must have it."""

_NO_POINTS = np.empty((0, 1, 2), np.int32)


class Outlines:
    """Of regions and their holes. Each measure is one call that gives a value per outline, so
    that a busy picture costs little more than a quiet one."""

    def __init__(self, mask: Mask, least_points: int = 1) -> None:
        found = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        self._contours = [contour for contour in found if len(contour) >= least_points]
        self._starts = np.array([0, *accumulate(map(len, self._contours))])
        self._points: Ints = np.concatenate([_NO_POINTS, *self._contours], dtype=np.int32)[:, 0]
        self.areas: Floats = np.empty(len(self))
        """In pixels; negative for a hole."""
        self._boxes = np.empty((len(self), 4), np.int32)
        _measure_shapes(self._points, self._starts, self.areas, self._boxes)

    def __len__(self) -> int:
        return len(self._contours)

    def mean(self, values: Floats) -> Floats:
        """Of a map, along each outline."""
        along = values[self._points[:, 1], self._points[:, 0]]
        firsts, ends = self._starts[:-1], self._starts[1:]
        sums: Floats = np.add.reduceat(along, firsts, dtype=np.float64)
        sums /= ends - firsts
        return sums

    def inside(self, values: Plane, mask: Mask) -> tuple[Floats, Floats]:
        """A map's peak and mean over the `mask` pixels in each outline's bounding box."""
        peaks, means = np.empty((2, len(self)))
        _measure_boxes(self._boxes, values, mask, peaks, means)
        return peaks, means

    def edges(self, planes: Planes, background: Planes, mask: Mask) -> tuple[Floats, Floats]:
        """The share of each outline that is exposed to background, and its presence there.

        Presence runs from 1 if only the frame has an edge (an object) to -1 if only the
        background has (the place that an object left). It is -1 too if both have the same strong
        edge nearly all round: that is something known, in a new light.
        """
        exposed, presence = np.empty((2, len(self)))
        _compare_edges(self._points, self._starts, planes, background, mask, exposed, presence)
        return exposed, presence

    def fill(self, mask: Mask, chosen: NDArray[np.bool_], value: int) -> None:
        """Paint the chosen outlines and all that they enclose."""
        if contours := list(compress(self._contours, chosen.tolist())):
            cv2.drawContours(mask, contours, -1, value, cv2.FILLED)


@kernel
def _measure_shapes(points: Ints, starts: Ints, areas: Floats, boxes: Ints) -> None:
    """Bounding boxes, and areas by the shoelace formula, whose sign tells a region from a hole."""
    for outline in range(areas.size):
        twice, last = 0, starts[outline + 1] - 1
        left = right = points[last, 0]
        top = bottom = points[last, 1]
        for i in range(starts[outline], starts[outline + 1]):
            x, y = points[i, 0], points[i, 1]
            twice += x * points[last, 1] - points[last, 0] * y
            left, top, right, bottom, last = (
                min(left, x),
                min(top, y),
                max(right, x),
                max(bottom, y),
                i,
            )
        areas[outline] = twice / 2
        boxes[outline, 0], boxes[outline, 1] = left, top
        boxes[outline, 2], boxes[outline, 3] = right + 1 - left, bottom + 1 - top


@kernel
def _measure_boxes(boxes: Ints, values: Plane, mask: Mask, peaks: Floats, means: Floats) -> None:
    """The largest and the mean of the values under the mask, in every second row of each box."""
    for box in range(peaks.size):
        left, top, width, height = boxes[box]
        peak, total, count = np.uint8(0), np.int32(0), np.int32(0)
        for y in range(top, top + height, 2):
            for across in range(width):
                x = np.uintp(left + across)
                value = np.uint8(values[y, x] & mask[y, x])
                peak, total = max(peak, value), np.int32(total + value)
                count = np.int32(count + (mask[y, x] & 1))
        peaks[box], means[box] = peak, total / max(int(count), 1)


@kernel
def _compare_edges(
    points: Ints,
    starts: Ints,
    planes: Planes,
    background: Planes,
    mask: Mask,
    exposed: Floats,
    presence: Floats,
) -> None:
    """presence = mean of (f - b) / (f + b + FAINT_LEVELS), for steps f and b across the outline
    in the frame and in the background. Points at the picture's border are left out."""
    height, width = mask.shape
    for outline in range(exposed.size):
        first, length = starts[outline], starts[outline + 1] - starts[outline]
        in_picture, count, same, votes = 0, 0, 0, 0.0
        for i in range(0, length, 2):
            ahead, behind = first + (i + 2) % length, first + (i - 2) % length
            out_x = points[behind, 1] - points[ahead, 1]
            out_y = points[ahead, 0] - points[behind, 0]
            span = max(abs(out_x), abs(out_y), 1)
            x, y = points[first + i, 0], points[first + i, 1]
            x0, y0 = round(x - INSIDE_PX * out_x / span), round(y - INSIDE_PX * out_y / span)
            x1, y1 = round(x + OUTSIDE_PX * out_x / span), round(y + OUTSIDE_PX * out_y / span)
            if min(x0, y0, x1, y1) < 0 or max(x0, x1) >= width or max(y0, y1) >= height:
                continue
            in_picture += 1
            if not mask[y1, x1]:
                seen = known = 0.0
                for channel in range(3):
                    seen += abs(float(planes[channel, y0, x0]) - planes[channel, y1, x1])
                    known += abs(float(background[channel, y0, x0]) - background[channel, y1, x1])
                votes += (seen - known) / (seen + known + FAINT_LEVELS)
                count += 1
                now = float(planes[0, y0, x0]) - planes[0, y1, x1]
                before = float(background[0, y0, x0]) - background[0, y1, x1]
                same += now * before > 0 and min(abs(now), abs(before)) > BOLD_LEVELS
        exposed[outline] = count / max(in_picture, 1)
        presence[outline] = votes / (count + 1)  # a blank vote keeps a few points from deciding
        if same > SAME_OUTLINE * count:
            presence[outline] = -1
