"""Noticing a camera that has been covered, blinded, defocused or turned.

The usual view is remembered as a coarse map of edges. Its correlation with the current map does
not change with the light, and falls when the view is lost.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import cv2
import numpy as np

from streamseg.arrays import Floats, Mask, Plane

Kind = Literal["covered", "blinded", "defocused", "turned"]

EVERY_S = 0.5
"""Between looks."""

PERSIST_S = 2.0
"""How long the view must stay lost: a passing lorry or an exposure step takes less."""

SWINGING_S = 10.0
"""The same for a turned camera that does not come to rest."""

FIRST_VIEW_S, LATER_VIEW_S = 3.5, 30.0
"""How long a view must be known before its loss counts. One that follows a loss must prove more,
or every cut of a film would be a turned camera."""

STEADY = 0.7
"""The share of looks that must have shown the usual view: in a film, few do."""

MEMORY_LOOKS = 60
"""The usual view is a moving average over this many: it follows dusk, and not a hand."""

GIVE_UP_S = 60.0
"""After a loss this long, whatever the camera now shows is learnt instead."""

GRID = 64, 48
"""Cells of the maps: coarse enough that shake stays within a cell or so."""

SAME_EDGES, SAME_SHADES = 0.4, 0.7
"""The correlations from which two maps show the same place."""

TILES, INTACT_TILES = 4, 4
"""The picture is also compared in 4 × 4 tiles. With 4 intact, it is only partly hidden."""

SOFT = 0.45
"""The share of the usual fine detail under which the lens is out of focus."""

BLANK = 0.3
"""The share of the usual edge strength under which a lost view shows nothing."""

MIN_EDGES = 0.3
"""Mean edge strength, in grey levels, under which there is no view to lose."""

GLARE, BLACK = 200, 16
"""Mean luma from which a lost view is blinded, and that of no light at all."""


class _View(NamedTuple):
    """Each is a flat map of the watched cells, in grey levels."""

    shades: Floats
    edges: Floats
    detail: Floats


@dataclass(slots=True)
class _Loss:
    view: _View
    """What is shown in place of the usual view."""
    since_s: float
    reported: bool = False


class TamperDetector:
    def __init__(self, ignore: Mask | None = None, *, live: bool = False) -> None:
        """Unless it is `live`, the source may be an edited film."""
        self._live = live
        self._watched = np.ones(GRID[::-1], bool)
        if ignore is not None and not ignore.all():
            self._watched = cv2.resize(ignore, GRID, interpolation=cv2.INTER_AREA) < 255
        rows, columns = np.nonzero(self._watched)
        self._tiles = rows * TILES // GRID[1] * TILES + columns * TILES // GRID[0]
        self._usual: _View | None = None
        self._looks, self._steadiness = 0, 1.0
        self._proof_s, self._known_from_s = FIRST_VIEW_S, math.inf
        self._looked_s = self._seen_s = -math.inf
        self._lost: _Loss | None = None

    def process(self, luma: Plane, offset_s: float) -> Kind | None:
        """What has happened to the camera, once each time."""
        if offset_s - self._looked_s < EVERY_S:
            return None
        self._looked_s = offset_s
        view = self._look(luma)
        if self._usual is None:
            self._usual, self._looks, self._known_from_s = view, 0, offset_s + self._proof_s
        fault = self._fault(self._usual, view)
        is_known = self._seen_s >= self._known_from_s and self._steadiness >= STEADY
        if not (fault and is_known and self._usual.edges.mean() >= MIN_EDGES):
            self._learn(self._usual, view, is_usual=not fault)
            self._seen_s, self._lost = offset_s, None
            return None

        lost = self._lost = self._lost or _Loss(view, offset_s)
        if fault == "turned" and self._fault(lost.view, view):
            if not self._live and offset_s - lost.since_s > 2 * EVERY_S:
                self._forget()  # one still view has given way to another: these are shots
                return None
            lost.view, lost.since_s = view, offset_s
        lost_s = offset_s - self._seen_s
        is_lasting = offset_s - lost.since_s >= PERSIST_S or (self._live and lost_s >= SWINGING_S)
        if is_lasting and not lost.reported:
            lost.reported = True
            return fault
        if lost_s > GIVE_UP_S:
            self._forget()
        return None

    def note_boundary(self, offset_s: float) -> None:
        """A file is an edited film if a shot ends before its view is known, or while it is lost."""
        is_second = self._lost and not self._lost.reported and offset_s > self._seen_s + 2 * EVERY_S
        if not self._live and (offset_s < self._known_from_s or is_second):
            self._forget()

    def _forget(self) -> None:
        self._usual, self._proof_s = None, LATER_VIEW_S

    def _learn(self, usual: _View, view: _View, *, is_usual: bool) -> None:
        self._looks += 1
        weight = 1 / min(self._looks, MEMORY_LOOKS)
        self._usual = _View(*(u + (v - u) * weight for u, v in zip(usual, view, strict=True)))
        self._steadiness += (is_usual - self._steadiness) * weight

    def _look(self, luma: Plane) -> _View:
        smooth = cv2.blur(luma, (3, 3))  # sensor noise is not detail
        smoother = cv2.blur(smooth, (5, 5))
        detail = cv2.resize(cv2.blur(cv2.absdiff(smooth, smoother), (5, 5)), GRID)
        shades = cv2.resize(smoother, GRID).astype(np.float32)
        edges = cv2.blur(cv2.absdiff(shades, cv2.blur(shades, (3, 3))), (2, 2))
        return _View(*(m[self._watched].astype(np.float32) for m in (shades, edges, detail)))

    def _fault(self, usual: _View, view: _View) -> Kind | None:
        if _correlation(usual.shades, view.shades) > SAME_SHADES:
            # Less light takes detail away too, but no faster than it takes brightness or contrast.
            brightness = (view.shades.mean() - BLACK) / max(usual.shades.mean() - BLACK, 1)
            gain = min(brightness, view.shades.std() / (usual.shades.std() + 1e-6), 1)
            if (
                gain > BLANK
                and view.detail @ usual.detail < SOFT * gain * usual.detail @ usual.detail
            ):
                return "defocused"
        is_blank = view.edges.mean() < BLANK * usual.edges.mean()
        is_glare = view.shades.mean() > GLARE
        if is_blank and is_glare:
            return "blinded"
        first, second = np.sqrt(usual.edges), np.sqrt(view.edges)
        if _correlation(first, second) >= SAME_EDGES:
            return None
        tiles = (self._tiles == tile for tile in np.unique(self._tiles))
        if sum(_correlation(first[t], second[t]) > SAME_SHADES for t in tiles) >= INTACT_TILES:
            return None
        if is_glare and view.shades.mean() > 1.2 * usual.shades.mean():
            return "blinded"
        return (
            "covered"
            if np.median(view.edges) < BLANK * usual.edges.mean() / 2 or is_blank
            else "turned"
        )


def _correlation(first: Floats, second: Floats) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-6))
