"""Collects the signatures by which any frame of a shot can be found."""

import math

import numpy as np

from streamseg.appearance.description import VIEWS, Description
from streamseg.appearance.view import describe_view
from streamseg.arrays import Floats
from streamseg.shots.sample import Sample

MAX_VIEWS = 512
"""Of one shot. When they run out, they are spread more thinly."""

_FIRST_RADIUS, _USUAL_RADIUS, _RADIUS_STEP = 0.3, 0.6, 0.04
"""A picture further than this from every view so far is a new view. The radius grows with each:
a steady shot needs close views to tell it from another take, and a moving one can do without."""

_THINNING = 1.15
"""The radius grows by this much when the views run out."""

_CHANGE = 0.05
"""Until its steps add up to this share of its contrast, a picture is not worth describing again."""


class ViewCollector:
    """Call `add` with each sample of a shot, then `take`."""

    def __init__(self) -> None:
        self._vectors = np.empty((MAX_VIEWS, VIEWS.dimensions), np.float32)
        self._frames = np.empty(MAX_VIEWS, np.int64)
        self._reset()

    def _reset(self) -> None:
        self._count, self._radius, self._change = 0, _FIRST_RADIUS, math.inf

    def add(self, sample: Sample) -> None:
        self._change += sample.step
        if self._change < _CHANGE * (sample.contrast + 1):
            return
        self._change = 0.0
        if self._keep_if_new(sample.index, describe_view(sample.thumbnail)):
            if self._radius < _USUAL_RADIUS:
                self._radius += _RADIUS_STEP
            while self._count == MAX_VIEWS:
                self._thin()

    def take(self, start: Sample) -> Description:
        """The description of the shot that began with `start`."""
        if not self._count:
            self.add(start)
        taken = Description.of(VIEWS, self._frames[: self._count], self._vectors[: self._count])
        self._reset()
        return taken

    def _keep_if_new(self, frame: int, vector: Floats) -> bool:
        count = self._count
        if count and (self._vectors[:count] @ vector).max() > 1 - self._radius**2 / 2:
            return False
        self._frames[count], self._vectors[count] = frame, vector
        self._count += 1
        return True

    def _thin(self) -> None:
        self._radius *= _THINNING
        self._count = 0
        for frame, vector in zip(self._frames.tolist(), self._vectors.copy(), strict=True):
            self._keep_if_new(frame, vector)
