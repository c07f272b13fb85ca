"""Frames from a file, numbered pictures, a camera's URL or a V4L2 device."""

import math
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self, TypeAlias

import av

from streamseg.errors import VideoError
from streamseg.video.address import Address
from streamseg.video.decoded import PictureMaker
from streamseg.video.demuxer import Demuxer
from streamseg.video.frame import Frame
from streamseg.video.live import LiveClock
from streamseg.video.opening import DECODER_LIMITS, check_size
from streamseg.video.picture import Picture
from streamseg.video.sequence import Sequence, find_sequence
from streamseg.video.settings import VideoSettings
from streamseg.video.shortcut import find_shortcut
from streamseg.video.timestamps import Timeline, mend_strays, sort_stamps

FALLBACK_FPS = 25.0
"""For a stream that states no rate; FFmpeg assumes the same."""

MAX_GAP_S = 10.0
"""In a camera or a broadcast stream, a longer leap is a reset clock; FFmpeg's limit too."""

REORDER_FRAMES = 4
"""The longest run of B-frames whose shuffled stamps are put back exactly."""

RATE_FRAMES = 16
"""A camera's rate is a moving average over about this many frames."""

UNDECODABLE_S = 30.0
"""A camera that sends no usable frame for this long is reopened. Keyframes come sooner."""

_UNSTAMPED_FORMATS = {"mpjpeg", "mjpeg", "jpeg_pipe"}

_Stamped: TypeAlias = Iterator[tuple[Picture | None, float | None]]
"""Each frame's picture, or None if it was passed over, and its timestamp in seconds."""


