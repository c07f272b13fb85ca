"""What the shot detector reports."""

from dataclasses import dataclass

from streamseg.arrays import Planes
from streamseg.events import Shot, Transition


@dataclass(frozen=True, slots=True)
class EndedShot:
    shot: Shot
    key_planes: Planes
    """The analysis planes of the shot's keyframe."""
    boundary: Transition | None
    """The transition that ended the shot; None at the end of the video and at a forced close."""
