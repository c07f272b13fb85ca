"""Making events: whose they are, when they happened, and their ids."""

import secrets
from datetime import datetime
from typing import NamedTuple, TypeVar

from streamseg.events import Event, make_id

_Event = TypeVar("_Event", bound=Event)


class Moment(NamedTuple):
    frame: int
    offset_s: float
    time: datetime | None


class Run(NamedTuple):
    """One connection to a camera, or one analysis of a file."""

    id: str
    source: str
    epoch: int | None = None

    @classmethod
    def connection(cls, source: str, epoch: int | None = None) -> "Run":
        return cls(secrets.token_hex(10), source, epoch)

    def event(
        self, model: type[_Event], at: Moment, key: object = None, /, **fields: object
    ) -> _Event:
        """`key` tells apart events of one type on one frame."""
        id_ = make_id(self.id, model.model_fields["type"].default, at.frame, key)
        common = {"id": id_, "source": self.source, "run": self.id, "epoch": self.epoch}
        return model.model_validate(common | at._asdict() | fields)