class VideoReader:
    """Iterate once, inside a `with`. Opening and reading raise `VideoError`."""

    def __init__(
        self,
        source: Address | str | os.PathLike[str],
        settings: VideoSettings | None = None,
        *,
        threads: int = 1,
        rough: bool = False,
    ) -> None:
        """`threads` decode a file in parallel, 0 meaning one per core; a camera gets one.

        `rough` allows quicker, inexact decoding where that is safe, for pictures that are not kept.
        """
        self._rough = rough
        self.address = source if isinstance(source, Address) else Address.parse(source)
        self._pictures = find_sequence(self.address)
        if self._pictures:  # a pattern is nothing on disk; its folder is
            self.address = replace(self.address, secret=str(self._pictures[0].parent))
        self._settings = settings or VideoSettings()
        self._clock = None if self.address.kind == "file" else LiveClock()
        # Each further thread would hold a camera's frames back by one.
        self._threads = 1 if self._clock else threads
        self._source = self._open()
        header = self._source.header
        self._reordered = self._source.codec.has_b_frames
        self.fps = self._settings.fps or header.fps or FALLBACK_FPS
        retimed = self._clock or (self._settings.fps and not self._pictures)
        self.duration_s = None if retimed else header.duration_s
        """As the container states it, which may be wrong."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._source.close()

    @property
    def damage(self) -> str | None:
        """Once a file or a range of it is read: what was wrong with it, if anything."""
        return None if self._clock else self._source.damage.describe()

    @property
    def lag_s(self) -> float:
        """How long the latest frame of a camera waited to be read."""
        return self._clock.lag_s if self._clock else 0.0

    def __iter__(self) -> Iterator[Frame]:
        return self._frames(self._decoded(self._source))

    def between(self, start_s: float, end_s: float | None) -> Iterator[Frame]:
        """The frames with `start_s <= offset_s < end_s`, numbered and timed as in the whole."""
        for frame in self._frames(self._decoded_from(start_s)):
            if end_s is not None and frame.offset_s >= end_s:
                self._source.damage.finished = False  # reading ahead may have met the end
                return
            if frame.offset_s >= start_s:
                yield frame

    def _open(self) -> Demuxer | Sequence:
        source: Demuxer | Sequence
        if self._pictures:
            source = Sequence(self._pictures, self._settings.fps or FALLBACK_FPS)
        else:
            source = Demuxer(self.address, self._settings)
        rough = self._rough and isinstance(source, Demuxer) and source.bears_rough_decoding()
        source.codec.options = DECODER_LIMITS | ({"skip_loop_filter": "nokey"} if rough else {})
        source.codec.thread_type = "AUTO"
        source.codec.thread_count = self._threads
        return source

    def _frames(self, stamped: _Stamped) -> Iterator[Frame]:
        header = self._source.header
        leaps = self._clock or header.leaps
        timeline = Timeline(max(MAX_GAP_S, 2 / self.fps) if leaps else math.inf)
        step_s = 1 / self.fps
        index, last_s = -1, 0.0
        for index, (picture, stamp) in enumerate(self._restamped(stamped)):
            offset_s = timeline.place(stamp, step_s)
            if self._clock:
                if index:  # a camera's true rate is often not the one that it states
                    step_s += (offset_s - last_s - step_s) / min(index, RATE_FRAMES)
                last_s = offset_s
                waited = self._source.waited_s > step_s / 2
                date: datetime | None = self._clock.date(offset_s, waited=waited)
            else:
                date = header.recorded and header.recorded + timedelta(seconds=offset_s)
            if picture:
                yield Frame(index, offset_s, step_s, picture, date, self._settings.analysis_pixels)
        if index < 0:
            raise VideoError(self.address.public, "no frame of its video can be decoded")

    def _restamped(self, stamped: _Stamped) -> _Stamped:
        if self._settings.fps:
            return ((picture, index / self.fps) for index, (picture, _) in enumerate(stamped))
        if self._clock:  # the repairs below look ahead, which would delay a camera
            if self._source.header.format in _UNSTAMPED_FORMATS:
                return ((picture, time.monotonic()) for picture, _ in stamped)
            return stamped
        stamped = mend_strays(stamped, 1 / self.fps)
        if self._reordered:
            return sort_stamps(stamped, REORDER_FRAMES, 1 / self.fps)
        return stamped

    def _decoded_from(self, start_s: float) -> _Stamped:
        """All frames, of which as many before `start_s` as is safe are only counted."""
        shortcut = None
        # A camera or a pipe cannot be read twice.
        if (
            start_s > 0
            and not self._clock
            and (self._pictures or Path(self.address.secret).is_file())
        ):
            with closing(self._open()) as scout:
                counted = bool(self._settings.fps)
                shortcut = find_shortcut(scout, start_s, 1 / self.fps, counted=counted)
        if shortcut:
            key_stamp = shortcut.key_stamp
            rest = self._decoded(islice(self._source, shortcut.packets, None), key_stamp)
            first = next(rest, None)
            if first and first[1] == key_stamp:
                return chain(((None, stamp) for stamp in shortcut.stamps), [first], rest)
            # Not all that is marked a keyframe gives a picture by itself.
            self._source.close()
            self._source = self._open()
        return self._decoded(self._source)

    def _decoded(self, packets: Iterable["av.Packet[Any]"], from_s: float = -math.inf) -> _Stamped:
        """Frames stamped before `from_s` lean on packets that were passed over, and are dropped."""
        codec, header, damage = self._source.codec, self._source.header, self._source.damage
        maker = PictureMaker(codec, header)
        # A camera joined between keyframes would begin with grey smears, which look like motion.
        started = self._clock is None
        progressed = time.monotonic()
        for packet in chain(packets, [None]):  # None drains the decoder
            started = started or packet is None or packet.is_keyframe
            try:
                frames = codec.decode(packet) if started else []
            except av.FFmpegError:
                frames = []
                damage.skipped += 1
            for frame in frames:
                stamp = None if frame.pts is None else frame.pts * header.tick_s
                if stamp is not None and stamp < from_s:
                    continue
                from_s = -math.inf
                check_size(frame.width, frame.height, self.address)
                damage.concealed += frame.is_corrupt
                yield maker.make(frame), stamp
                progressed = time.monotonic()
            if self._clock and time.monotonic() - progressed > UNDECODABLE_S:
                raise VideoError(self.address.public, "it sends no frame that can be decoded")
