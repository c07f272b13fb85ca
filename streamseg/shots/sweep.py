"""Looks for the front of a wipe: a line of change that crosses the picture at a steady pace."""

from itertools import product

import cv2
import numpy as np

from streamseg.arrays import Floats, Ints
from streamseg.shots.kernels import HEIGHT, WIDTH

_BANDS = 12
_CLEAR_BANDS = 9
"""The weakest of these are scored: an object crosses a few bands, and a wipe crosses all."""

_STARTS, _ENDS = (0, 0.12, 0.23, 0.35), (0.65, 0.77, 0.88, 1)
"""Where in its window a wipe may begin and end, as shares of the window."""


def _cells_by_band() -> Ints:
    """(cells, patterns, bands): a half-size thumbnail's cells, in the order a front meets them."""
    y, x = np.meshgrid(
        np.linspace(-1, 1, HEIGHT // 2), np.linspace(-1, 1, WIDTH // 2), indexing="ij"
    )
    straight = [x, y, x + y, x - y]
    doors, iris, clocks = abs(x), np.hypot(x, y), [np.arctan2(x, y), np.arctan2(x, -y)]
    patterns = np.array([*straight, doors, iris, *clocks])
    order = np.argsort(patterns.reshape(len(patterns), -1), kind="stable")
    return order.reshape(len(patterns), _BANDS, -1).transpose(2, 0, 1).copy()


def _schedules() -> Floats:
    """(schedules, bands): when the front is in each band, forwards and backwards."""
    pace = (np.arange(_BANDS) + 0.5) / _BANDS
    forwards = np.array([start + (end - start) * pace for start, end in product(_STARTS, _ENDS)])
    return np.concatenate([forwards, forwards[:, ::-1]])


_CELLS, _SCHEDULES = _cells_by_band(), _schedules()


def sweep(steps: Floats) -> float:
    """How far the change along the best front stands out, as a log ratio.

    `steps` is (steps, height, width): each cell's absolute change from one sample to the next.
    """
    count = len(steps)
    halved = cv2.resize(steps.reshape(-1, WIDTH), (WIDTH // 2, count * HEIGHT // 2))
    by_cell = np.ascontiguousarray(halved.reshape(count, -1).T)
    by_band = by_cell.take(_CELLS, axis=0).sum(axis=0, dtype=np.uint16)  # (patterns, bands, steps)
    change = np.log1p(by_band / np.float32(len(_CELLS)))
    change -= change.mean(axis=2, keepdims=True)  # a band that is always busy
    change -= change.mean(axis=1, keepdims=True)  # a moment when every band is
    on_front = change[:, np.arange(_BANDS), (_SCHEDULES * count).astype(np.intp)]
    return float(np.sort(on_front)[..., :_CLEAR_BANDS].mean(axis=-1).max())
