"""A run of frames and its sound as an MP4 of their own."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer

from streamseg.arrays import Size
from streamseg.video.frame import Frame
from streamseg.video.picture import BT601, BT709, BT2020, Picture
from streamseg.video.sound import SoundTrack
from streamseg.video.timecode import standard_rate

TICKS_PER_S = 120_000
"""A clock in which every usual frame rate, 23.976 included, is a whole number of ticks."""

ROUNDING_S = 0.0011
"""Matroska rounds its stamps to milliseconds. A frame this near a steady beat is put on it."""

_ENCODER = {"preset": "superfast", "crf": "20", "bf": "0"}
"""With B-frames, an MP4 of variable frame rate states a wrong length."""

_MUXER = {"movie_timescale": str(TICKS_PER_S), "movflags": "+faststart"}
_MATRIX_CODES = {BT709: 1, BT601: 6, BT2020: 9}  # of ITU-T H.273
_LIMITED_RANGE = 1


def write_excerpt(
    path: Path, frames: Iterable[Frame], end_s: float, fps: float, sound: Sequence[SoundTrack]
) -> None:
    """Encode `frames`, of which the last shows until `end_s`, as H.264 with AAC.

    Raises `OSError`, or PyAV's error in the shape of one.
    """
    frames = iter(frames)
    first = next(frames)
    try:
        with av.open(f"file:{path}", "w", format="mp4", container_options=_MUXER) as container:
            pictures = _Pictures(container, first, fps)
            tracks = [_Sound(container, track, first.offset_s) for track in sound]
            for frame in chain([first], frames):
                pictures.write(frame)
                for track in tracks:
                    track.write_until(frame.offset_s)
            pictures.finish(end_s)
            for track in tracks:
                track.finish(end_s)
    except av.FFmpegError as error:
        raise OSError(error.errno, error.strerror) from None


class _Pictures:
    def __init__(self, container: OutputContainer, first: Frame, fps: float) -> None:
        self._container, self._start_s = container, first.offset_s
        self._rate = standard_rate(fps)
        width, height = first.picture.size
        self._size = width + width % 2, height + height % 2  # 4:2:0 needs even sides
        self._as_stored = _is_ready(first.picture, self._size)
        self._stream = container.add_stream("libx264", self._rate, _ENCODER)
        codec = self._stream.codec_context
        codec.width, codec.height = self._size
        codec.pix_fmt, codec.color_range = "yuv420p", _LIMITED_RANGE
        self._matrix = first.picture.matrix if self._as_stored else BT601
        codec.colorspace = _MATRIX_CODES[self._matrix]
        codec.time_base = Fraction(1, TICKS_PER_S)
        codec.thread_type = "AUTO"
        self._pts = -1
        self._held: av.Packet[av.VideoStream] | None = None

    def write(self, frame: Frame) -> None:
        picture = frame.picture
        if _is_ready(picture, self._size) and picture.matrix == self._matrix:
            stacked = np.concatenate(picture.stored, axis=None).reshape(-1, self._size[0])
        else:
            stacked = cv2.cvtColor(picture.bgr(size=self._size), cv2.COLOR_BGR2YUV_I420)
        encoded = av.VideoFrame.from_numpy_buffer(stacked, "yuv420p")
        self._pts = self._ticks(frame.offset_s)
        encoded.pts, encoded.time_base = self._pts, Fraction(1, TICKS_PER_S)
        self._encode(encoded)

    def finish(self, end_s: float) -> None:
        self._encode(None)
        self._release(self._ticks(end_s))

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            self._release(packet.pts or 0)
            self._held = packet

    def _release(self, until: int) -> None:
        """A packet waits for the next, which tells how long it shows."""
        if self._held is not None:
            self._held.duration = until - (self._held.pts or 0)
            self._container.mux(self._held)

    def _ticks(self, offset_s: float) -> int:
        seconds = offset_s - self._start_s
        beat = float(round(seconds * self._rate) / self._rate)
        seconds = beat if abs(beat - seconds) < ROUNDING_S else seconds
        return max(round(seconds * TICKS_PER_S), self._pts + 1)


class _Sound:
    def __init__(self, container: OutputContainer, track: SoundTrack, start_s: float) -> None:
        self._container, self._track = container, track
        self._stream = container.add_stream("aac", track.rate, layout=track.layout)
        if track.language:
            self._stream.metadata["language"] = track.language
        self._first = self._next = round(start_s * track.rate)

    def write_until(self, offset_s: float) -> None:
        track = self._track
        end = round(offset_s * track.rate)
        while self._next < end:
            stop = min(end, self._next + track.rate)  # a picture may stand for hours
            frame = av.AudioFrame.from_ndarray(track.read(self._next, stop), "fltp", track.layout)
            frame.sample_rate, frame.time_base = track.rate, Fraction(1, track.rate)
            frame.pts, self._next = self._next - self._first, stop
            self._container.mux(self._stream.encode(frame))

    def finish(self, end_s: float) -> None:
        self.write_until(end_s)
        self._container.mux(self._stream.encode(None))


def _is_ready(picture: Picture, size: Size) -> bool:
    """Whether the stored planes can be encoded untouched, which is quicker and loses nothing."""
    width, height = size
    shapes = [plane.shape for plane in picture.stored]
    fits = shapes == [(height, width), *2 * [(height // 2, width // 2)]]
    return fits and picture == Picture(picture.stored, size, picture.matrix)
