"""The motion stages of one source, started afresh when its picture changes size."""

import math

import numpy as np

from streamseg.arrays import Mask, Size
from streamseg.events import SourceTampered, Transition
from streamseg.motion.foreground.detector import ForegroundDetector
from streamseg.motion.objects import Objects
from streamseg.motion.report import Report
from streamseg.motion.settings import MotionSettings
from streamseg.motion.tamper import TamperDetector
from streamseg.run import Run
from streamseg.video.frame import Frame
from streamseg.video.polygons import fill_polygons

GRADUAL_S = 1.0
"""How long before its middle a gradual transition may trip the guard."""


class MotionDetector:
    def __init__(self, run: Run, settings: MotionSettings, *, live: bool) -> None:
        self.objects = Objects(run, settings, lambda box: self._foreground.doubts(box[:4]))
        self._unsettled_s = -math.inf
        self._run, self._settings, self._live = run, settings, live
        self._size: Size | None = None
        self._foreground: ForegroundDetector
        self._tamper: TamperDetector

    def subtract(self, frame: Frame, report: Report) -> Mask:
        """The frame's foreground, for `objects`. It is empty while the whole picture changes."""
        if frame.picture.size != self._size:
            self.objects.flush(report)
            self._start(frame)
        if self._settings.tamper and (
            kind := self._tamper.process(frame.planes[0], frame.offset_s)
        ):
            report.events.append(self._run.event(SourceTampered, frame.moment, kind=kind))
        found = self._foreground.process(frame.planes, frame.offset_s)
        if not found.settled:
            self._unsettled_s = frame.offset_s
        return found.mask

    def new_shot(self, start_s: float, into: Transition, report: Report) -> None:
        """End the tracks of the shot before. A lorry that passes close looks like a wipe, so a
        gradual transition counts only if the background was lost as well."""
        if into.kind == "cut":
            self._tamper.note_boundary(start_s)
        if into.kind == "cut" or self._unsettled_s >= start_s - GRADUAL_S:
            self.objects.end_before(start_s - 1e-6, report)  # a shot's times are rounded

    def _start(self, frame: Frame) -> None:
        ignore = None
        if areas := self._settings.ignore + frame.picture.hidden:
            ignore = np.zeros_like(frame.planes[0])
            fill_polygons(ignore, areas, 255)
        self._size = frame.picture.size
        self._foreground = ForegroundDetector(self._settings, ignore)
        self._tamper = TamperDetector(ignore, live=self._live)
