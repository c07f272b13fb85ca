"""The step from one picture to the next, seen among its neighbours: the evidence for a cut."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np

from streamseg.shots.distances import (
    RELIT,
    block_distance,
    edge_distance,
    histogram_distance,
    relighting,
    still_correlation,
    textured_share,
)
from streamseg.shots.sample import BLANK_CONTRAST, Sample, mean_change

Pair: TypeAlias = tuple[Sample, Sample]

CONTEXT_S = 0.3
"""How far the evidence reaches to each side of a step."""

FLASH_S = 0.13
"""A picture that comes back within this time was only interrupted."""

_NEIGHBOURS = 2
"""Steps on each side: enough to see past a repeated frame, and few enough for a brief shot."""

_NOISE = 0.3
"""The step between two frames of a still scene, in grey levels."""

_MIN_STEP, _CLEAR_STEP = 0.04, 0.3
"""Shares of the contrast: a cut between two titles, and one between ordinary pictures."""

_OVER_CALM_SIDE, _OVER_BUSY_SIDE = 1.4, 0.8
"""A cut's step against the two beside it, one of which may be a flash or another cut."""

_NEW_COLOUR = 20.0
"""Grey levels, averaged over Y, U and V: more than a camera's exposure moves in one frame."""

_OVER_MOTION = 4.0
"""How many times the neighbours' change such a step must be, beyond that."""

_COLOURFUL, _SAME_COLOURS = 8.0, 0.5
"""The spread of U and V, in grey levels, from which their pattern can be compared; and the
correlation from which it is the same."""

_MIN_STRUCTURE = 0.25
"""Block distance. Below it most of the picture has clearly stayed, whatever else has changed."""


@dataclass(frozen=True, slots=True)
class Link:
    across: Pair
    closest: Pair
    """The most alike pair on opposite sides of the step, reaching over a possible flash."""
    calm: Pair
    """The largest nearby step on the calmer side."""
    busy: Pair
    """The largest nearby step on either side."""

    @classmethod
    def at(cls, samples: Sequence[Sample], i: int) -> "Link":
        """The step into `samples[i]`."""
        old, new = samples[i - 1], samples[i]
        earlier = range(i - 1, max(i - 1 - _NEIGHBOURS, 0), -1)
        later = range(i + 1, min(i + 1 + _NEIGHBOURS, len(samples)))
        peaks = [max(side, key=lambda j: samples[j].step) for side in (earlier, later) if side]
        peaks.sort(key=lambda j: samples[j].step)
        sides = [(samples[j - 1], samples[j]) for j in peaks] or [(new, new)]

        def in_flash(j: int) -> bool:
            return abs(j - i) <= 1 or abs(samples[j].offset_s - new.offset_s) <= FLASH_S

        pairs = [(old, samples[j]) for j in range(i, len(samples)) if in_flash(j)]
        pairs += [(samples[j - 1], new) for j in range(1, i) if in_flash(j)]
        return cls((old, new), min(pairs, key=_change), sides[0], sides[-1])


def stands_out(samples: Sequence[Sample], i: int) -> bool:
    """The cheap test that picks the few steps worth a closer look."""
    old, new = samples[i - 1], samples[i]
    contrast = max(old.contrast, new.contrast)
    if new.step < _MIN_STEP * contrast + _NOISE:
        return False
    before = old.step if i > 1 else 0.0
    after = samples[i + 1].step if i + 1 < len(samples) else 0.0
    if new.step > _OVER_CALM_SIDE * min(before, after) and new.step > _OVER_BUSY_SIDE * max(
        before, after
    ):
        return True
    # In a quick run of stills the repeats were passed over, so a cut's neighbours are cuts.
    return new.index - old.index > 1 and new.step > _CLEAR_STEP * contrast


def swaps_colour(link: Link) -> bool:
    """Whether new colours replace the old all at once, in pictures too plain or too smooth to be
    judged by their structure."""
    change = _change(link.closest)
    if all(sample.contrast < BLANK_CONTRAST for sample in link.across):
        return change > _NEW_COLOUR + _change(link.busy)
    if change < _NEW_COLOUR + _OVER_MOTION * _change(link.busy):
        return False
    # Light and white balance move every cell's colour alike, or scale it.
    old, new = (s.thumbnail[1:].reshape(2, -1).astype(np.float32) for s in link.closest)
    old, new = old - old.mean(axis=1, keepdims=True), new - new.mean(axis=1, keepdims=True)
    strengths = old.std(), new.std()
    return bool(
        min(strengths) > _COLOURFUL and (old * new).mean() < _SAME_COLOURS * math.prod(strengths)
    )


def cut_evidence(link: Link) -> dict[str, float] | None:
    """What the fitted weights apply to, or None when the step is plainly no cut."""
    structure = block_distance(*link.across)
    if structure >= _MIN_STRUCTURE and link.closest != link.across:
        structure = min(structure, block_distance(*link.closest))
    if structure < _MIN_STRUCTURE:
        return None
    old, new = link.across
    if (relit := relighting(old, new)) > RELIT:
        return None
    brightening = cv2.mean(new.thumbnail[0])[0] - cv2.mean(old.thumbnail[0])[0]
    return {
        "frame": math.log(_change(link.closest) + _NOISE),
        "frame_calm": math.log(_change(link.calm) + _NOISE),
        "frame_busy": math.log(_change(link.busy) + _NOISE),
        "block": structure,
        "block_calm": block_distance(*link.calm),
        "block_busy": block_distance(*link.busy),
        "histogram": math.log(histogram_distance(*link.closest) + 0.02),
        "histogram_calm": math.log(histogram_distance(*link.calm) + 0.02),
        "edge": edge_distance(*link.closest),
        "edge_calm": edge_distance(*link.calm),
        # Light changes every cell in the same direction, and leaves the structure where it was.
        "lighting": abs(brightening) / (3 * new.step + _NOISE),
        "relit": relit,
        "unmoved": still_correlation(*link.closest),
        "contrast": math.log(min(old.contrast, new.contrast) + 2),
        # Between two titles the colours stay and only the letters change.
        "textured": max(textured_share(old), textured_share(new)),
    }


def _change(pair: Pair) -> float:
    return mean_change(pair[0].thumbnail, pair[1].thumbnail)
