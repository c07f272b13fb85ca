"""One object's dealings with the operator's zones and lines."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from streamseg.arrays import Floats
from streamseg.motion.settings import Line, MotionSettings
from streamseg.settings import Point, Polygon

MARGIN = 0.01
"""In fractions of the picture: how far past an edge an object must be. Without it, one that
stands on the edge would cross with every flicker of its box."""


@dataclass(frozen=True, slots=True)
class Entered:
    zone: str


@dataclass(frozen=True, slots=True)
class Left:
    zone: str
    dwell_s: float


@dataclass(frozen=True, slots=True)
class Crossed:
    line: str
    rightward: bool


class Places:
    def __init__(self, settings: MotionSettings) -> None:
        self._settings = settings
        self._inside_since_s: dict[str, float] = {}
        self._entered: list[str] = []
        self._sides: dict[str, tuple[float, float]] = {}  # across and along, when last clear

    def move(self, foot: Point, offset_s: float) -> Iterator[Entered | Left | Crossed]:
        for name, zone in self._settings.zones.items():
            depth = cv2.pointPolygonTest(_contour(zone.polygon), foot, measureDist=True)
            if depth >= 0:
                since_s = self._inside_since_s.setdefault(name, offset_s)
                if name not in self._entered and offset_s - since_s >= zone.dwell_s:
                    self._entered.append(name)
                    yield Entered(name)
            elif depth < -MARGIN:
                yield from self._leave(name, offset_s)
        for name, line in self._settings.lines.items():
            across, along = _against(line, foot)
            can_go_further = min(foot) > 0 and max(foot) < 1
            if abs(across) < MARGIN and can_go_further and name in self._sides:
                continue
            last_across, last_along = self._sides.get(name, (across, along))
            self._sides[name] = across, along
            if across * last_across < 0:
                share = last_across / (last_across - across)
                if 0 <= last_along + share * (along - last_along) <= 1:
                    yield Crossed(name, rightward=across > 0)

    def vanish(self, offset_s: float) -> Iterator[Left]:
        for name in list(self._entered):
            yield from self._leave(name, offset_s)

    def _leave(self, name: str, offset_s: float) -> Iterator[Left]:
        since_s = self._inside_since_s.pop(name, offset_s)
        if name in self._entered:
            self._entered.remove(name)
            yield Left(name, max(offset_s - since_s, 0))


@lru_cache(maxsize=4096)
def _contour(polygon: Polygon) -> Floats:
    return np.array(polygon, np.float32)


def _against(line: Line, point: Point) -> tuple[float, float]:
    """A point's distance to the right of a line, and its place along it from 0 to 1."""
    dx, dy = line.end[0] - line.start[0], line.end[1] - line.start[1]
    x, y = point[0] - line.start[0], point[1] - line.start[1]
    length = math.hypot(dx, dy)
    return (dx * y - dy * x) / length, (dx * x + dy * y) / length**2
