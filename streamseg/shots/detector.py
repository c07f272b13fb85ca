"""Frames in, finished shots out."""

import cv2

from streamseg.arrays import Plane, Planes
from streamseg.shots.settings import ShotSettings
from streamseg.shots.shot import EndedShot, Shot, Transition
from streamseg.video.frame import Frame


class ShotDetector:
    delay_s = 4.0

    def __init__(self, settings: ShotSettings, *, max_shot_s: float | None = None) -> None:
        self._threshold = settings.threshold or 0.12
        self._max_shot_s = max_shot_s
        self._previous: Plane | None = None
        self._open: tuple[int, float, Planes, Transition | None] | None = None
        self._end = (0, 0.0)

    def process(self, frame: Frame) -> list[EndedShot]:
        small = cv2.resize(frame.planes[0], (64, 36), interpolation=cv2.INTER_LINEAR)
        ended: list[EndedShot] = []
        cut = None
        if self._open and self._previous is not None:
            if cv2.norm(small, self._previous, cv2.NORM_L1) / small.size / 255 > self._threshold:
                cut = Transition("cut", frame.index, frame.index, 1.0)
            if cut or (self._max_shot_s and frame.offset_s - self._open[1] >= self._max_shot_s):
                ended = self._close(frame.index, frame.offset_s, cut)
        self._open = self._open or (frame.index, frame.offset_s, frame.planes, cut)
        self._previous = small
        self._end = (frame.index + 1, frame.offset_s + frame.duration_s)
        return ended

    def flush(self) -> list[EndedShot]:
        return self._close(*self._end, None)

    def _close(self, end: int, end_s: float, boundary: Transition | None) -> list[EndedShot]:
        if self._open is None:
            return []
        (start, start_s, planes, transition), self._open = self._open, None
        return [EndedShot(Shot(start, end, start_s, end_s, start, transition), planes, boundary)]
