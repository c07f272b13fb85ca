"""Keeping the few best views of a track."""

from dataclasses import dataclass

import cv2
import numpy as np

from streamseg.arrays import Box, Image, Mask
from streamseg.video.frame import Frame

CROPS_PER_TRACK = 3

MAX_SIDE = 320
"""Pixels. A larger crop is shrunk, which keeps a track's entry to some tens of kilobytes."""

MARGIN = 0.06
"""Of the box's longer side, all round, so that heads and feet are not clipped."""

APART_S = 0.8
"""Views closer in time than this are near copies: only the better is kept."""

BETTER = 1.15
"""How much better a view must be to be worth cutting."""


@dataclass(frozen=True, slots=True)
class Crop:
    frame: int
    box: Box
    """What was cut, in pixels of the full picture."""
    image: Image
    mask: Mask
    """At the image's size."""


class BestCrops:
    def __init__(self) -> None:
        self._kept: list[tuple[float, float, Crop]] = []  # quality, offset, crop; in time order
        self._earliest: list[Crop] = []

    def until(self, frame: int) -> list[Crop]:
        """Best first. A view far worse than the best, such as a sliver at the edge, is left out."""
        ranked = sorted(
            (kept for kept in self._kept if kept[2].frame <= frame), key=lambda kept: -kept[0]
        )
        best = [crop for quality, _, crop in ranked if quality >= ranked[0][0] / 5]
        return best or self._earliest  # views from after a cut may have displaced all others

    def offer(self, frame: Frame, mask: Mask, box: Box, quality: float) -> None:
        rival = None
        if self._kept and frame.offset_s - self._kept[-1][1] < APART_S:
            rival = len(self._kept) - 1
        elif len(self._kept) == CROPS_PER_TRACK:
            rival = min(range(CROPS_PER_TRACK), key=lambda index: self._kept[index][0])
        if rival is not None:
            if quality < BETTER * self._kept[rival][0]:
                return
            del self._kept[rival]
        self._kept.append((quality, frame.offset_s, cut_crop(frame, mask, box)))
        self._earliest = self._earliest or [self._kept[0][2]]


def cut_crop(frame: Frame, mask: Mask, box: Box) -> Crop:
    """Cut `box`, with a margin, from the full-size picture and from its smaller mask."""
    full_width, full_height = frame.picture.size
    margin = round(MARGIN * max(box[2:]))
    left, top = max(box[0] - margin, 0), max(box[1] - margin, 0)
    width = min(box[0] + box[2] + margin, full_width) - left
    height = min(box[1] + box[3] + margin, full_height) - top
    shrink = min(MAX_SIDE / max(width, height), 1)
    size = max(round(width * shrink), 1), max(round(height * shrink), 1)

    across, down = mask.shape[1] / full_width, mask.shape[0] / full_height
    step_x, step_y = across * width / size[0], down * height / size[1]
    to_mask = [
        [step_x, 0, across * left + (step_x - 1) / 2],
        [0, step_y, down * top + (step_y - 1) / 2],
    ]
    soft = cv2.warpAffine(
        mask,
        np.array(to_mask),
        size,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    cut = left, top, width, height
    _, hard = cv2.threshold(soft, 127, 255, cv2.THRESH_BINARY)
    return Crop(frame.index, cut, frame.picture.bgr(cut, size), hard)
