"""What the adaptive model remembers about each pixel, and how it learns."""

import math

import cv2
import numpy as np
from numpy import float32

from streamseg.arrays import Floats, Mask, Plane, Planes, kernel
from streamseg.motion import smoothing
from streamseg.motion.foreground.conditions import BLACK, NEUTRAL, SAMPLE_PX, Conditions
from streamseg.motion.foreground.evidence import SPREAD_STEPS
from streamseg.motion.foreground.shake import Shift, paste

MEAN_MEMORY_S = 3.0
"""Time constant of the background: short, since objects are kept out of it."""

HASTE = 4.0
"""Per second: added to its rate for a change of light by a factor of e, to catch up with it."""

SPREAD_MEMORY_S = 6.0
"""Time constant of the spreads: longer than the lull between two gusts."""

FIRST_SPREADS = (2.0, 0.6, 2.0)
"""Levels of luma, colour and texture: a fair camera, until this one is known."""

FIRST_SPREADS_S = 1.0
"""The first guess weighs as much as this much footage."""

HELD_S = float32(0.3)
"""Foreground that has been still for this long is no foliage, and is shielded in any case."""

STILL_LEVELS = float32(5)
"""A pixel that moves by less than this and its spread is still."""

LONGEST_STEP_S = 5.0
"""One frame stands for no more than this: nothing was seen during a gap."""

ABSORB_S = float32(120)
"""Foreground that has lasted this long becomes background."""

_ZERO, _HALF, _ONE, _BYTE = float32(0), float32(0.5), float32(1), float32(255)


class Memory:
    def __init__(self, planes: Planes) -> None:
        self._spread = np.empty(planes.shape, float32)
        self._spread[:] = SPREAD_STEPS * np.reshape(FIRST_SPREADS, (3, 1, 1))
        # Every frame reads the spread and the mean, so each is also kept rounded to bytes.
        self.spread: Planes = self._spread.astype(np.uint8)
        self.restart(planes)

    def restart(self, planes: Planes) -> None:
        """The spreads stay as a first guess: a light switch does not stop the wind."""
        self.age_s = 0.0
        self._mean = planes.astype(float32)
        self.background: Planes = planes.copy()
        self._clocks = np.zeros_like(self._mean)
        self._resting = planes[0].copy()

    @property
    def confirmed_s(self) -> Floats:
        """For how long each pixel's background has been in view."""
        return self._clocks[0]  # type: ignore[no-any-return]

    @property
    def covered_s(self) -> Floats:
        """For how long each pixel has been foreground without a break."""
        return self._clocks[1]  # type: ignore[no-any-return]

    @property
    def still_s(self) -> Floats:
        """For how long each pixel has been foreground and unchanged."""
        return self._clocks[2]  # type: ignore[no-any-return]

    def learn(
        self,
        planes: Planes,
        residue: Planes,
        mask: Mask,
        shielded: Mask,
        conditions: Conditions,
        step_s: float,
    ) -> None:
        """Learn from the pixels outside `shielded`, to which the still part of `mask` is added."""
        step_s = min(step_s, LONGEST_STEP_S)
        self.age_s += step_s
        speed = 1 / MEAN_MEMORY_S + HASTE * abs(math.log(conditions.gain))
        # A young memory is the plain mean of what it has seen.
        mean_rate = max(smoothing.rate(step_s, 1 / speed), step_s / (self.age_s + step_s))
        spread_rate = max(
            smoothing.rate(step_s, SPREAD_MEMORY_S), step_s / (self.age_s + FIRST_SPREADS_S)
        )
        _tick(
            planes[0], mask, self.spread[0], float32(step_s), self._resting, self._clocks, shielded
        )
        _learn_spread(residue, shielded, float32(spread_rate), self._spread, self.spread)
        _learn_mean(
            planes,
            shielded,
            self.covered_s,
            conditions,
            float32(mean_rate),
            self._mean,
            self.background,
        )

    def replace(self, planes: Planes, where: Mask) -> None:
        """Take the frame for background, confirmed for as long as it has been still."""
        chosen = np.flatnonzero(where > 0)
        values = planes.reshape(3, -1)[:, chosen]
        self._mean.reshape(3, -1)[:, chosen] = self.background.reshape(3, -1)[:, chosen] = values
        clocks = self._clocks.reshape(3, -1)
        clocks[0, chosen] = clocks[2, chosen]
        clocks[1:, chosen] = 0

    def inherit_spread(self, where: Mask, surroundings: Mask) -> None:
        """Expect uncovered ground to be at least as restless as what surrounds it."""
        for exact, rounded in zip(self._spread, self.spread, strict=True):
            np.maximum(exact, cv2.mean(exact, surroundings)[0], out=exact, where=where > 0)
            rounded[:] = exact

    def move(self, shift: Shift, planes: Planes) -> None:
        """Follow a camera that has come to rest elsewhere; `planes` fill what is new."""
        self._mean = paste(self._mean, shift, planes.astype(float32))
        self.background = paste(self.background, shift, planes.copy())
        self._clocks = paste(self._clocks, shift, np.zeros_like(self._clocks))
        for state in (self._spread, self.spread, self._resting):
            paste(state.copy(), shift, state)


