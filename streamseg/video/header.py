"""What a container states about its video. Any of it may be missing or wrong."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

import av
from av.container import InputContainer
from av.format import Flags
from av.video.stream import VideoStream

MAX_FPS = 1000.0
"""A stated rate this high is the tick of the container's clock."""


@dataclass(frozen=True, slots=True)
class Header:
    tick_s: float
    """The unit of the timestamps."""
    fps: float | None = None
    duration_s: float | None = None
    recorded: datetime | None = None
    pixel_aspect: float | None = None
    format: str = ""
    """FFmpeg's name for the container."""
    leaps: bool = False
    """Whether the clock may be reset midway, as in a broadcast stream."""


def read_header(container: InputContainer, stream: VideoStream) -> Header:
    rates = (float(rate or 0) for rate in (stream.guessed_rate, stream.average_rate))
    return Header(
        tick_s=float(stream.time_base or 0),
        fps=next((rate for rate in rates if 0 < rate < MAX_FPS), None),
        duration_s=_duration_s(container, stream),
        recorded=_recorded(container),
        pixel_aspect=float(stream.sample_aspect_ratio or 0) or None,
        format=container.format.name,
        leaps=Flags.ts_discont in Flags(container.format.flags),
    )


def _duration_s(container: InputContainer, stream: VideoStream) -> float | None:
    if Flags.no_timestamps in Flags(container.format.flags):
        return None  # a raw stream's is a guess from its bit rate
    if stream.duration and stream.time_base:
        ticks = stream.duration
        if container.format.name == "avi":  # FFmpeg scales a cut one's duration down
            ticks = max(ticks, stream.frames)
        return ticks * float(stream.time_base)
    # Matroska states only where its longest stream ends, and tags each with its own end.
    tag = re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", ""))
    end_s = (container.duration or 0) / av.time_base
    if tag:
        end_s = int(tag[1]) * 3600 + int(tag[2]) * 60 + float(tag[3])
    return max(end_s - (container.start_time or 0) / av.time_base, 0) or None


def _recorded(container: InputContainer) -> datetime | None:
    try:
        date = datetime.fromisoformat(container.metadata.get("creation_time", ""))
    except ValueError:
        return None
    if date.year <= 1970:  # what a recorder writes when its clock was never set
        return None
    return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
