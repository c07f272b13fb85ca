"""The last few seconds of unbroken pictures, and the windows in them that may hold a blend."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from streamseg.shots.sample import Sample, mean_change

LENGTH_S = 3.8
"""The longest window, with its context, and a margin for fitting a transition's extent."""

_WINDOWS_S = (0.08, 0.16, 0.32, 0.56, 0.96, 1.52, 2.3)
"""Each is under twice the one before, so some window fits any transition closely."""

_STRIDE = 1 / 5
"""Of a window's length."""

# Limits that nearly all spliced blends keep and most other windows break, which saves comparing
# them. The first is a share of the contrast, the others of the change from end to end.
_MIN_CHANGE = 0.15
_MAX_CALM_SIDE, _MAX_BUSY_SIDE = 0.6, 1.3
_MAX_DETOUR = 0.5
_MIN_HALF = 0.25


@dataclass(frozen=True, slots=True)
class Window:
    before: Sample
    inside: list[Sample]
    """From the last picture of the old shot to the first of the new, if it fits exactly."""
    middle: Sample
    after: Sample
    turbulence: float
    """Change that no blend of still pictures has, as a share of the change from end to end:
    the detour through the middle, and what goes on outside on the calmer side."""


def context_s(length_s: float) -> float:
    """How far outside a window to look for the shots that it joins."""
    return min(max(length_s / 2, 0.12), 0.5)


_SCALES = [(length_s, context_s(length_s)) for length_s in _WINDOWS_S]


class Strip:
    def __init__(self) -> None:
        self.samples: list[Sample] = []
        self._times: list[float] = []
        self._next_ends_s = [-math.inf] * len(_SCALES)

    def append(self, sample: Sample) -> None:
        self.samples.append(sample)
        self._times.append(sample.offset_s)

    def forget_before(self, offset_s: float) -> None:
        stale = bisect_left(self._times, offset_s, hi=len(self._times) - 1)
        del self.samples[:stale], self._times[:stale]

    def forget_after(self, offset_s: float) -> None:
        kept = bisect_right(self._times, offset_s, lo=1)
        del self.samples[kept:], self._times[kept:]

    def windows(self, until_s: float) -> Iterator[Window]:
        """The promising windows not yet given whose context ends by `until_s`."""
        times = self._times
        for scale, (length_s, margin_s) in enumerate(_SCALES):
            while self._next_ends_s[scale] + margin_s <= until_s:
                last = bisect_left(times, self._next_ends_s[scale])
                if last == len(times) or times[last] + margin_s > until_s:
                    break
                self._next_ends_s[scale] = times[last] + length_s * _STRIDE
                if window := self._window(last, length_s, margin_s):
                    yield window

    def nearest(self, offset_s: float) -> int:
        times = self._times
        i = bisect_left(times, offset_s)
        return i - 1 if i == len(times) or (i and 2 * offset_s < times[i - 1] + times[i]) else i

    def _window(self, last: int, length_s: float, margin_s: float) -> Window | None:
        """A blend changes much, goes straight from one end to the other, and then stops."""
        samples, times = self.samples, self._times
        start_s = times[last] - length_s
        if start_s < times[0] - length_s * _STRIDE:
            return None
        first = self.nearest(start_s)
        if last - first < 2:
            return None
        old, new = samples[first], samples[last]
        change = mean_change(old.thumbnail, new.thumbnail)
        if change < _MIN_CHANGE * max(old.contrast, new.contrast) + 1:
            return None
        before = samples[self.nearest(old.offset_s - margin_s)]
        after = samples[self.nearest(new.offset_s + margin_s)]
        outside = (
            mean_change(before.thumbnail, old.thumbnail),
            mean_change(new.thumbnail, after.thumbnail),
        )
        if min(outside) > _MAX_CALM_SIDE * change or max(outside) > _MAX_BUSY_SIDE * change:
            return None
        middle = samples[self.nearest((old.offset_s + new.offset_s) / 2)]
        halves = (
            mean_change(old.thumbnail, middle.thumbnail),
            mean_change(middle.thumbnail, new.thumbnail),
        )
        detour = sum(halves) / change - 1
        if detour > _MAX_DETOUR or min(halves) < _MIN_HALF * change:
            return None
        turbulence = detour + min(outside) / change
        return Window(before, samples[first : last + 1], middle, after, turbulence)
