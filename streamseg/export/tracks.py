"""Tracks as MOTChallenge text."""

from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from streamseg.analyzer import Step
from streamseg.export.sink import Sink


@contextmanager
def tracks_file(path: Path) -> Iterator[Sink]:
    """Lines of frame, track, left, top, width and height, in frame order. Frames count from 1."""
    values = array("i")  # sightings arrive out of order, so they wait here, at 24 bytes each

    def add(step: Step) -> None:
        for frame, number, box in step.sightings:
            values.extend((frame + 1, number, *box))

    with path.open("w") as file:
        try:
            yield add
        finally:
            rows = np.frombuffer(values, np.intc).reshape(-1, 6)
            np.savetxt(file, rows[np.lexsort(rows.T[1::-1])], "%d,%d,%d,%d,%d,%d,1,-1,-1,-1")
