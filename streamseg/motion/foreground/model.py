"""What the detector asks of a background model."""

from typing import NamedTuple, Protocol

from streamseg.arrays import Mask, Plane, Planes


class Subtraction(NamedTuple):
    mask: Mask
    """Cleaned."""
    luma: Plane
    known: Plane
    """The frame's luma and the background's, lined up with each other."""


class Model(Protocol):
    @property
    def background(self) -> Planes:
        """A copy, lined up with the latest frame."""

    def restart(self, planes: Planes) -> None:
        """Take this frame for the background."""

    def subtract(self, planes: Planes, step_s: float) -> Subtraction:
        """Compare a frame that came `step_s` after the last, and learn from it."""
