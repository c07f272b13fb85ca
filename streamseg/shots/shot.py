"""What the shot detector reports."""

from dataclasses import dataclass

from streamseg.appearance.description import Description
from streamseg.arrays import Planes
from streamseg.events import Shot, Transition


@dataclass(frozen=True, slots=True)
class EndedShot:
    shot: Shot
    keyframes: dict[int, Planes]
    """The analysis planes of each keyframe by its frame number, the main one first."""
    description: Description
    """What search finds it by."""
    boundary: Transition | None
    """The transition that ended the shot; None at the end of the video and at a forced close."""

    @property
    def key_planes(self) -> Planes:
        return self.keyframes[self.shot.key_frame]
