"""What the detector asks of a background model."""

from typing import NamedTuple, Protocol

from streamseg.arrays import Mask, Plane, Planes


class Subtraction(NamedTuple):
    mask: Mask
    """Cleaned."""
    change: Plane
    """Above `CHANGED` where the frame differs from the background, for whatever reason."""
    known: Plane
    """The background's luma, lined up with `change`."""


CHANGED = 50


class Model(Protocol):
    @property
    def background(self) -> Planes:
        """A copy, lined up with the latest frame."""

    def subtract(self, planes: Planes, step_s: float) -> Subtraction:
        """Compare a frame that came `step_s` after the last, and learn from it."""
