"""The signs that part of a file is missing or spoilt, gathered while it is read."""

import math
from typing import Any

import av

from streamseg.video.header import Header

SHORT, SLACK_S = 0.99, 0.5
"""A file is truncated if it has less than this share of its stated length, less this time and a
frame: containers round lengths, and count the last frame and an encoder's delay differently."""

JOIN_PACKETS = 3
"""MPEG-TS flags a packet where two sound recordings were joined. The second one's keyframe then
comes within this many packets."""

HOLE_BYTES = 512
"""Matroska's own framing between two packets is far shorter than this."""

HOLE_PACKETS = 4
"""The gap that a hole leaves in the times of decoding shows within this many packets."""


class Damage:
    def __init__(self, header: Header) -> None:
        self.skipped = 0
        """Packets that could not be read or decoded."""
        self.concealed = 0
        """Frames with errors that the decoder painted over."""
        self.stream_lost = False
        """Whether the video goes on in a stream that was not read."""
        self.finished = False
        """Whether the file was read to its end."""
        self._header = header
        self._first_s, self._last_s = math.inf, -math.inf
        self._flagged: int | None = None  # packets since one that the container flagged
        self._holes = _Holes(header) if header.format.startswith("matroska") else None

    def watch(self, packet: "av.Packet[Any]", *, video: bool) -> None:
        """Take note of a packet of any stream: the stated length may be that of the sound."""
        if self._holes:
            self.skipped += self._holes.ends_one(packet, video=video)
        if video:
            self._count_flag(packet)
        ticks = packet.dts if packet.pts is None else packet.pts
        if ticks is None:
            return
        tick_s = float(packet.time_base or 0)
        start_s, end_s = ticks * tick_s, (ticks + (packet.duration or 0)) * tick_s
        self._first_s, self._last_s = min(self._first_s, start_s), max(self._last_s, end_s)

    def describe(self) -> str | None:
        header, read_s = self._header, max(self._last_s - self._first_s, 0)
        # A broadcast stream states no length: FFmpeg takes it from the stamps at its two ends.
        stated_s = 0 if header.leaps else header.duration_s or 0
        if self.finished and read_s < SHORT * stated_s - SLACK_S - 1 / (header.fps or 1):
            return f"it breaks off at {read_s:.1f} s of {stated_s:.1f} s"
        if self.stream_lost:
            return f"after {read_s:.1f} s its video goes on in another stream, which was not read"
        if self.skipped:
            return f"damaged packets were skipped: {self.skipped}"
        if self.concealed:
            return f"damaged frames were patched up: {self.concealed}"
        if self.finished and self._flagged is not None:
            return "its last packets are incomplete"
        return None

    def _count_flag(self, packet: "av.Packet[Any]") -> None:
        if self._flagged is not None:
            self._flagged += 1
        elif packet.is_corrupt:
            self._flagged = 0
        if packet.is_keyframe and self._header.leaps:
            self._flagged = None
        elif self._flagged == JOIN_PACKETS:
            self.skipped += 1
            self._flagged = None


class _Holes:
    """FFmpeg passes over a broken Matroska cluster and tells only its log.

    That leaves both bytes unread and frames missing. Either alone can be so in a sound file.
    """

    def __init__(self, header: Header) -> None:
        self._frame_ticks = 1 / (header.fps * header.tick_s) if header.fps else math.inf
        self._next_byte: int | None = None
        self._dts: int | None = None
        self._suspect_packets = 0

    def ends_one(self, packet: "av.Packet[Any]", *, video: bool) -> bool:
        if packet.pos is not None:
            expected = self._next_byte or packet.pos
            if packet.pos - expected > HOLE_BYTES:
                self._suspect_packets = HOLE_PACKETS
            # Laced packets share one position, and an alpha plane is stored beside its packet.
            beside = sum(side.data_size for side in packet.iter_sidedata())
            self._next_byte = max(packet.pos, expected) + packet.size + beside
        if not video or packet.dts is None:
            return False
        missed = self._dts is not None and packet.dts - self._dts > 1.5 * self._frame_ticks
        found = missed and self._suspect_packets > 0
        self._dts, self._suspect_packets = packet.dts, 0 if found else self._suspect_packets - 1
        return found
