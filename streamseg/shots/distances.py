"""Four ways to compare two pictures, and their mean. Each runs from 0, the same, to 1."""

from collections.abc import Callable
from typing import cast

import cv2
import numpy as np

from streamseg.arrays import Floats, Mask
from streamseg.shots import kernels
from streamseg.shots.sample import CENTRE, Sample, mean_change
from streamseg.shots.settings import Distance

RELIT = 0.85
"""Above this `relighting`, two pictures are one view in different light."""

_EDGE_THRESHOLDS = (60, 120)
"""Canny's, on the Sobel gradient: a step of 30 grey levels starts an edge."""

_FEW_EDGES = 20
"""Cells. A picture with fewer counts as having this many, so that one stray cell is no cut."""

_DETAIL = np.arange(-128, 128, dtype=np.float32)
_SOFTENED = _DETAIL / np.sqrt(abs(_DETAIL) + 4)
"""Strong detail is compressed, so that one lamp or letter does not outvote its block."""

_NOISE_ENERGY = 10.0
"""A block's softened energy when it holds nothing but noise of a grey level."""

_NEIGHBOURS = np.ones((3, 3), np.uint8)
_MARGINS = (kernels.REACH_Y, kernels.REACH_Y, kernels.REACH_X, kernels.REACH_X)
_BLOCK_ROWS = np.eye(kernels.DOWN, dtype=np.float32).repeat(kernels.BLOCK_HEIGHT, axis=1)
_BLOCK_COLUMNS = np.eye(kernels.ACROSS, dtype=np.float32).repeat(kernels.BLOCK_WIDTH, axis=0)


def frame_distance(a: Sample, b: Sample) -> float:
    """The mean absolute difference, cell by cell, as a share of the full scale."""
    return mean_change(a.thumbnail, b.thumbnail) / 255


def histogram_distance(a: Sample, b: Sample) -> float:
    """The share of cells that would have to change colour to make the histograms equal."""
    return cv2.norm(a.histogram, b.histogram, cv2.NORM_L1) / (2 * kernels.WIDTH * kernels.HEIGHT)


def block_distance(a: Sample, b: Sample) -> float:
    """One less the correlation of each block of `b` with its best match nearby in `a`.

    The mean is over the blocks that have texture. Motion and lighting change it little.
    """
    source, target = texture(a), texture(b)
    moved = align(source, target)
    own, found, shared, before = block_sums(
        np.array([target, moved, target, source]) * np.array([target, moved, moved, source])
    )
    correlation = (shared + _NOISE_ENERGY) / np.sqrt(
        (own + _NOISE_ENERGY) * (found + _NOISE_ENERGY)
    )
    weight = texture_weight(np.maximum(own, before))
    return min(max(float(weight @ (1 - correlation) / (weight.sum() + 1)), 0.0), 1.0)


def edge_distance(a: Sample, b: Sample) -> float:
    """The edge change ratio: the larger of the shares of edges that enter and that leave.

    Zabih, Miller and Mai (1995). An edge that has moved by one cell has not changed.
    """
    old, new = edges(a), edges(b)
    return max(_share_away(new, old), _share_away(old, new))


def combined_distance(a: Sample, b: Sample) -> float:
    parts = frame_distance, histogram_distance, block_distance, edge_distance
    return sum(distance(a, b) for distance in parts) / len(parts)


DISTANCES: dict[Distance, Callable[[Sample, Sample], float]] = {
    "combined": combined_distance,
    "frame": frame_distance,
    "histogram": histogram_distance,
    "block": block_distance,
    "edge": edge_distance,
}


def still_correlation(a: Sample, b: Sample) -> float:
    """How well two pictures' structures agree with nothing moved: 1 when only the light differs."""
    x, y = texture(a).ravel(), texture(b).ravel()
    return float(x @ y / np.sqrt((x @ x) * (y @ y) + 1))


def relighting(a: Sample, b: Sample) -> float:
    """The share of one picture's variance that a tone curve applied to the other explains.

    This is the correlation ratio. It stays near 1 when new light burns out or crushes the detail.
    """
    return max(_explained(a, b), _explained(b, a))


def textured_share(sample: Sample) -> float:
    """Near 0 for a title on a plain ground, near 1 for most footage."""
    detail = texture(sample)
    return float(texture_weight(block_sums((detail * detail)[None])).mean())


def edges(sample: Sample) -> Mask:
    return cast(Mask, cv2.Canny(sample.thumbnail[0], *_EDGE_THRESHOLDS))


def texture(sample: Sample) -> Floats:
    """What blocks are matched on: float32, around zero."""
    return cast(Floats, cv2.LUT(sample.detail, _SOFTENED))


def align(source: Floats, target: Floats) -> Floats:
    """One texture, rearranged block by block to look as much like another as it can."""
    moved = np.empty_like(target)
    padded = cast(Floats, cv2.copyMakeBorder(source, *_MARGINS, cv2.BORDER_REPLICATE))
    kernels.match_blocks(target, padded, moved)
    return moved


def block_sums(layers: Floats) -> Floats:
    """From (layers, height, width) to (layers, blocks)."""
    sums: Floats = _BLOCK_ROWS @ layers @ _BLOCK_COLUMNS
    return sums.reshape(len(layers), -1)


def texture_weight(energy: Floats) -> Floats:
    """A block's vote: 0 when it is flat, nearly 1 when it has any clear texture."""
    weight: Floats = energy / (energy + 2 * _NOISE_ENERGY)
    return weight


def _explained(source: Sample, target: Sample) -> float:
    tones = source.thumbnail[0][CENTRE].ravel() >> 2
    values = target.thumbnail[0][CENTRE].ravel()
    sums, counts = np.bincount(tones, values - values.mean()), np.bincount(tones)
    between = (sums * sums / counts.clip(1)).sum() / values.size
    return float(between / (target.contrast**2 + 0.1))


def _share_away(these: Mask, others: Mask) -> float:
    away = cv2.subtract(these, cv2.dilate(others, _NEIGHBOURS))
    return cv2.countNonZero(away) / max(cv2.countNonZero(these), _FEW_EDGES)
