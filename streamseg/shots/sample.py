"""The little that the detector remembers of a frame, and which frames it remembers."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from streamseg.arrays import Floats, Plane, Planes
from streamseg.shots.kernels import HEIGHT, MATCHED_HEIGHT, WIDTH, shrink
from streamseg.shots.shot import Transition
from streamseg.video.frame import Frame

BLACK = 20
"""Luma; a little above nominal black, to allow for noise."""

BLANK_CONTRAST = 2.0
"""Grey levels. A fade's last frame is flatter than this, and one line of small text is not."""

MIN_INTERVAL_S = 1 / 32
"""Faster video is thinned, so that cost and memory do not grow with the frame rate."""

MAX_INTERVAL_S = 0.2
"""A picture that has stood this long is a still scene, not a repeated frame."""

_REPEAT = 0.008
"""A frame whose mean change is below this share of its contrast is a recompressed repeat."""

_JUMP = 1.5
"""A step this many times the one before may be a cut, so thinning keeps its frame."""

_CENTRE = np.s_[8:28, 10:54]
"""Cells clear of black bars, logos, tickers and subtitles, which all outlast a fade."""


@dataclass(slots=True, eq=False)
class Sample:
    index: int
    offset_s: float
    thumbnail: Planes
    step: float = 0.0
    """The mean change since the sample before, in grey levels."""
    contrast: float = field(init=False)
    """The standard deviation of luma in the middle of the picture."""
    blank: bool = field(init=False)
    """Plain black or white, as in the depth of a fade."""
    _detail: Plane | None = None

    def __post_init__(self) -> None:
        level, spread = cv2.meanStdDev(self.thumbnail[0][_CENTRE])
        self.contrast = spread.item()
        self.blank = self.contrast < BLANK_CONTRAST and _is_plain(self.thumbnail, level.item())

    @property
    def detail(self) -> Plane:
        """Luma less its local mean, around 128: the structure, without lighting or black bars."""
        if self._detail is None:
            inside = _inside_bars(self.thumbnail[0])
            luma = self.thumbnail[0][inside]
            detail = np.full((HEIGHT, WIDTH), 128, np.uint8)
            detail[inside] = cv2.addWeighted(luma, 1, cv2.blur(luma, (5, 5)), -1, 128)
            self._detail = detail[:MATCHED_HEIGHT]
        return self._detail

    @property
    def layout(self) -> Floats:
        """(3, cells): a much coarser picture, which small movements hardly change."""
        stacked = self.thumbnail.reshape(-1, WIDTH)
        coarse = cv2.resize(cv2.resize(stacked, None, fx=0.5, fy=0.5), None, fx=0.5, fy=0.5)
        return coarse.reshape(3, -1).astype(np.float32)


class Boundary(NamedTuple):
    start: Sample
    """The first picture of the new shot."""
    transition: Transition


class Sampler:
    """Passes over frames that add nothing: repeats, and the surplus of a high frame rate."""

    def __init__(self) -> None:
        self._kept: Sample | None = None
        self._previous: Planes | None = None
        self._previous_step = math.inf

    def take(self, frame: Frame) -> Sample | None:
        thumbnail = np.empty((3, HEIGHT, WIDTH), np.uint8)
        shrink(frame.planes, thumbnail)
        kept, previous, self._previous = self._kept, self._previous, thumbnail
        change = 0.0
        if kept and previous is not None:
            change = mean_change(kept.thumbnail, thumbnail)
            step = change if previous is kept.thumbnail else mean_change(previous, thumbnail)
            jumped, self._previous_step = step > _JUMP * self._previous_step, step
            age_s = frame.offset_s - kept.offset_s
            if age_s < MIN_INTERVAL_S and not (jumped and step > 1):
                return None
            if age_s < MAX_INTERVAL_S - 1e-3 and change <= _REPEAT * kept.contrast:
                return None
        self._kept = Sample(frame.index, frame.offset_s, thumbnail, change)
        return self._kept


def mean_change(a: Planes, b: Planes) -> float:
    """The mean absolute difference of two thumbnails, in grey levels."""
    return cv2.norm(a.reshape(-1, WIDTH), b.reshape(-1, WIDTH), cv2.NORM_L1) / a.size


def _is_plain(thumbnail: Planes, level: float) -> bool:
    """Whether a picture with a flat middle is black or white, rather than a wall or the sky."""
    luma, chroma = thumbnail[0], thumbnail[1:][:, *_CENTRE]
    if 40 < level < 160 or cv2.norm(chroma.mean(axis=(1, 2)) - 128) > 10:
        return False
    plain = (abs(luma - np.float32(level)) < 3 * BLANK_CONTRAST) | (luma <= BLACK)
    return np.count_nonzero(plain) > 0.7 * plain.size


def _inside_bars(luma: Plane) -> tuple[slice, slice]:
    left, top, width, height = cv2.boundingRect((luma > BLACK).view(np.uint8))
    return _trim(top, height, HEIGHT), _trim(left, width, WIDTH)


def _trim(start: int, length: int, whole: int) -> slice:
    """Drop the cells that straddle a bar. What is lit over less than half is text on black."""
    if length == whole or 2 * length < whole:
        return slice(None)
    return slice(start + 1, start + length - 1)
