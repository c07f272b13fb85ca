"""What an operator sets about motion. Places are fractions of the picture, from its top left."""

from typing import Self

from pydantic import Field, model_validator

from streamseg.motion.foreground.settings import ForegroundSettings
from streamseg.settings import Name, Point, Polygon, Settings, Share


class Zone(Settings):
    polygon: Polygon
    dwell_s: float = Field(default=0, ge=0)
    """How long an object must stay before it counts as having entered."""


class Line(Settings):
    start: Point
    end: Point

    @model_validator(mode="after")
    def _has_length(self) -> Self:
        if self.start == self.end:
            raise ValueError("start and end are the same point")
        return self


class MotionSettings(ForegroundSettings):
    enabled: bool = True

    min_size: Share = 0.02
    """The least side of a square with an object's area, as a fraction of the side of a square
    with the picture's. Raise it to ignore animals; lower it for distant people."""

    min_duration_s: float = Field(default=0.4, ge=0, le=600)
    """How long an object must be seen to become a track. Raise it for fewer, later alerts."""

    stationary_s: float = Field(default=5, gt=0)
    """How long an object must stay in place to count as stationary."""

    tamper: bool = True
    """Report a covered, blinded, defocused or turned camera."""

    ignore: tuple[Polygon, ...] = ()
    """Areas in which nothing counts as motion."""

    zones: dict[Name, Zone] = Field(default_factory=dict)
    lines: dict[Name, Line] = Field(default_factory=dict)
