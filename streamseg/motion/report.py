"""What motion analysis hands back."""

from dataclasses import dataclass, field
from typing import NamedTuple

from streamseg.arrays import Box
from streamseg.events import Event
from streamseg.motion.crops import Crop


class Sighting(NamedTuple):
    """A track's box on one frame, in pixels of the full picture."""

    frame: int
    number: int
    """Tracks count from 1 within a run."""
    box: Box


@dataclass(slots=True)
class Report:
    """What one frame brought to light about objects."""

    events: list[Event] = field(default_factory=list)
    crops: dict[str, list[Crop]] = field(default_factory=dict)
    """By the id of their `track.ended` event."""
    sightings: list[Sighting] = field(default_factory=list)
    """Of this frame, and of earlier ones for a track just confirmed or just found again."""
