"""What tells a dissolve or a wipe from motion and changing light."""

import math

import cv2
import numpy as np

from streamseg.arrays import Floats
from streamseg.shots.distances import (
    RELIT,
    align,
    block_distance,
    block_sums,
    histogram_distance,
    relighting,
    texture,
    texture_weight,
)
from streamseg.shots.kernels import WIDTH
from streamseg.shots.sample import Sample, mean_change
from streamseg.shots.strip import Window
from streamseg.shots.sweep import sweep

_MIN_COLOUR = 0.15
_MIN_STRUCTURE = 0.38
"""Histogram and block distances that all but the most alike of shots exceed."""

_COLOUR_PER_TURBULENCE = 0.45
"""Amid much motion, only a clear change of colours is worth the block matching."""

_DISSOLVE_DIP = -0.6
"""Log energy. Half of each of two unrelated pictures holds about half of their mean energy."""


def blend_evidence(window: Window) -> dict[str, float] | None:
    """What the fitted weights apply to, or None when the window's ends are one scene."""
    before, middle, after = window.before, window.middle, window.after
    old, new = window.inside[0], window.inside[-1]
    colour = histogram_distance(old, new)
    if colour < max(_MIN_COLOUR, _COLOUR_PER_TURBULENCE * window.turbulence):
        return None
    if (structure := block_distance(old, new)) < _MIN_STRUCTURE:
        return None
    if (structure := min(structure, block_distance(before, after))) < _MIN_STRUCTURE:
        return None
    if (relit := relighting(old, new)) > RELIT:
        return None
    change = _change(old, new)
    midway = max(histogram_distance(old, middle), histogram_distance(middle, new))
    lasting = min(_change(before, after), _change(before, new), _change(old, after))
    return {
        "block": structure,
        "histogram": math.log(min(colour, histogram_distance(before, after)) + 0.02),
        # A blend has colours of its own; a pan or a wipe has half of each end's.
        "new_colours": math.log((midway + 0.02) / (colour + 0.02)),
        # A flash or a passing object is undone soon after.
        "lasting": math.log(min(lasting / change, 1) + 0.05),
        "unrest": max(_change(before, old), _change(new, after)) / change,
        "largest_step": min(max(sample.step for sample in window.inside[1:]) / change, 1),
        "relit": relit,
        "layout": _layout_change(old, new),
        "unexplained": _unexplained_by_motion(window),
        **_detail_evidence(old, middle, new),
        **_cell_evidence(window),
    }


def _change(a: Sample, b: Sample) -> float:
    return mean_change(a.thumbnail, b.thumbnail)


def _layout_change(old: Sample, new: Sample) -> float:
    """How little the coarse patterns of light and colour correlate, on a log scale."""
    a, b = ((s.layout - s.layout.mean(axis=1, keepdims=True)).ravel() for s in (old, new))
    return math.log(1.02 - a @ b / math.sqrt((a @ a) * (b @ b) + 1))


def _unexplained_by_motion(window: Window) -> float:
    """The log share of the change around the middle that is left after matching blocks."""
    inside = window.inside
    middle, reach = inside.index(window.middle), max(len(inside) // 6, 1)
    source = texture(inside[max(middle - reach, 0)])
    target = texture(inside[min(middle + reach, len(inside) - 1)])
    left = cv2.norm(align(source, target), target, cv2.NORM_L2SQR)
    return math.log((left + 20) / (cv2.norm(source, target, cv2.NORM_L2SQR) + 20))


def _detail_evidence(old: Sample, middle: Sample, new: Sample) -> dict[str, float]:
    """How the middle picture's structure relates to that of the ends, block by block."""
    a, m, b = np.array([old.detail, middle.detail, new.detail], np.float32) - 128
    sums = block_sums(np.array([a * a, m * m, b * b, a * m, b * m, a * b]))
    aa, mm, bb, am, bm, ab = sums.sum(axis=1).tolist()
    off_blend = mm - am - bm + (aa + bb + 2 * ab) / 4  # Σ (m - (a + b) / 2)²

    old_energy, middle_energy, new_energy = sums[:3] + 30
    weight = texture_weight((sums[0] + sums[2]) / 10)
    weight /= weight.sum() + 1e-3
    dip = np.log(2 * middle_energy / (old_energy + new_energy))
    gain = np.log(new_energy / old_energy).clip(-1.5, 1.5)
    copied = np.maximum(sums[3] / np.sqrt(old_energy), sums[4] / np.sqrt(new_energy)).clip(0)
    return {
        "off_blend": min(math.sqrt(max(off_blend, 0) / (aa + bb - 2 * ab + 100)), 1),
        "off_dip": float(weight @ abs(dip - _DISSOLVE_DIP)),
        # Between two shots some blocks gain detail and others lose it; light moves all one way.
        "exchange": float(weight @ abs(gain) - abs(weight @ gain)),
        "imbalance": abs(math.log((aa + 500) / (bb + 500))),
        # Half way through a wipe, each block is a copy of one end.
        "copied": float(weight @ (copied * copied / middle_energy)),
    }


def _cell_evidence(window: Window) -> dict[str, float]:
    """How each cell gets from its old value to its new one: evenly, or in one jump."""
    lumas = np.array([sample.thumbnail[0] for sample in window.inside])
    old, middle, new = lumas[0], window.middle.thumbnail[0], lumas[-1]
    steps: Floats = np.reshape(
        cv2.absdiff(lumas[1:].reshape(-1, WIDTH), lumas[:-1].reshape(-1, WIDTH)), lumas[1:].shape
    )
    change = cv2.absdiff(old, new)
    total = cv2.norm(change, cv2.NORM_L1) + 1
    from_ends = np.minimum(cv2.absdiff(middle, old), cv2.absdiff(middle, new))
    return {
        "between": math.log(min(cv2.norm(from_ends, cv2.NORM_L1) / total, 0.5) + 0.02),
        "jumps": cv2.norm(np.minimum(steps.max(axis=0), change), cv2.NORM_L1) / total,
        "sweep": math.log(max(sweep(steps), 0) + 0.1),
    }
