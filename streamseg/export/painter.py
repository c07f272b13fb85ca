"""Drawing masks, tracks, zones, lines and boundaries on a picture."""

import colorsys
from collections import Counter, deque
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import ArrayLike

from streamseg.arrays import Image, Ints, Mask
from streamseg.events import Event, LineCrossed, ShotBoundary, SourceTampered, ZoneEntered, ZoneLeft
from streamseg.motion.report import Sighting
from streamseg.motion.settings import MotionSettings
from streamseg.settings import Point
from streamseg.video.frame import Frame

NOTICE_S = 0.5
"""How long a boundary or a tamper alarm stays on the picture."""

TRAIL_FRAMES = 40

_Colour = tuple[int, int, int]
_MASK, _ZONE, _LINE, _ALARM = (80, 255, 80), (255, 200, 0), (0, 220, 255), (60, 60, 255)
_IGNORED, _TEXT = (170, 170, 170), (255, 255, 255)


@dataclass(slots=True)
class Findings:
    """What is known about one frame."""

    frame: Frame
    mask: Mask | None
    sightings: list[Sighting] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)


class _Pen:
    """Takes fractions of the picture, and draws as boldly at any size."""

    def __init__(self, image: Image) -> None:
        self._image = image
        self._size = image.shape[1], image.shape[0]
        self._scale = max(max(self._size) / 960, 0.75)

    def path(
        self, points: ArrayLike, colour: _Colour, *, closed: bool = False, weight: int = 2
    ) -> None:
        cv2.polylines(self._image, [self._pixels(points)], closed, colour, self._width(weight))

    def arrow(self, start: Point, end: Point, colour: _Colour) -> None:
        first, second = self._pixels((start, end)).tolist()
        cv2.arrowedLine(self._image, first, second, colour, self._width(2), tipLength=0.05)

    def label(self, text: str, above: Point, colour: _Colour) -> None:
        font, scale = cv2.FONT_HERSHEY_SIMPLEX, 0.5 * self._scale
        (width, height), below = cv2.getTextSize(text, font, scale, 1)
        x, y = self._pixels(above).tolist()
        x, y = max(min(x, self._size[0] - width - 4), 0), max(y, height + below + 2)
        cv2.rectangle(self._image, (x, y - height - below - 2), (x + width + 4, y), colour, -1)
        cv2.putText(self._image, text, (x + 2, y - below), font, scale, (0, 0, 0), 1, cv2.LINE_AA)

    def _pixels(self, points: ArrayLike) -> Ints:
        pixels: Ints = np.multiply(points, self._size).astype(np.int32)
        return pixels

    def _width(self, weight: int) -> int:
        return round(weight * self._scale)


class Painter:
    def __init__(self, settings: MotionSettings) -> None:
        self._settings = settings
        self._shot = 1
        self._notice, self._notice_until_s = "", 0.0
        self._occupants: Counter[str] = Counter()
        self._crossings: Counter[tuple[str, str]] = Counter()
        self._trails: dict[int, deque[Point]] = {}

    def paint(self, image: Image, found: Findings) -> None:
        frame = found.frame
        for event in found.events:
            self._note(event, frame.offset_s)
        pen = _Pen(image)
        if found.mask is not None:
            contours, _ = cv2.findContours(found.mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
            for contour in contours:
                pen.path(
                    (contour[:, 0] + 0.5) / found.mask.shape[::-1], _MASK, closed=True, weight=1
                )
        self._paint_places(pen)
        self._paint_tracks(pen, found)
        status = f"frame {frame.index}  {frame.offset_s:.2f} s  shot {self._shot}"
        pen.label(status, (0, 1), _TEXT)
        if frame.offset_s < self._notice_until_s:
            pen.path([(0, 0), (1, 0), (1, 1), (0, 1)], _ALARM, closed=True, weight=8)
            pen.label(self._notice, (0, 0), _ALARM)

    def _note(self, event: Event, offset_s: float) -> None:
        match event:
            case ShotBoundary():
                self._shot += 1
                self._notice, self._notice_until_s = event.transition.kind, offset_s + NOTICE_S
            case SourceTampered():
                self._notice, self._notice_until_s = event.kind, offset_s + NOTICE_S
            case ZoneEntered():
                self._occupants[event.zone] += 1
            case ZoneLeft():
                self._occupants[event.zone] -= 1
            case LineCrossed():
                self._crossings[event.line, event.direction] += 1

    def _paint_places(self, pen: _Pen) -> None:
        for polygon in self._settings.ignore:
            pen.path(polygon, _IGNORED, closed=True)
            pen.label("ignored", polygon[0], _IGNORED)
        for name, zone in self._settings.zones.items():
            colour = _ALARM if self._occupants[name] else _ZONE
            pen.path(zone.polygon, colour, closed=True)
            pen.label(f"{name}: {self._occupants[name]}", zone.polygon[0], colour)
        for name, line in self._settings.lines.items():
            pen.arrow(line.start, line.end, _LINE)
            left, right = (self._crossings[name, side] for side in ("left", "right"))
            pen.label(f"{name}: left {left}, right {right}", line.start, _LINE)

    def _paint_tracks(self, pen: _Pen, found: Findings) -> None:
        trails = {}
        for _, number, box in found.sightings:
            x, y, width, height = np.divide(box, found.frame.picture.size * 2)
            # Steps of the golden angle keep neighbouring numbers far apart in hue.
            red, green, blue = colorsys.hsv_to_rgb(number * 0.382 % 1, 0.65, 255)
            colour = int(blue), int(green), int(red)
            trails[number] = self._trails.get(number) or deque(maxlen=TRAIL_FRAMES)
            trails[number].append((x + width / 2, y + height))
            pen.path(trails[number], colour, weight=1)
            corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
            pen.path(corners, colour, closed=True)
            pen.label(str(number), (x, y), colour)
        self._trails = trails
