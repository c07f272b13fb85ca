"""What counts as a shot boundary."""

from typing import Literal, TypeAlias

from pydantic import Field

from streamseg.settings import Settings

Distance: TypeAlias = Literal["combined", "frame", "histogram", "block", "edge"]


class ShotSettings(Settings):
    enabled: bool = True
    """Whether the analyzer looks for shots at all."""

    distance: Distance = "combined"
    """How two frames are compared. Every distance runs from 0, the same picture, to 1."""

    threshold: float | None = Field(default=None, gt=0, le=1)
    """The least distance across a boundary: raise it for fewer boundaries. Left out, it adapts
    to how much the neighbouring frames differ."""
