"""The little that the detector remembers of a frame, and which frames it remembers."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from streamseg.arrays import Floats, Ints, Plane, Planes
from streamseg.events import Transition
from streamseg.shots.kernels import HEIGHT, MATCHED_HEIGHT, WIDTH, shrink
from streamseg.video.frame import Frame

BLACK = 20
"""Luma; a little above nominal black, to allow for noise."""

BLANK_CONTRAST = 2.0
"""Grey levels. A fade's last frame is flatter than this, and one line of small text is not."""

_DARK, _LIGHT, _NEUTRAL = 40, 160, 10
"""Fades go to luma below the first or above the second, with chroma this close to grey."""

_PLAIN_SHARE = 0.7
"""Of a blank picture, with its bars; the rest may be logos and captions."""

_ARRIVAL = 12
"""Grey levels: more than noise, or the ringing around a logo."""

MIN_INTERVAL_S = 1 / 32
"""Faster video is thinned, so that cost and memory do not grow with the frame rate."""

MAX_INTERVAL_S = 0.2
"""A picture that has stood this long is a still scene, not a repeated frame."""

_REPEAT = 0.008
"""A frame whose mean change is below this share of its contrast is a recompressed repeat."""

_JUMP = 1.5
"""A step this many times the one before may be a cut, so thinning keeps its frame."""

_BINS = [10, 8, 8]
_RANGES = [0, 256, 92, 164, 92, 164]
"""Of Y, U and V. Nearly all natural colour lies this close to grey; the rest joins the end bins."""

_CLAMP = np.arange(256).clip(92, 163).astype(np.uint8)

CENTRE = np.s_[8:28, 10:54]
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
    blank: bool = False
    """Plain black or white, as in the depth of a fade."""
    _detail: Plane | None = None
    _histogram: Ints | None = None

    def __post_init__(self) -> None:
        self.contrast = cv2.meanStdDev(self.thumbnail[0][CENTRE])[1].item()

    @property
    def histogram(self) -> Ints:
        """The count of cells in each bin of Y, U and V."""
        if self._histogram is None:
            y, u, v = self.thumbnail
            planes = [y, cv2.LUT(u, _CLAMP), cv2.LUT(v, _CLAMP)]
            counts = cv2.calcHist(planes, [0, 1, 2], None, _BINS, _RANGES)
            self._histogram = counts.ravel().astype(np.uint16)
        return self._histogram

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
        self._plain = False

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
        sample = self._kept = Sample(frame.index, frame.offset_s, thumbnail, change)
        was_plain, self._plain = self._plain, _is_plain(sample)
        # A lone object that leaves the middle of a plain ground has not faded, then or later.
        if self._plain and kept:
            sample.blank = kept.blank if was_plain else not _something_arrived(kept, sample)
        else:
            sample.blank = self._plain
        return sample


def mean_change(a: Planes, b: Planes) -> float:
    """The mean absolute difference of two thumbnails, in grey levels."""
    return cv2.norm(a.reshape(-1, WIDTH), b.reshape(-1, WIDTH), cv2.NORM_L1) / a.size


def _is_plain(sample: Sample) -> bool:
    """Whether the picture is flat black or white, rather than a wall, a road or the sky."""
    if sample.contrast >= BLANK_CONTRAST:
        return False
    y, u, v = (cv2.mean(plane[CENTRE])[0] for plane in sample.thumbnail)
    if _DARK < y < _LIGHT or math.hypot(u - 128, v - 128) > _NEUTRAL:
        return False
    luma = sample.thumbnail[0]
    plain = (abs(luma - np.float32(y)) < 2 * BLANK_CONTRAST) | (luma <= BLACK)
    return bool(np.count_nonzero(plain) > _PLAIN_SHARE * plain.size)


def _something_arrived(old: Sample, plain: Sample) -> bool:
    """Whether any cell above the captions stands out from the ground more than it did."""
    ground = np.float32(cv2.mean(plain.thumbnail[0][CENTRE])[0])
    then, now = (s.thumbnail[0, :MATCHED_HEIGHT].astype(np.float32) for s in (old, plain))
    return bool(np.any(abs(now - ground) - abs(then - ground) > _ARRIVAL))


def _inside_bars(luma: Plane) -> tuple[slice, slice]:
    left, top, width, height = cv2.boundingRect((luma > BLACK).view(np.uint8))
    return _trim(top, height, HEIGHT), _trim(left, width, WIDTH)


def _trim(start: int, length: int, whole: int) -> slice:
    """Drop the cells that straddle a bar. What is lit over less than half is text on black."""
    if length == whole or 2 * length < whole:
        return slice(None)
    return slice(start + 1, start + length - 1)
