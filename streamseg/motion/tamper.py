"""Noticing a camera that has been covered, blinded, defocused or turned.

The usual view is remembered as a coarse map of edges. Its correlation with the current map does
not change with the light, and falls when the view is lost.
"""

import math
from typing import Literal, NamedTuple

import cv2
import numpy as np

from streamseg.arrays import Floats, Mask, Plane
from streamseg.motion.track import rate

Kind = Literal["covered", "blinded", "defocused", "turned"]

EVERY_S = 0.5
"""Between looks."""

PERSIST_S = 2.0
"""How long the view must stay lost: a passing lorry or an exposure step takes less."""

FIRST_VIEW_S, LATER_VIEW_S = 2.0, 60.0
"""How long a view must hold to count as the usual one. A later view must prove more, or every
cut of a film would be a turned camera."""

LEARN_S = 30.0
"""Time constant of the usual view: it follows dusk, and not a hand."""

GRID = 64, 48
"""Cells of the edge map: coarse enough that shake stays within a cell or so."""

SAME_VIEW = 0.4
"""The correlation of edge maps from which they show the same place."""

SOFT = 0.5
"""The share of the usual sharpness under which the lens is out of focus."""

BLANK = 0.2
"""The share of the usual edge strength under which a lost view shows nothing."""

MIN_EDGES = 1.0
"""Mean edge strength, in grey levels, under which there is no view to lose."""

GLARE = 200
"""Mean luma from which a lost view is blinded."""


class _View(NamedTuple):
    edges: Floats
    strength: float
    sharpness: float
    """Fine detail over coarse detail, along the edges: independent of contrast."""

    def towards(self, other: "_View", weight: float) -> "_View":
        return _View(
            self.edges + (other.edges - self.edges) * weight,
            self.strength + (other.strength - self.strength) * weight,
            self.sharpness + (other.sharpness - self.sharpness) * weight,
        )


class TamperDetector:
    def __init__(self, ignore: Mask | None = None) -> None:
        self._watched = np.ones(GRID[::-1], bool)
        if ignore is not None and not ignore.all():
            self._watched = cv2.resize(ignore, GRID, interpolation=cv2.INTER_AREA) < 255
        self._usual: _View | None = None
        self._new: _View | None = None  # a view that may become the usual one
        self._new_since_s = self._usual_seen_s = 0.0
        self._proof_s = FIRST_VIEW_S
        self._looked_s = -math.inf
        self._reported = False

    def process(self, luma: Plane, offset_s: float) -> Kind | None:
        """What has happened to the camera, once each time."""
        if offset_s - self._looked_s < EVERY_S:
            return None
        self._looked_s = offset_s
        view = self._look(luma)
        if self._usual and not _fault(self._usual, view):
            self._usual = self._usual.towards(view, rate(EVERY_S, LEARN_S))
            self._usual_seen_s, self._new, self._reported = offset_s, None, False
            return None
        self._consider(view, offset_s)
        if self._reported or not self._usual or offset_s - self._usual_seen_s <= PERSIST_S:
            return None
        self._reported = True
        fault = _fault(self._usual, view)
        return "blinded" if fault != "defocused" and luma.mean() > GLARE else fault

    def _consider(self, view: _View, offset_s: float) -> None:
        if view.strength < MIN_EDGES:
            self._new = None
        elif self._new is None or _fault(self._new, view):
            if self._new:
                self._proof_s = LATER_VIEW_S
            self._new, self._new_since_s = view, offset_s
        elif offset_s - self._new_since_s >= self._proof_s:
            self._usual, self._usual_seen_s, self._proof_s = view, offset_s, LATER_VIEW_S

    def _look(self, luma: Plane) -> _View:
        smooth = cv2.blur(luma, (3, 3))  # sensor noise is not detail
        smoother = cv2.blur(smooth, (5, 5))
        fine, coarse = (
            cv2.absdiff(smooth, smoother),
            cv2.absdiff(smoother, cv2.blur(smoother, (15, 15))),
        )
        edges, detail = (
            cv2.resize(cv2.blur(plane, (5, 5)), GRID)[self._watched].astype(np.float32)
            for plane in (coarse, fine)
        )
        sharpness = float(detail @ edges) / (float(edges @ edges) + 1)
        return _View(np.sqrt(edges), float(edges.mean()), sharpness)


def _fault(usual: _View, view: _View) -> Kind | None:
    first, second = usual.edges - usual.edges.mean(), view.edges - view.edges.mean()
    likeness = first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-6)
    blank = view.strength < BLANK * usual.strength
    if likeness < SAME_VIEW and blank:
        return "covered"
    if view.sharpness < SOFT * usual.sharpness and not blank:
        return "defocused"
    return "turned" if likeness < SAME_VIEW else None
