"""Frames from a file, a camera's URL or a V4L2 device."""

import math
import os
import re
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Self

import av
from av.format import Flags

from streamseg.errors import VideoError
from streamseg.video.address import Address
from streamseg.video.decoded import to_picture
from streamseg.video.frame import Frame
from streamseg.video.live import LiveClock
from streamseg.video.opening import describe, open_video
from streamseg.video.settings import VideoSettings
from streamseg.video.timestamps import Timeline, sort_stamps

FALLBACK_FPS = 25.0
"""For a stream that states no rate; FFmpeg assumes the same."""

MAX_FPS = 1000.0
"""A stated rate this high is the tick of the container's clock."""

MAX_GAP_S = 10.0
"""In a camera or a broadcast stream, a longer leap is a reset clock; FFmpeg's limit too."""

REORDER_FRAMES = 4
"""The longest run of B-frames whose shuffled stamps are put back exactly."""

RATE_FRAMES = 16
"""A camera's rate is a moving average over about this many frames."""

SHORT = 0.95
"""A file that gives less than this share of its stated length, less a second, is truncated."""

UNDECODABLE_S = 30.0
"""A camera that sends no usable frame for this long is reopened. Keyframes come sooner."""

_UNSTAMPED_FORMATS = {"mpjpeg", "mjpeg", "jpeg_pipe"}


class VideoReader:
    """Iterate once, inside a `with`. Opening and reading raise `VideoError`."""

    def __init__(
        self,
        source: Address | str | os.PathLike[str],
        settings: VideoSettings | None = None,
        *,
        threads: int = 1,
    ) -> None:
        """`threads` decode a file in parallel, 0 meaning one per core; a camera gets one."""
        self.address = source if isinstance(source, Address) else Address.parse(source)
        self._damaged_packets = 0
        self._end_s = 0.0
        self._stopped_early = False
        self._settings = settings or VideoSettings()
        self._container, self._stream = open_video(self.address, self._settings)
        self._clock = None if self.address.kind == "file" else LiveClock()
        self._waited_s = 0.0
        self._stream.codec_context.thread_type = "AUTO"
        # Each further thread would hold a camera's frames back by one.
        self._stream.codec_context.thread_count = 1 if self._clock else threads
        rates = (float(r or 0) for r in (self._stream.guessed_rate, self._stream.average_rate))
        self.fps = self._settings.fps or next((r for r in rates if 0 < r < MAX_FPS), FALLBACK_FPS)
        self.duration_s = None if self._clock or self._settings.fps else self._stated_duration_s()
        """As the container states it, which may be wrong."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    @property
    def damage(self) -> str | None:
        """Once a file is read: what was wrong with it, if it could be read only in part."""
        if not self._stopped_early and self._end_s < SHORT * (self.duration_s or 0) - 1:
            return f"it breaks off at {self._end_s:.1f} s of {self.duration_s:.1f} s"
        if self._damaged_packets:
            return f"damaged packets were skipped: {self._damaged_packets}"
        return None

    @property
    def lag_s(self) -> float:
        """How long the latest frame of a camera waited to be read."""
        return self._clock.lag_s if self._clock else 0.0

    def between(self, start_s: float, end_s: float | None) -> Iterator[Frame]:
        """The frames with `start_s <= offset_s < end_s`, numbered and timed as in the whole."""
        for frame in self:
            if end_s is not None and frame.offset_s >= end_s:
                self._stopped_early = True
                return
            if frame.offset_s >= start_s:
                yield frame

    def __iter__(self) -> Iterator[Frame]:
        leaps = self._clock or Flags.ts_discont in Flags(self._container.format.flags)
        timeline = Timeline(max(MAX_GAP_S, 2 / self.fps) if leaps else math.inf)
        pixel_aspect = float(self._stream.sample_aspect_ratio or 1)
        recorded = self._recorded()
        step_s = 1 / self.fps
        index, last_s = -1, 0.0
        for index, (decoded, stamp) in enumerate(self._stamped()):
            offset_s = timeline.place(stamp, step_s)
            if self._clock:
                if index:  # a camera's true rate is often not the one that it states
                    step_s += (offset_s - last_s - step_s) / min(index, RATE_FRAMES)
                last_s = offset_s
                date: datetime | None = self._clock.date(
                    offset_s, waited=self._waited_s > step_s / 2
                )
            else:
                date = recorded and recorded + timedelta(seconds=offset_s)
            self._end_s = offset_s + step_s
            picture = to_picture(decoded, pixel_aspect)
            yield Frame(index, offset_s, step_s, picture, date, self._settings.analysis_pixels)
        if index < 0:
            raise VideoError(self.address.public, "no frame of its video can be decoded")

    def _stamped(self) -> Iterator[tuple[av.VideoFrame, float | None]]:
        frames = self._decoded()
        if self._settings.fps:
            return ((frame, index / self.fps) for index, frame in enumerate(frames))
        if self._clock and self._container.format.name in _UNSTAMPED_FORMATS:
            return ((frame, time.monotonic()) for frame in frames)
        tick_s = float(self._stream.time_base or 0)
        stamped = ((f, None if f.pts is None else f.pts * tick_s) for f in frames)
        if self._clock or not self._stream.codec_context.has_b_frames:
            return stamped
        return sort_stamps(stamped, REORDER_FRAMES, 1 / self.fps)

    def _decoded(self) -> Iterator[av.VideoFrame]:
        # A camera joined between keyframes would begin with grey smears, which look like motion.
        started = self._clock is None
        progressed = time.monotonic()
        for packet in self._packets():
            started = started or packet is None or packet.is_keyframe
            try:
                frames = self._stream.codec_context.decode(packet) if started else []
            except av.FFmpegError:
                frames = []
                self._damaged_packets += 1
            if frames:
                yield from frames
                progressed = time.monotonic()
            elif self._clock and time.monotonic() - progressed > UNDECODABLE_S:
                raise VideoError(self.address.public, "it sends no frame that can be decoded")

    def _packets(self) -> Iterator["av.Packet[av.VideoStream] | None"]:
        """The stream's packets, then the `None` that drains the decoder."""
        cause = None
        try:
            asked = time.monotonic()
            for packet in self._container.demux(self._stream):
                self._waited_s = time.monotonic() - asked
                if packet.size:
                    yield packet
                asked = time.monotonic()
        except (av.FFmpegError, OSError) as error:
            if self._clock or isinstance(error, OSError):
                cause = describe(error, self.address)
            else:
                self._damaged_packets += 1  # a file that breaks off keeps what came before
        if cause:
            raise VideoError(self.address.public, cause)
        yield None

    def _stated_duration_s(self) -> float | None:
        if self._stream.duration and self._stream.time_base:
            ticks = self._stream.duration
            if self._container.format.name == "avi":  # FFmpeg scales a cut one's duration down
                ticks = max(ticks, self._stream.frames)
            return ticks * float(self._stream.time_base)
        # Matroska states only where its longest stream ends, and tags each with its own end.
        tag = re.fullmatch(r"(\d+):(\d+):(\d+)\.?\d*", self._stream.metadata.get("DURATION", ""))
        end_s = (self._container.duration or 0) / av.time_base
        if tag:
            end_s = int(tag[1]) * 3600 + int(tag[2]) * 60 + int(tag[3])
        return max(end_s - (self._container.start_time or 0) / av.time_base, 0) or None

    def _recorded(self) -> datetime | None:
        try:
            date = datetime.fromisoformat(self._container.metadata.get("creation_time", ""))
        except ValueError:
            return None
        if date.year <= 1970:  # what a recorder writes when its clock was never set
            return None
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
