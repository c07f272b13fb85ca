"""What travels on the bus, and how it is laid out in an entry's fields."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from streamseg.appearance.description import VIEWS, Description
from streamseg.arrays import Image, Mask
from streamseg.bus.jobs import Job
from streamseg.bus.protocol import CROPS, DEAD, EVENTS, JOBS, Delivery, Entry
from streamseg.events import Event, Record, TrackEnded, parse_event
from streamseg.video.images import decode_image

JSON = "json"

log = logging.getLogger(__name__)

_Content = TypeVar("_Content")


@dataclass(frozen=True, slots=True)
class EncodedCrop:
    jpeg: bytes
    mask_png: bytes | None

    def decode(self) -> tuple[Image, Mask | None]:
        """Raises `ValueError`."""
        mask = decode_image(self.mask_png, grey=True) if self.mask_png else None
        return decode_image(self.jpeg), mask


@dataclass(frozen=True, slots=True)
class Attached:
    """What travels with `shot.ended`."""

    keyframes: Sequence[bytes] = ()
    """JPEGs, the main one first."""
    description: Description | None = None


def event_entry(event: Event, attached: Attached | None = None) -> Entry:
    fields = _json(event)
    if attached:
        fields |= {f"keyframe.{number}": jpeg for number, jpeg in enumerate(attached.keyframes)}
        if attached.description:
            fields[attached.description.space.name] = attached.description.content
    return Entry(EVENTS, fields)


def crops_entry(event: TrackEnded, crops: Iterable[EncodedCrop]) -> Entry:
    fields = _json(event)
    for number, crop in enumerate(crops):
        fields[f"crop.{number}"] = crop.jpeg
        if crop.mask_png:
            fields[f"mask.{number}"] = crop.mask_png
    return Entry(CROPS, fields)


def job_entry(job: Job) -> Entry:
    return Entry(JOBS, _json(job))


def read_event(fields: Mapping[str, bytes]) -> tuple[Event, Attached]:
    """A description of another version has another field, and is left out."""
    keyframes: list[bytes] = []
    while jpeg := fields.get(f"keyframe.{len(keyframes)}"):
        keyframes.append(jpeg)
    description = Description(VIEWS, fields[VIEWS.name]) if VIEWS.name in fields else None
    return parse_event(fields.get(JSON, b"")), Attached(keyframes, description)


def read_crops(fields: Mapping[str, bytes]) -> tuple[TrackEnded, list[EncodedCrop]]:
    crops: list[EncodedCrop] = []
    while jpeg := fields.get(f"crop.{len(crops)}"):
        crops.append(EncodedCrop(jpeg, fields.get(f"mask.{len(crops)}")))
    if not crops:
        raise ValueError("the entry has no field crop.0")
    return TrackEnded.model_validate_json(fields.get(JSON, b"")), crops


def read_job(fields: Mapping[str, bytes]) -> Job:
    return Job.model_validate_json(fields.get(JSON, b""))


def read_all(
    deliveries: Iterable[Delivery], read: Callable[[Mapping[str, bytes]], _Content]
) -> tuple[list[_Content], list[Entry]]:
    """What can be read, and a dead letter for each entry that cannot, so that it blocks nothing."""
    contents, dead = [], []
    for delivery in deliveries:
        try:
            contents.append(read(delivery.fields))
        except ValueError as error:
            log.warning("an unreadable entry of %s is set aside", delivery.queue.stream)
            note = {"queue": "/".join(delivery.queue).encode(), "cause": str(error).encode()}
            dead.append(Entry(DEAD, {**delivery.fields, **note}))
    return contents, dead


def _json(record: Record) -> dict[str, bytes]:
    return {JSON: record.model_dump_json().encode()}
