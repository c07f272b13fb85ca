"""The packets of a file's or a camera's video."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any

import av
from av.container import InputContainer

from streamseg.errors import VideoError
from streamseg.video.address import Address
from streamseg.video.damage import Damage
from streamseg.video.header import read_header
from streamseg.video.opening import describe, open_file, open_video
from streamseg.video.settings import VideoSettings

TAIL_BYTES = 16_384
"""A broadcast stream with more than this after its last picture is searched for other video."""

TAIL_PACKETS = 25
"""About a second of video. Programmes that share a multiplex end closer together than that."""

ROUGH_PIXELS, ROUGH_FRAMES = 1_000_000, 60
"""Without deblocking, error builds up until the next keyframe. Shrinking a picture this large hides
the blocks, and over this many frames the drift in colour stays slight; over 250 it does not."""


class Demuxer:
    def __init__(self, address: Address, settings: VideoSettings) -> None:
        """Raises `VideoError`."""
        self._address = address
        self._container, self._stream = open_video(address, settings)
        self.codec = self._stream.codec_context
        self.header = read_header(self._container, self._stream)
        self.damage = Damage(self.header)
        self.waited_s = 0.0
        """How long the latest packet took to come."""

    def bears_rough_decoding(self) -> bool:
        """Whether deblocking can be left out between keyframes without harm to the analysis."""
        if self.codec.name != "h264" or self.codec.width * self.codec.height < ROUGH_PIXELS:
            return False
        index = self._stream.index_entries
        if not len(index) or len(index) != self._stream.frames:  # it must list every frame
            return False
        keyframes = [number for number, entry in enumerate(index) if entry.is_keyframe]
        return all(b - a <= ROUGH_FRAMES for a, b in pairwise([0, *keyframes, len(index)]))

    def close(self) -> None:
        self._container.close()

    def __iter__(self) -> Iterator["av.Packet[Any]"]:
        is_file, cause = self._address.kind == "file", None
        last_byte = last_size = 0
        is_broadcast = is_file and self.header.format == "mpegts"
        try:
            asked = time.monotonic()
            for packet in _packets(self._container):
                video = packet.stream.index == self._stream.index
                if video and is_broadcast and (packet.pos or last_byte) < last_byte:
                    # The last packet of a PID that ended is handed over far too late to decode.
                    self.damage.skipped += 1
                    continue
                if is_file:
                    self.damage.watch(packet, video=video)
                if video:
                    self.waited_s = time.monotonic() - asked
                    last_byte = packet.pos or last_byte
                    last_size = packet.size
                    yield packet
                    asked = time.monotonic()
        except (av.FFmpegError, OSError) as error:
            if not is_file or isinstance(error, OSError):
                cause = describe(error, self._address)
            else:
                self.damage.skipped += 1  # a file that breaks off keeps what came before
        if cause:
            raise VideoError(self._address.public, cause)
        self.damage.finished = True
        if is_broadcast:
            self.damage.stream_lost = self._has_video_after(last_byte + last_size)

    def _has_video_after(self, byte: int) -> bool:
        """PyAV hides streams that begin after opening, so the rest is opened by itself."""
        if (self._container.size or 0) - byte > TAIL_BYTES:
            skipping = {"skip_initial_bytes": str(byte)}
            with suppress(av.FFmpegError), open_file(self._address.secret, skipping) as tail:
                video = (packet for packet in _packets(tail) if packet.stream.type == "video")
                return any(True for _ in islice(video, TAIL_PACKETS, None))
        return False


def _packets(container: InputContainer) -> Iterator["av.Packet[Any]"]:
    for packet in container.demux():
        if packet.size:
            yield packet
        elif packet.pts is None and packet.dts is None:
            return  # PyAV's closing packets, which fail for a stream that began after opening
