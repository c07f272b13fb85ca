"""Compiling or loading the kernels before a camera is waiting for them."""

import threading
from functools import cache

import numpy as np

from streamseg.analyzer import Analyzer
from streamseg.video.frame import Frame

_lock = threading.Lock()


def warm_up() -> None:
    """The first run after installing compiles for seconds, in which a camera would drop frames."""
    with _lock:
        _rehearse()


@cache
def _rehearse() -> None:
    """Two squares cross, and then there is a cut: that calls every kernel of the defaults."""
    analyzer = Analyzer()
    random = np.random.default_rng(0)
    sets = [random.integers(low, low + 60, (9, 16, 3), np.uint8) for low in (40, 160)]
    for index in range(60):
        image = sets[index >= 40].repeat(8, axis=0).repeat(8, axis=1)
        if 5 <= index < 40:
            image[20:44, 3 * index - 15 : 3 * index - 3] = 255
            image[28:52, 131 - 3 * index : 143 - 3 * index] = 0, 0, 255
        analyzer.process(Frame.from_bgr(image, index=index, fps=10))
    analyzer.flush()
