"""Frames in, finished shots out."""

import math
from collections import deque

import cv2
import numpy as np

from streamseg.arrays import Planes, Size
from streamseg.events import Shot, Transition
from streamseg.shots.blends import DELAY_S
from streamseg.shots.boundaries import BoundaryFinder
from streamseg.shots.criterion import Criterion
from streamseg.shots.keyframes import KeyframePool
from streamseg.shots.sample import Sample, Sampler
from streamseg.shots.settings import ShotSettings
from streamseg.shots.shot import EndedShot
from streamseg.shots.views import ViewCollector
from streamseg.video.frame import Frame


class ShotDetector:
    """Call `process` with every frame in order, then `flush`."""

    delay_s = DELAY_S
    """A shot is reported no later than with the first frame that is this far past its end.

    A cut between two pictures takes 0.3 s.
    """

    def __init__(self, settings: ShotSettings, *, max_shot_s: float | None = None) -> None:
        """A shot that would grow longer than `max_shot_s` is closed without a boundary."""
        self._criterion = Criterion(settings)
        self._max_shot_s = math.inf if max_shot_s is None else max_shot_s
        self._reset()

    def _reset(self) -> None:
        self._sampler = Sampler()
        self._finder = BoundaryFinder(self._criterion)
        self._keyframes = KeyframePool(self.delay_s)
        self._views = ViewCollector()
        self._recent: deque[Sample] = deque()
        self._start: Sample | None = None
        self._transition: Transition | None = None
        self._end = 0, 0.0
        self._size: Size = 1, 1

    def process(self, frame: Frame) -> list[EndedShot]:
        if sample := self._sampler.take(frame):
            self._finder.add(sample)
            self._keyframes.consider(sample, frame.planes)
            self._recent.append(sample)
            self._start = self._start or sample
        self._end = frame.index + 1, frame.offset_s + frame.duration_s
        self._size = frame.planes.shape[2], frame.planes.shape[1]
        return self._release(frame.offset_s, self._end[1])

    def flush(self) -> list[EndedShot]:
        """End the video. The detector is then ready for another."""
        ended = self._release(math.inf, self._end[1])
        if self._start:
            ended.append(self._close(self._start, *self._end, None))
        self._reset()
        return ended

    def _release(self, now_s: float, end_s: float) -> list[EndedShot]:
        ended = []
        for start, transition in self._finder.release(now_s):
            ended += self._settle(start.offset_s, start.offset_s)
            ended += self._begin(start, transition)
        # A forced close waits out the delay, so that no boundary can turn up before it.
        return ended + self._settle(now_s - self.delay_s + 1e-6, end_s)

    def _settle(self, settled_s: float, end_s: float) -> list[EndedShot]:
        """Give each settled sample to its shot, or start one where the limit would be passed."""
        ended, recent = [], self._recent
        while self._start and recent and recent[0].offset_s < settled_s:
            sample = recent.popleft()
            next_s = recent[0].offset_s if recent else end_s
            if next_s - self._start.offset_s > self._max_shot_s + 1e-6:
                ended += self._begin(sample, None)
            self._views.add(sample)
        return ended

    def _begin(self, start: Sample, transition: Transition | None) -> list[EndedShot]:
        previous = self._start
        if previous is None or start.index <= previous.index:
            return []
        if transition and transition.first_frame <= previous.index:
            transition = transition.model_copy(update={"first_frame": previous.index + 1})
        ended = self._close(previous, start.index, start.offset_s, transition)
        self._start, self._transition = start, transition
        if transition and transition.kind != "cut":
            self._keyframes.skip_to(transition.last_frame + 1)
        return [ended]

    def _close(
        self, start: Sample, end_frame: int, end_s: float, boundary: Transition | None
    ) -> EndedShot:
        into = self._transition
        clear = range(
            into.last_frame + 1 if into and into.kind != "cut" else start.index,
            boundary.first_frame if boundary else end_frame,
        )
        keyframes = self._keyframes.take(end_frame, clear) or self._stand_in(start)
        shot = Shot(
            start_frame=start.index,
            end_frame=end_frame,
            start_s=start.offset_s,
            end_s=end_s,
            key_frame=next(iter(keyframes)),
            key_frames=tuple(sorted(keyframes)),
            transition=into,
        )
        return EndedShot(shot, keyframes, self._views.take(start), boundary)

    def _stand_in(self, start: Sample) -> dict[int, Planes]:
        """For a shot of which no picture was kept, as a blank one: its first thumbnail."""
        return {start.index: np.stack([cv2.resize(p, self._size) for p in start.thumbnail])}
