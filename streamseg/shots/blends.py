"""Finds dissolves and wipes: scores windows, keeps the best of each group, and fits its extent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from streamseg.arrays import Floats
from streamseg.events import Transition, TransitionKind
from streamseg.shots import weights
from streamseg.shots.blend_evidence import blend_evidence
from streamseg.shots.criterion import Criterion, probability
from streamseg.shots.sample import Boundary, Sample
from streamseg.shots.strip import Strip, context_s

DELAY_S = 3.0
"""No boundary is placed further back than this. It leaves the fit some room around `HOLD_S`."""

HOLD_S = 2.2
"""How long after its middle a window waits, in case a longer one around it scores better."""

_REFIT_MARGIN = 4
"""Samples on each side of a first fit."""

_RAMP_POSITIONS = 120
"""Starts and ends tried in a fit: one for every frame, at ordinary rates."""


@dataclass(frozen=True, slots=True)
class _Candidate:
    confidence: float
    kind: TransitionKind
    start_s: float
    middle_s: float
    end_s: float


class BlendFinder:
    """Reads a strip that someone else fills, and uses it up as far as each transition found."""

    def __init__(self, strip: Strip, criterion: Criterion) -> None:
        self._strip = strip
        self._criterion = criterion
        self._candidates: list[_Candidate] = []
        self._overdue_s = -math.inf

    def scan(self, until_s: float) -> None:
        for window in self._strip.windows(until_s):
            old, new = window.inside[0], window.inside[-1]
            evidence = blend_evidence(window)
            if evidence is None:
                continue
            dissolve = probability(evidence, weights.DISSOLVE)
            wipe = probability(evidence, weights.WIPE)
            if max(dissolve, wipe) >= 0.5 and self._criterion.separates(old, new):
                kind: TransitionKind = "wipe" if wipe > dissolve else "dissolve"
                times = old.offset_s, window.middle.offset_s, new.offset_s
                self._candidates.append(_Candidate(max(dissolve, wipe), kind, *times))

    def release(self, now_s: float) -> list[Boundary]:
        """The transitions that have waited long enough."""
        found = []
        while self._candidates:
            oldest = min(self._candidates, key=lambda c: c.middle_s)
            if oldest.middle_s + HOLD_S > now_s:
                break
            rivals = [c for c in self._candidates if c.start_s <= oldest.middle_s]
            best = max(rivals, key=lambda c: c.confidence)
            boundary = self._locate(best)
            used_s = max(best.middle_s, self._strip.samples[0].offset_s)
            self._candidates = [c for c in self._candidates if c.start_s > used_s]
            if boundary:
                found.append(boundary)
                self._candidates = [c for c in self._candidates if c.middle_s > best.end_s]
        self._overdue_s = now_s - DELAY_S
        return found

    def _locate(self, best: _Candidate) -> Boundary | None:
        strip = self._strip
        if not strip.samples[0].offset_s < best.middle_s < strip.samples[-1].offset_s:
            return None
        agreeing = [c for c in self._candidates if c.start_s <= best.middle_s <= c.end_s]
        margin_s = context_s(best.end_s - best.start_s)
        start_s = min(best.start_s - margin_s, *(c.start_s for c in agreeing))
        end_s = max(best.end_s + margin_s, *(c.end_s for c in agreeing))
        samples = strip.samples[strip.nearest(start_s) : strip.nearest(end_s) + 1]
        ends = strip.samples[strip.nearest(best.start_s)], strip.samples[strip.nearest(best.end_s)]
        old_frame, new_frame = fit_ramp(samples, *ends)
        # Once more from close by, where motion has had less time to bend the level parts.
        first = max(i for i, s in enumerate(samples) if s.index <= old_frame)
        last = min(i for i, s in enumerate(samples) if s.index >= new_frame)
        close_by = samples[max(first - _REFIT_MARGIN, 0) : last + _REFIT_MARGIN + 1]
        old_frame, new_frame = fit_ramp(close_by, close_by[0], close_by[-1])
        # A blend that runs into a cut, a fade or another blend is part of that transition.
        if old_frame <= strip.samples[0].index + 1 or new_frame >= strip.samples[-1].index:
            return None
        timely = [s for s in samples if s.offset_s > self._overdue_s and s.index > old_frame]
        if not timely:
            return None
        start = min(timely, key=lambda s: abs(s.index - (old_frame + new_frame + 0.5) / 2))
        last_frame = max(new_frame - 1, start.index)
        strip.forget_before(next(s.offset_s for s in samples if s.index >= last_frame))
        return Boundary(start, Transition.of(best.kind, old_frame + 1, last_frame, best.confidence))


def fit_ramp(samples: Sequence[Sample], old: Sample, new: Sample) -> tuple[int, int]:
    """The last frame of the old shot and the first of the new.

    Each picture is projected on the line from `old` to `new`, and the result fitted, by least
    squares, with a function that is level, rises evenly, and is level again.
    """
    direction = (new.layout - old.layout).ravel()
    progress = np.array([sample.layout.ravel() @ direction for sample in samples])
    origin = samples[0].index
    frames = np.array([sample.index - origin for sample in samples], np.float64)
    positions = np.unique(np.linspace(0, frames[-1], _RAMP_POSITIONS).round())
    start, end = positions[:1], positions[-1:]
    for _ in range(3):  # the two ends hardly interact, so taking turns settles at once
        starts = positions[positions < end]
        start = starts[[_best_ramp(frames, progress, starts, end)]]
        ends = positions[positions > start]
        end = ends[[_best_ramp(frames, progress, start, ends)]]
    return origin + int(start[0]), origin + int(end[0])


def _best_ramp(frames: Floats, progress: Floats, starts: Floats, ends: Floats) -> int:
    ramps = ((frames[:, None] - starts) / (ends - starts)).clip(0, 1)
    ramps -= ramps.mean(axis=0)
    return int(np.argmax((progress - progress.mean()) @ ramps / np.linalg.norm(ramps, axis=0)))
