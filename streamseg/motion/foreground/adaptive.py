"""The default model: a moving average that allows for shake, light and each pixel's habits."""

import cv2
import numpy as np

from streamseg.arrays import Mask, Planes
from streamseg.motion.foreground.cleanup import find_objects, square
from streamseg.motion.foreground.conditions import Conditions, measure_conditions, relight
from streamseg.motion.foreground.evidence import weigh_evidence
from streamseg.motion.foreground.ghosts import drop_ghosts
from streamseg.motion.foreground.memory import Memory
from streamseg.motion.foreground.model import Subtraction
from streamseg.motion.foreground.shake import NO_SHIFT, find_shift, opposite, paste, slide
from streamseg.motion.smoothing import rate

LEARNING_STEP_S = 0.11
"""The least time between two frames that are learnt: those in between would add little."""

REACH = 0.1
"""The largest shake that is undone, as a fraction of the picture's shorter side."""

ALIGNED_BLUR = 0.12
"""Edges that match better than this have not moved by a pixel, and no shift is sought."""

SHIELD_PX = 5
"""The side of the square by which objects are widened, so that their rims are not learnt."""

SPECK_STEP_S = 0.15
"""With frames further apart, a small walker no longer overlaps its last place."""

REST_MEMORY_S = 2.0
"""Time constant of the place about which a camera shakes."""

REST_PX = 2.0
"""The model moves once that place is this far off, or a strip of the picture would stay blind."""


class AdaptiveModel:
    """Works where the background lies: a shaken frame is moved there, and its mask moved back."""

    def __init__(self, planes: Planes, ignore: Mask, threshold_scale: float) -> None:
        self._ignore = ignore
        self._threshold_scale = threshold_scale
        self._memory = Memory(planes)
        self.restart(planes)

    def restart(self, planes: Planes) -> None:
        self._memory.restart(planes)
        self._shift = NO_SHIFT
        self._rest = 0j  # x + y j, in pixels
        self._unlearnt_s = 0.0
        self._mask = self._sightings = np.zeros_like(self._ignore)

    @property
    def background(self) -> Planes:
        return np.stack([slide(plane, self._shift) for plane in self._memory.background])

    def subtract(self, planes: Planes, step_s: float) -> Subtraction:
        memory = self._memory
        steady, ignore, conditions = self._steady(planes)
        evidence = weigh_evidence(
            steady, memory.background, memory.spread, self._mask, conditions, self._threshold_scale
        )
        cv2.subtract(evidence.score, ignore, dst=evidence.score)
        earlier = self._sightings if step_s < SPECK_STEP_S else None
        self._mask, self._sightings = find_objects(evidence, memory.spread[0], earlier)
        self._unlearnt_s += step_s
        if self._unlearnt_s >= LEARNING_STEP_S:
            self._learn(steady, evidence.residue, conditions)
        mask = self._mask if self._shift == NO_SHIFT else slide(self._mask, self._shift)
        found = Subtraction(mask, steady[0], memory.background[0])
        self._follow_camera(planes, step_s)
        return found

    def _steady(self, planes: Planes) -> tuple[Planes, Mask, Conditions]:
        """The frame and the ignored pixels, moved to where the background lies."""
        background = self._memory.background
        hidden = cv2.bitwise_or(self._mask, self._ignore)
        conditions = measure_conditions(planes, background, hidden)
        if self._shift == NO_SHIFT and conditions.blur < ALIGNED_BLUR:
            return planes, self._ignore, conditions
        reference = relight(background[0], float(conditions.gain))
        self._shift = find_shift(planes[0], reference, hidden, REACH, self._shift)
        if self._shift == NO_SHIFT:
            return planes, self._ignore, conditions
        back = opposite(self._shift)
        steady, ignore = paste(planes, back, background.copy()), slide(self._ignore, back, fill=255)
        return steady, ignore, measure_conditions(steady, background, cv2.max(hidden, ignore))

    def _learn(self, planes: Planes, residue: Planes, conditions: Conditions) -> None:
        memory, step_s, self._unlearnt_s = self._memory, self._unlearnt_s, 0.0
        shielded = cv2.dilate(self._sightings, square(SHIELD_PX))
        memory.learn(planes, residue, self._mask, shielded, conditions, step_s)
        if cv2.hasNonZero(self._mask):
            self._mask = drop_ghosts(planes, self._mask, memory, step_s)

    def _follow_camera(self, planes: Planes, step_s: float) -> None:
        self._rest += rate(step_s, REST_MEMORY_S) * (complex(*self._shift) - self._rest)
        if abs(self._rest) >= REST_PX:
            right, down = move = round(self._rest.real), round(self._rest.imag)
            self._shift = self._shift[0] - right, self._shift[1] - down
            self._rest -= complex(*move)
            self._memory.move(move, paste(planes, opposite(self._shift), planes.copy()))
            self._mask, self._sightings = slide(self._mask, move), slide(self._sightings, move)
