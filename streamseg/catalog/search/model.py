"""What a search asks for and what it gives."""

from datetime import UTC, datetime
from typing import Annotated, Literal, TypeAlias

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from streamseg.events import Id, Record, Seconds

Kind: TypeAlias = Literal["shot", "object"]

DEFAULT_LIMIT, MAX_LIMIT = 10, 1000
"""Matches of one search."""

DEFAULT_GROUPS, MAX_GROUPS = 100, 10_000
"""Duplicates in one HTTP reply."""


def _read_time(given: object) -> object:
    """ISO 8601 only: pydantic would take a year on its own for seconds since 1970."""
    try:
        time = datetime.fromisoformat(given) if isinstance(given, str) else given
    except ValueError:
        raise ValueError("must be a date or a time, such as 2027-01-31T09:00") from None
    return time.replace(tzinfo=UTC) if isinstance(time, datetime) and not time.tzinfo else time


_Time: TypeAlias = Annotated[datetime, BeforeValidator(_read_time)]


class Filters(Record):
    model_config = ConfigDict(defer_build=False)  # FastAPI reads the fields at once

    source: str | None = None
    """A camera, a file, or a folder with all that is in it."""
    since: _Time | None = None
    until: _Time | None = None
    """Exclusive. Both are UTC unless they say otherwise, and leave out what has no date."""
    kind: Kind | None = None
    limit: int = Field(default=DEFAULT_LIMIT, ge=1, le=MAX_LIMIT)

    @model_validator(mode="after")
    def _in_order(self) -> "Filters":
        if self.since and self.until and self.until.timestamp() <= self.since.timestamp():
            raise ValueError("until must be later than since")
        return self


class Place(Record):
    """Where a shot or an object is."""

    kind: Kind
    path: str
    """The file as it is named now, or the camera."""
    missing: bool
    start_frame: int
    end_frame: int
    start_s: Seconds
    end_s: Seconds
    time: datetime | None
    """Of its start."""
    event: Id
    """Its `shot.ended` or `track.ended`."""
    track: Id | None
    picture: str | None
    """Its keyframe or best crop, within the media folder."""


class Match(Place):
    score: Annotated[float, AfterValidator(lambda score: round(score, 4))]
    """Up to 1, for the same picture."""
    frame: int
    """The described frame that is most like the example."""


class Matches(Record):
    matches: list[Match]
    """Best first."""


class Duplicate(Record):
    shots: list[Place]
    """One shot, wherever it appears."""


class Duplicates(Record):
    duplicates: list[Duplicate]
