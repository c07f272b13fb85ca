"""What the shot detector reports."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from streamseg.arrays import Planes

TransitionKind: TypeAlias = Literal["cut", "dissolve", "fade", "wipe"]


@dataclass(frozen=True, slots=True)
class Transition:
    """How one shot gives way to the next. For a cut, both frames are the new shot's first."""

    kind: TransitionKind
    first_frame: int
    last_frame: int
    """Inclusive."""
    confidence: float
    """From 0 to 1."""


@dataclass(frozen=True, slots=True)
class Shot:
    """Shots tile the video: each starts at the frame and time where the one before ends."""

    start_frame: int
    end_frame: int
    """Exclusive."""
    start_s: float
    end_s: float
    key_frame: int
    transition: Transition | None
    """The one that leads into this shot; None for the first shot and after a forced close."""


@dataclass(frozen=True, slots=True)
class EndedShot:
    shot: Shot
    key_planes: Planes
    """The analysis planes of the shot's keyframe."""
    boundary: Transition | None
    """The transition that ended the shot; None at the end of the video and at a forced close."""
