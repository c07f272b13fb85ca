"""The motion stages of one source, started afresh when its picture changes size."""

import numpy as np

from streamseg.arrays import Mask, Size
from streamseg.events import SourceTampered
from streamseg.motion.foreground.detector import ForegroundDetector
from streamseg.motion.objects import Objects
from streamseg.motion.report import Report
from streamseg.motion.settings import MotionSettings
from streamseg.motion.tamper import TamperDetector
from streamseg.run import Run
from streamseg.video.frame import Frame
from streamseg.video.polygons import fill_polygons


class MotionDetector:
    def __init__(self, run: Run, settings: MotionSettings, *, live: bool) -> None:
        self.objects = Objects(run, settings)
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
        return self._foreground.process(frame.planes, frame.offset_s).mask

    def _start(self, frame: Frame) -> None:
        ignore = None
        if areas := self._settings.ignore + frame.picture.hidden:
            ignore = np.zeros_like(frame.planes[0])
            fill_polygons(ignore, areas, 255)
        self._size = frame.picture.size
        self._foreground = ForegroundDetector(self._settings, ignore)
        self._tamper = TamperDetector(ignore, live=self._live)
