"""Everything that streamseg tells the world, as models that read and write JSON."""

import hashlib
from datetime import datetime
from functools import cache
from typing import Annotated, Literal, TypeAlias, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter

from streamseg.arrays import Box

Seconds: TypeAlias = Annotated[float, AfterValidator(lambda seconds: round(seconds, 6))]

Id: TypeAlias = Annotated[str, Field(pattern=r"^[0-9A-Za-z_-]{1,80}$")]
"""Safe as a file name and in a URL."""


def make_id(*parts: object) -> str:
    """The same parts give the same id, which lets consumers drop what is delivered twice."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=10).hexdigest()


class Record(BaseModel):
    model_config = ConfigDict(
        frozen=True, serialize_by_alias=True, from_attributes=True, defer_build=True
    )


class Event(Record):
    schema_version: Literal[1] = Field(default=1, alias="schema")
    id: Id
    type: str
    source: str
    time: datetime | None
    """UTC, or null for a file with no date."""
    offset_s: Seconds
    frame: int
    run: Id
    """What `frame` and `offset_s` count within: one connection, or one analysis of a file."""
    epoch: int | None = None
    """For a camera, the lease under which it was analysed; a later holder's is higher."""


class MotionStarted(Event):
    type: Literal["motion.started"] = "motion.started"


class MotionEnded(Event):
    type: Literal["motion.ended"] = "motion.ended"
    duration_s: Seconds


class TrackEvent(Event):
    track: Id
    """The run's id, a hyphen and the track's number."""
    box: Box
    """In pixels of the picture as a player shows it."""


class TrackStarted(TrackEvent):
    type: Literal["track.started"] = "track.started"


class TrackStationary(TrackEvent):
    type: Literal["track.stationary"] = "track.stationary"


class CropPlace(Record):
    frame: int
    box: Box


class TrackEnded(TrackEvent):
    type: Literal["track.ended"] = "track.ended"
    start_frame: int
    end_frame: int
    duration_s: Seconds
    crops: tuple[CropPlace, ...]


class TrackClustered(TrackEvent):
    type: Literal["track.clustered"] = "track.clustered"
    cluster: Id


class ClusterCreated(Event):
    type: Literal["cluster.created"] = "cluster.created"
    cluster: Id
    track: Id


class ZoneEntered(TrackEvent):
    type: Literal["zone.entered"] = "zone.entered"
    zone: str


class ZoneLeft(TrackEvent):
    type: Literal["zone.left"] = "zone.left"
    zone: str
    dwell_s: Seconds


class LineCrossed(TrackEvent):
    type: Literal["line.crossed"] = "line.crossed"
    line: str
    direction: Literal["left", "right"]
    """The side reached, looking from the line's first point to its second."""


TransitionKind: TypeAlias = Literal["cut", "dissolve", "fade", "wipe"]


class Transition(Record):
    """How one shot gives way to the next. For a cut, both frames are the new shot's first."""

    kind: TransitionKind
    first_frame: int
    last_frame: int
    """Inclusive."""
    confidence: Annotated[float, AfterValidator(lambda share: round(share, 3))]

    @classmethod
    def of(cls, kind: TransitionKind, first: int, last: int, confidence: float) -> "Transition":
        return cls(kind=kind, first_frame=first, last_frame=last, confidence=confidence)


class Shot(Record):
    """Shots tile the video: each starts at the frame and time where the one before ends."""

    start_frame: int
    end_frame: int
    """Exclusive."""
    start_s: Seconds
    end_s: Seconds
    key_frame: int
    """The frame that best stands for the shot."""
    key_frames: tuple[int, ...]
    """In frame order, `key_frame` among them: several for a long shot that changes."""
    transition: Transition | None
    """The one that leads into the shot; null for the first, and after a forced close."""


class ShotBoundary(Event):
    type: Literal["shot.boundary"] = "shot.boundary"
    transition: Transition


class ShotEnded(Shot, Event):
    type: Literal["shot.ended"] = "shot.ended"


class SourceOnline(Event):
    type: Literal["source.online"] = "source.online"
    width: int
    height: int


class SourceOffline(Event):
    type: Literal["source.offline"] = "source.offline"
    cause: str


class SourceTampered(Event):
    type: Literal["source.tampered"] = "source.tampered"
    kind: Literal["covered", "blinded", "defocused", "turned"]


class FileIndexed(Event):
    type: Literal["file.indexed"] = "file.indexed"
    job: Id
    frames: int
    damage: str | None
    """What was wrong with a file that could be read only in part."""


class FileFailed(Event):
    type: Literal["file.failed"] = "file.failed"
    job: Id
    cause: str


AnyEvent: TypeAlias = (
    MotionStarted
    | MotionEnded
    | TrackStarted
    | TrackStationary
    | TrackEnded
    | TrackClustered
    | ClusterCreated
    | ZoneEntered
    | ZoneLeft
    | LineCrossed
    | ShotBoundary
    | ShotEnded
    | SourceOnline
    | SourceOffline
    | SourceTampered
    | FileIndexed
    | FileFailed
)

EVENT_TYPES: tuple[str, ...] = tuple(m.model_fields["type"].default for m in get_args(AnyEvent))


def parse_event(text: str | bytes) -> Event:
    """Raises pydantic's `ValidationError`, which is a `ValueError`."""
    return _adapter().validate_json(text)


@cache
def _adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Annotated[AnyEvent, Field(discriminator="type")])
