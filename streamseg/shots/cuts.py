"""Marks each picture as a cut or not, once the pictures just after it are known."""

import math

from streamseg.shots.criterion import Criterion
from streamseg.shots.fades import find_dip
from streamseg.shots.links import CONTEXT_S, FLASH_S
from streamseg.shots.sample import Sample

MIN_SHOT_S = 0.06
"""Two frames at 30 a second. Anything briefer is a damaged or blended frame."""

_TURMOIL_S = 0.2
"""Two cuts this close, with nothing but large steps between them, are one rapid transition."""

_KEPT_BEHIND = 10
"""Samples: the context at the thinned frame rate."""


class CutFinder:
    def __init__(self, criterion: Criterion) -> None:
        self._criterion = criterion
        self._samples: list[Sample] = []
        self._next = 0
        self._last_cut_s = -math.inf

    def add(self, sample: Sample) -> None:
        self._samples.append(sample)
        # A quick fade can turn round between two frames, so that none of them is quite blank.
        if dip := find_dip(self._samples, self._next):
            dip.blank = True

    def release(self, now_s: float) -> list[tuple[Sample, float | None]]:
        """The samples that have waited long enough, each with its confidence if it is a cut."""
        samples, released = self._samples, []
        while self._next < len(samples) and samples[self._next].offset_s + CONTEXT_S <= now_s:
            released.append((samples[self._next], self._judge(self._next)))
            if self._next < _KEPT_BEHIND:
                self._next += 1
            else:
                del samples[0]
        return released

    def _judge(self, i: int) -> float | None:
        samples = self._samples
        offset_s = samples[i].offset_s
        if i == 0 or offset_s - self._last_cut_s < MIN_SHOT_S:
            return None
        confidence = self._criterion.cut_confidence(samples, i)
        if confidence < 0.5:
            return None
        # The steep steps beside a blank picture belong to its fade.
        if any(s.blank and abs(s.offset_s - offset_s) <= FLASH_S for s in samples):
            return None
        between = [s.step for s in samples[:i] if s.offset_s > self._last_cut_s]
        close = offset_s - self._last_cut_s <= _TURMOIL_S
        if close and between and min(between) > samples[i].step / 2:
            return None
        self._last_cut_s = offset_s
        return confidence
