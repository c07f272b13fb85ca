"""Writing colour video and lossless masks."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import cv2
from av.video.stream import VideoStream

from streamseg.arrays import Image, Mask, Plane, Size
from streamseg.errors import VideoError

TICKS_PER_S = 90_000
"""MPEG's clock, in which the usual frame rates are whole numbers of ticks."""

_BT601, _LIMITED_RANGE, _FULL_RANGE = 6, 1, 2  # FFmpeg's codes


class VideoWriter:
    """Encodes pictures with their own times. Use in a `with`; failures raise `VideoError`.

    Colour becomes H.264, and with `masks` grey becomes lossless FFV1. The first picture sets the
    size.
    """

    def __init__(
        self, path: Path, fps: float, *, masks: bool = False, options: dict[str, str] | None = None
    ) -> None:
        """`options` go to the encoder, over its defaults."""
        self.size: Size | None = None
        self._path = path
        self._masks = masks
        self._pts = -1
        rate = Fraction(fps).limit_denominator(1001)
        defaults = {} if masks else {"preset": "superfast", "crf": "23"}
        with self._errors():
            self._container = av.open(f"file:{path}", "w")
            stream = self._container.add_stream("ffv1" if masks else "libx264", rate)
        assert isinstance(stream, VideoStream)
        self._stream = stream
        self._codec = codec = stream.codec_context
        codec.options = {**defaults, **(options or {})}
        codec.pix_fmt = "gray" if masks else "yuv420p"
        codec.time_base = Fraction(1, TICKS_PER_S)
        codec.color_range = _FULL_RANGE if masks else _LIMITED_RANGE
        if not masks:
            codec.colorspace = _BT601
        self._duration = round(TICKS_PER_S / fps)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._errors():
            if self._pts >= 0:
                self._encode(None)
            self._container.close()

    def write(self, image: Image | Mask, offset_s: float) -> None:
        self.size = self.size or (image.shape[1], image.shape[0])
        if self._masks:
            frame = av.VideoFrame.from_ndarray(image, "gray")
            frame.color_range = _FULL_RANGE
        else:
            height, width = image.shape[:2]
            if height % 2 or width % 2:  # 4:2:0 needs even sides
                image = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
            stacked: Plane = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
            frame = av.VideoFrame.from_ndarray(stacked, "yuv420p")
        if self._pts < 0:
            self._codec.width, self._codec.height = frame.width, frame.height
        pts = max(round(offset_s * TICKS_PER_S), self._pts + 1)
        frame.pts, frame.time_base = pts, Fraction(1, TICKS_PER_S)
        with self._errors():
            self._encode(frame)
        self._pts = pts

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._duration  # or an MP4 ends just before its last frame
            self._container.mux(packet)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (av.FFmpegError, OSError) as error:
            raise VideoError(str(self._path), f"cannot be written: {error.strerror}") from None
        except ValueError:
            hint = "masks need .mkv" if self._masks else "use .mp4 or .mkv"
            raise VideoError(str(self._path), f"cannot be written: {hint}") from None