@kernel
def _learn_spread(
    residue: Planes, shielded: Mask, rate: float32, spread: Floats, rounded: Planes
) -> None:
    """spread += rate (residue - spread), where not shielded."""
    for cue in range(3):
        for y in range(shielded.shape[0]):
            for x in range(shielded.shape[1]):
                # Half a step undoes the truncation, and keeps grey video from reaching denormals.
                value, seen = spread[cue, y, x], float32(residue[cue, y, x]) + _HALF
                value += (_ZERO if shielded[y, x] else rate) * (seen - value)
                spread[cue, y, x] = value
                rounded[cue, y, x] = np.int32(value)


@kernel
def _tick(
    luma: Plane,
    mask: Mask,
    spread: Plane,
    step_s: float32,
    resting: Plane,
    clocks: Floats,
    shielded: Mask,
) -> None:
    """Advance or restart the confirmed, covered and still clocks; `resting` is the still luma."""
    for y in range(luma.shape[0]):
        for x in range(luma.shape[1]):
            now, before, covered = luma[y, x], resting[y, x], mask[y, x] > 0
            limit = STILL_LEVELS + float32(spread[y, x]) / SPREAD_STEPS
            still = covered & (abs(float32(now) - float32(before)) < limit)
            confirmed_s, covered_s, still_s = clocks[0, y, x], clocks[1, y, x], clocks[2, y, x]
            clocks[0, y, x] = confirmed_s + (_ZERO if covered else step_s)
            clocks[1, y, x] = covered_s + step_s if covered else _ZERO
            clocks[2, y, x] = still_s + step_s if still else _ZERO
            shielded[y, x] |= 255 if still & (still_s > HELD_S) else 0
            smoothed = _HALF * (float32(now) + float32(before) + _ONE)
            resting[y, x] = np.int32(smoothed if still else float32(now))


@kernel
def _learn_mean(
    planes: Planes,
    shielded: Mask,
    covered_s: Floats,
    conditions: Conditions,
    rate: float32,
    mean: Floats,
    rounded: Planes,
) -> None:
    """mean += rate (frame - mean); where shielded, the relit mean stands in for the frame."""
    gains = conditions.gains
    for channel in range(3):
        zero = NEUTRAL if channel else BLACK
        tint = (_ZERO, conditions.tint_u, conditions.tint_v)[channel]
        for y in range(shielded.shape[0]):
            for x in range(shielded.shape[1]):
                value, seen = mean[channel, y, x], float32(planes[channel, y, x])
                relit = zero + tint + (value - zero) * gains[y // SAMPLE_PX, x]
                target = min(max(relit, _ZERO), _BYTE) if shielded[y, x] else seen
                value += rate * (target - value)
                value = seen if covered_s[y, x] > ABSORB_S else value
                mean[channel, y, x] = value
                rounded[channel, y, x] = np.int32(value + _HALF)
