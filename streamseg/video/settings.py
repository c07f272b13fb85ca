"""How a source is opened and shrunk."""

from typing import Literal

from pydantic import Field

from streamseg.settings import Settings


class VideoSettings(Settings):
    fps: float | None = Field(default=None, ge=0.001, le=1000)
    """Ignore the timestamps and count frames at this rate: for raw streams, which have none."""

    analysis_pixels: int = Field(default=150_000, ge=4096)
    """The picture is halved until it has no more pixels than this. Raise it to see smaller
    objects; the cost of analysis grows in proportion."""

    timeout_s: float = Field(default=5.0, ge=0.5, le=300)
    """A camera that is silent for this long is reopened."""

    rtsp_transport: Literal["tcp", "udp"] = "tcp"
