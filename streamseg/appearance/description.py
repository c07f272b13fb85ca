"""What a shot or an object is found by: a few vectors, compared by their cosine."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from streamseg.arrays import Floats, Ints

_PEAK = 127
"""Each vector is scaled to fill a signed byte; a cosine does not mind."""

_CHUNK = 1024
"""Vectors compared at a time, so that their cosines stay in the processor's cache."""


@dataclass(frozen=True)
class Space:
    """One way of describing. Only vectors of the same space can be compared."""

    name: str
    """Ends in a version: raise it, and the algorithm's, when a picture gives another vector."""
    dimensions: int
    coarse: int
    """This many leading dimensions are enough to draw up a shortlist."""

    @cached_property
    def record(self) -> np.dtype[Any]:
        return np.dtype([("frame", "<u4"), ("vector", "i1", self.dimensions)])


@dataclass(frozen=True, slots=True)
class Description:
    space: Space
    content: bytes
    """One `space.record` for each vector."""

    def __post_init__(self) -> None:
        size = self.space.record.itemsize
        if not self.content or len(self.content) % size:
            raise ValueError(f"expected records of {size} bytes, got {len(self.content)} bytes")

    @classmethod
    def of(cls, space: Space, frames: Ints, vectors: Floats) -> Self:
        records = np.empty(len(frames), space.record)
        records["frame"] = frames
        peaks = abs(vectors).max(axis=1, keepdims=True) + 1e-9
        records["vector"] = np.rint(vectors * (_PEAK / peaks))
        return cls(space, records.tobytes())

    @property
    def frames(self) -> Ints:
        """The frame that each vector was made from."""
        return np.frombuffer(self.content, self.space.record)["frame"]

    def nearest(self, others: Floats) -> Floats:
        """Each vector's highest cosine with any of these unit rows, which may be shorter."""
        stored = self._stored[:, : others.shape[1]]
        parts = (unit(stored[i : i + _CHUNK]) for i in range(0, len(stored), _CHUNK))
        return np.concatenate([(others @ part.T).max(axis=0) for part in parts])

    @property
    def _stored(self) -> Ints:
        return np.frombuffer(self.content, self.space.record)["vector"]

    def vectors(self, dimensions: int | None = None) -> Floats:
        """Unit rows, of all the dimensions or of the leading ones."""
        return unit(self._stored[:, :dimensions])


def unit(rows: Ints | Floats) -> Floats:
    vectors = rows.astype(np.float32)
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-12)[:, None]
    return vectors


VIEWS = Space("views-1", dimensions=96, coarse=48)
"""Whole pictures, by `view.py`."""

COLOURS = Space("colours-1", dimensions=392, coarse=392)
"""Objects, by `colour.py`."""
