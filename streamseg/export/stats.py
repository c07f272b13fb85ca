"""The four distances from each frame to the one before."""

from array import array
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streamseg.analyzer import Step
from streamseg.shots.distances import DISTANCES
from streamseg.shots.kernels import HEIGHT, WIDTH, shrink
from streamseg.shots.sample import Sample

MEASURES = {name: distance for name, distance in DISTANCES.items() if name != "combined"}


class Stats:
    """A sink. It measures every frame, where the detector measures only its candidates."""

    def __init__(self) -> None:
        self._values = array("d")
        self._last: Sample | None = None

    def __call__(self, step: Step) -> None:
        if frame := step.frame:
            thumbnail = np.empty((3, HEIGHT, WIDTH), np.uint8)
            shrink(frame.planes, thumbnail)
            last, sample = self._last, Sample(frame.index, frame.offset_s, thumbnail)
            distances = (distance(last, sample) if last else 0.0 for distance in MEASURES.values())
            self._values.extend((frame.index, frame.offset_s, *distances))
            self._last = sample

    @property
    def rows(self) -> NDArray[np.float64]:
        """For each frame: its number, its offset, and the `MEASURES`, which are 0 for the first."""
        return np.frombuffer(self._values).reshape(-1, 2 + len(MEASURES))

    def write(self, path: Path) -> None:
        headings = ",".join(["frame", "offset_s", *(f"{name}_distance" for name in MEASURES)])
        layout = "%d,%.6f" + ",%.5f" * len(MEASURES)
        with path.open("w") as file:
            np.savetxt(file, self.rows, layout, header=headings, comments="")
