"""Puts cuts, fades and blends in one order, so that each transition is reported once."""

import math

from streamseg.events import Transition
from streamseg.shots.blends import BlendFinder
from streamseg.shots.criterion import Criterion
from streamseg.shots.cuts import CutFinder
from streamseg.shots.fades import MAX_FADE_IN_S, Gap
from streamseg.shots.links import CONTEXT_S
from streamseg.shots.sample import Boundary, Sample
from streamseg.shots.strip import LENGTH_S, Strip


class BoundaryFinder:
    """Cuts and blank pictures break the video into strips; blends are sought within a strip."""

    def __init__(self, criterion: Criterion) -> None:
        self._criterion = criterion
        self._cuts = CutFinder(criterion)
        self._strip = Strip()
        self._blends = BlendFinder(self._strip, criterion)
        self._gap: Gap | None = None

    def add(self, sample: Sample) -> None:
        self._cuts.add(sample)

    def release(self, now_s: float) -> list[Boundary]:
        """The boundaries that are certain by `now_s`, which is infinite at the video's end."""
        found = []
        for sample, confidence in self._cuts.release(now_s):
            found += self._advance(sample, confidence)
        if now_s == math.inf:
            return found + self._end_strip()
        self._blends.scan(now_s - CONTEXT_S)
        if self._gap:
            found += self._gap.cut_to_blank(now_s - CONTEXT_S)
            if self._gap.returned and now_s - self._gap.returned.offset_s >= MAX_FADE_IN_S:
                found += self._end_gap()
        if not self._gap:
            found += self._blends.release(now_s)
            self._strip.forget_before(now_s - CONTEXT_S - LENGTH_S)
        return found

    def _advance(self, sample: Sample, cut_confidence: float | None) -> list[Boundary]:
        found = []
        if self._gap and not self._gap.returned:
            if self._gap.hides(sample):
                return []
            found = self._gap.cut_to_blank(sample.offset_s)
        elif sample.blank:
            found = self._end_gap()
            gap = Gap(self._strip.samples, sample, self._criterion)
            found += self._end_strip(gap.before)
            self._gap = gap
            return found
        elif cut_confidence is not None:
            cut = Transition.of("cut", sample.index, sample.index, cut_confidence)
            found = [*self._end_strip(), Boundary(sample, cut)]
        self._strip.append(sample)
        return found

    def _end_gap(self) -> list[Boundary]:
        if not (self._gap and self._gap.returned):
            return []
        found, shown = self._gap.close(self._strip.samples)
        self._strip.forget_before(shown.offset_s)
        self._gap = None
        return found

    def _end_strip(self, last: Sample | None = None) -> list[Boundary]:
        """Decide all that is waiting. Samples after `last` belong to a fade out."""
        found = self._end_gap()
        if last:
            self._strip.forget_after(last.offset_s)
        self._blends.scan(math.inf)
        found += self._blends.release(math.inf)
        self._strip = Strip()
        self._blends = BlendFinder(self._strip, self._criterion)
        return found
