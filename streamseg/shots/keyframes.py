"""Chooses each shot's most representative frames while keeping only a few pictures."""

import math
from dataclasses import dataclass
from itertools import pairwise

import cv2

from streamseg.arrays import Floats, Planes
from streamseg.shots.links import CONTEXT_S
from streamseg.shots.sample import Sample

MAX_PICTURES = 7
_MAX_SETTLED = 3
"""Of those, from before the delay. The rest may yet turn out to belong to another shot."""

_MAX_UNDECIDED = 3
"""Of those, from where a cut may still be found. More, and fast motion would crowd out the rest."""

_INTERVAL_S = 0.35
"""Between the frames considered, unless the picture jumps."""

_UNDECIDED = 1000.0
"""Merging is this much dearer where a cut may still be found, so brief shots keep a picture."""

_ALIKE_LEVELS = 4.0
"""Layouts closer than this are equally typical, and sharpness decides."""

MAX_KEYFRAMES = 4

_FURTHER_S = 3.0
"""The least time between two keyframes of a shot, so that an ordinary shot has one."""

_FURTHER_LEVELS = 15.0
"""The least difference between their layouts: another view, not someone moving within one."""

_FURTHER_WEIGHT = 3
"""Frames considered that a further keyframe stands for, at least: more than a flash gives."""

_FURTHER_SHARPNESS = 0.5
"""Of the main keyframe's, at least. Less is a blur, or the dim end of a fade."""


@dataclass(slots=True)
class _Stretch:
    """A run of frames: their mean layout, and the one that stands for them."""

    weight: int
    mean: Floats
    index: int
    offset_s: float
    layout: Floats
    sharpness: float
    planes: Planes

    def unfitness(self, typical: Floats) -> float:
        return (_apart(self.layout, typical) + _ALIKE_LEVELS) / self.sharpness


class KeyframePool:
    """Online Ward clustering of neighbouring frames; a keyframe is chosen among the clusters."""

    def __init__(self, delay_s: float) -> None:
        self._delay_s = delay_s
        self._stretches: list[_Stretch] = []
        self._considered_s = -math.inf
        self._previous_step = 0.0

    def consider(self, sample: Sample, planes: Planes) -> None:
        steady = sample.step < min(2 * self._previous_step + 1, 0.3 * sample.contrast + 1)
        self._previous_step = sample.step
        if sample.blank:
            self._considered_s = -math.inf
            return
        if steady and sample.offset_s - self._considered_s < _INTERVAL_S:
            return
        self._considered_s = sample.offset_s
        layout = sample.layout
        self._stretches.append(
            _Stretch(1, layout, sample.index, sample.offset_s, layout, _sharpness(planes), planes)
        )
        if len(self._stretches) > MAX_PICTURES:
            self._merge(sample.offset_s)

    def take(self, end_frame: int, clear: range) -> dict[int, Planes]:
        """The keyframes of the shot that ends here, from the `clear` frames if any was kept.

        The main one is first, and the rest are in frame order.
        """
        own = [s for s in self._stretches if s.index < end_frame]
        del self._stretches[: len(own)]
        if not own:
            return {}
        # Failing a clear one, the sharpest is the least faded or blended.
        choices = [s for s in own if s.index in clear] or [max(own, key=lambda s: s.sharpness)]
        typical = _mean(choices)
        chosen = [min(choices, key=lambda s: s.unfitness(typical))]
        for stretch in sorted(choices, key=lambda s: -s.weight):
            if len(chosen) < MAX_KEYFRAMES and _adds_to(stretch, chosen):
                chosen.append(stretch)
        return {s.index: s.planes for s in [chosen[0], *sorted(chosen[1:], key=lambda s: s.index)]}

    def skip_to(self, frame: int) -> None:
        """Drop the pictures inside a transition, but for the last: it may stand for later ones."""
        inside = sum(s.index < frame for s in self._stretches)
        del self._stretches[: max(inside - 1, 0)]

    def _merge(self, now_s: float) -> None:
        def cost(a: _Stretch, b: _Stretch) -> float:
            ward = (_apart(a.mean, b.mean) + 1) ** 2 * a.weight * b.weight / (a.weight + b.weight)
            return ward * (_UNDECIDED if now_s - b.offset_s <= CONTEXT_S else 1)

        stretches = self._stretches
        settled = sum(now_s - s.offset_s > self._delay_s for s in stretches)
        undecided = sum(now_s - s.offset_s <= CONTEXT_S for s in stretches)
        first, last = settled, len(stretches)
        if settled > _MAX_SETTLED:
            first, last = 0, settled
        elif undecided > _MAX_UNDECIDED:
            first = last - undecided
        costs = [cost(a, b) for a, b in pairwise(stretches[first:last])]
        i = first + costs.index(min(costs))
        pair = stretches[i : i + 2]
        mean = _mean(pair)
        kept = min(pair, key=lambda s: s.unfitness(mean))
        kept.weight, kept.mean = pair[0].weight + pair[1].weight, mean
        stretches[i : i + 2] = [kept]


def _adds_to(stretch: _Stretch, chosen: list[_Stretch]) -> bool:
    return (
        stretch.weight >= _FURTHER_WEIGHT
        and stretch.sharpness >= _FURTHER_SHARPNESS * chosen[0].sharpness
        and all(abs(stretch.offset_s - s.offset_s) >= _FURTHER_S for s in chosen)
        and all(_apart(stretch.layout, s.layout) >= _FURTHER_LEVELS for s in chosen)
    )


def _mean(stretches: list[_Stretch]) -> Floats:
    total = sum(s.weight for s in stretches)
    first, *rest = (s.mean * (s.weight / total) for s in stretches)
    return sum(rest, first)


def _apart(a: Floats, b: Floats) -> float:
    """Root mean square difference, in grey levels."""
    return cv2.norm(a, b) / math.sqrt(a.size)


def _sharpness(planes: Planes) -> float:
    """The root mean square step between diagonal neighbours on every fourth row, plus one."""
    upper, lower = planes[0, :-1:4, :-1], planes[0, 1::4, 1:]
    return 1 + cv2.norm(upper, lower) / math.sqrt(upper.size) if upper.size else 1
