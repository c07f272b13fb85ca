"""The default model: a moving average that allows for shake, light and each pixel's habits."""

import math

import cv2
import numpy as np

from streamseg.arrays import Mask, Planes
from streamseg.motion.foreground import ghosts
from streamseg.motion.foreground.cleanup import find_objects, square
from streamseg.motion.foreground.conditions import measure_conditions
from streamseg.motion.foreground.evidence import weigh_evidence
from streamseg.motion.foreground.memory import Memory
from streamseg.motion.foreground.model import Subtraction
from streamseg.motion.foreground.shake import NO_SHIFT, find_shift, opposite, paste, slide

LEARNING_STEP_S = 0.075
"""The least time between two frames that are learnt: those in between would add little."""

SHIELD_PX = 5
"""The side of the square by which objects are widened, so that their rims are not learnt."""

SPECK_STEP_S = 0.15
"""With frames further apart, a small walker no longer overlaps its last place."""

REST_MEMORY_S = 2.0
"""Time constant of the place about which a camera shakes."""

REST_PX = 2.0
"""The model moves once that place is this far off, or a strip of the picture would stay blind."""


class AdaptiveModel:
    def __init__(self, planes: Planes, ignore: Mask, threshold_scale: float) -> None:
        self._ignore = ignore
        self._threshold_scale = threshold_scale
        self._memory = Memory(planes)
        self._shift = NO_SHIFT
        self._rest = np.zeros(2)
        self._unlearnt_s = 0.0
        # These lie where the background does, not where a shaken frame does.
        self._mask = self._candidates = np.zeros_like(ignore)
        self._hidden = ignore

    @property
    def background(self) -> Planes:
        return np.stack([slide(plane, self._shift) for plane in self._memory.background])

    def subtract(self, planes: Planes, step_s: float) -> Subtraction:
        memory = self._memory
        steady, ignore = self._steady(planes)
        conditions = measure_conditions(steady, memory.background, self._hidden)
        evidence = weigh_evidence(
            steady, memory.background, memory.spread, self._mask, conditions, self._threshold_scale
        )
        cv2.subtract(evidence.score, ignore, dst=evidence.score)
        earlier = self._candidates if step_s < SPECK_STEP_S else None
        self._mask, self._candidates = find_objects(evidence, steady, memory.background, earlier)
        shielded = cv2.dilate(self._mask, square(SHIELD_PX))
        self._hidden = cv2.bitwise_or(shielded, ignore)

        self._unlearnt_s += step_s
        if self._unlearnt_s >= LEARNING_STEP_S:
            memory.learn(
                steady, evidence.residue, self._mask, shielded, conditions, self._unlearnt_s
            )
            self._drop_ghosts(steady, self._unlearnt_s)
            self._unlearnt_s = 0.0
        result = Subtraction(slide(self._mask, self._shift), evidence.change, memory.background[0])
        self._follow_camera(planes, step_s)
        return result

    def _steady(self, planes: Planes) -> tuple[Planes, Mask]:
        """The frame and the ignored pixels, moved to where the background lies."""
        background = self._memory.background
        self._shift = find_shift(planes[0], background[0], self._hidden, self._shift)
        if self._shift == NO_SHIFT:
            return planes, self._ignore
        back = opposite(self._shift)
        ignore = slide(self._ignore, back, fill=255)
        self._hidden = cv2.bitwise_or(self._hidden, ignore)
        return paste(planes, back, background.copy()), ignore

    def _drop_ghosts(self, planes: Planes, step_s: float) -> None:
        memory = self._memory
        if not cv2.hasNonZero(self._mask):
            return
        clocks = [(memory.still_s, ghosts.STILL_S)]
        if memory.age_s % 1 < step_s:  # once a second is enough for the slow clock
            clocks.append((memory.covered_s, ghosts.COVERED_S))
        for lasted_s, least_s in clocks:
            found = ghosts.find_ghosts(planes, self._mask, memory, lasted_s, least_s)
            if found is not None:
                memory.replace(planes, found)
                self._mask = cv2.subtract(self._mask, found)

    def _follow_camera(self, planes: Planes, step_s: float) -> None:
        self._rest += -math.expm1(-step_s / REST_MEMORY_S) * (self._shift - self._rest)
        if math.hypot(*self._rest) >= REST_PX:
            right, down = move = round(self._rest[0]), round(self._rest[1])
            self._shift = self._shift[0] - right, self._shift[1] - down
            self._rest -= move
            self._memory.move(move, paste(planes, opposite(self._shift), planes.copy()))
            self._mask, self._hidden = slide(self._mask, move), slide(self._hidden, move)
