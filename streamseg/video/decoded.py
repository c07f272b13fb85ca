"""From PyAV's frames to pictures, without copying where the layout allows."""

import re
from functools import cache
from typing import Literal

import av
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import VideoReformatter

from streamseg.arrays import Plane
from streamseg.video.colour import BT601, BT709, BT2020, Hdr
from streamseg.video.combing import is_combed
from streamseg.video.header import Header
from streamseg.video.picture import Picture

HD_ROWS = 720
"""Players take an untagged picture of this height or more for BT.709."""

NTSC_FPS, NTSC_ROWS = 30_000 / 1001, 486
"""Video of this rate, and up to this height, may be telecined film that is not marked so."""

COMB_COLUMNS = 160
"""About this many columns of such video are searched for combing."""

# By ITU-T H.273 code.
_MATRICES = {1: BT709, 5: BT601, 6: BT601, 9: BT2020, 10: BT2020}
_TRANSFERS: dict[int, Literal["pq", "hlg"]] = {16: "pq", 18: "hlg"}
_CODE_BT709, _CODE_BT601 = 1, 5
_LIMITED_RANGE, _FULL_RANGE = 1, 2


class PictureMaker:
    """Makes the pictures of one stream. Give it each frame as soon as it is decoded."""

    def __init__(self, codec: av.VideoCodecContext, header: Header) -> None:
        self._codec = codec
        self._stated_aspect = self._aspect = header.pixel_aspect or 1.0
        self._coded_aspect = codec.sample_aspect_ratio
        self._follows_codec = bool(self._coded_aspect) or not header.pixel_aspect
        self._maybe_telecined = abs((header.fps or 0) - NTSC_FPS) < 0.01
        self._reformatter = VideoReformatter()
        self._rotation: int | None = None
        self._mirrored = False

    def make(self, frame: av.VideoFrame) -> Picture:
        if frame.key_frame and self._follows_codec:
            self._update_aspect()
        if frame.rotation != self._rotation:
            self._rotation, self._mirrored = frame.rotation, _is_mirrored(frame)
        turns = round(frame.rotation / 90) % 4
        size = max(round(frame.width * self._aspect), 1), frame.height
        matrix = _MATRICES.get(frame.colorspace, BT709 if frame.height >= HD_ROWS else BT601)
        if frame.format.is_rgb or frame.format.has_palette:
            matrix, frame = BT601, self._planar(frame, "yuv444p", _CODE_BT601)
        elif not _planar_depth(frame.format.name):
            frame = self._planar(frame, "yuv422p" if frame.interlaced_frame else "yuv420p")
        depth = _planar_depth(frame.format.name)
        y, u, v = (_view(plane, depth) for plane in frame.planes[:3])
        if frame.interlaced_frame or self._is_telecined(y, depth):
            y, u, v = y[::2], u[::2], v[::2]  # one field is one moment
        if self._mirrored:
            y, u, v = y[::-1], u[::-1], v[::-1]
        full_range = frame.color_range == _FULL_RANGE or frame.format.name.startswith("yuvj")
        hdr = None
        if transfer := _TRANSFERS.get(frame.color_trc):
            hdr = Hdr(transfer, matrix, full_range, frame.color_primaries != _CODE_BT709)
            matrix, full_range = BT709, False
        shown = size[::-1] if turns % 2 else size
        return Picture((y, u, v), shown, matrix, full_range, turns, depth=depth, hdr=hdr)

    def _update_aspect(self) -> None:
        """PyAV gives only the decoder's aspect, which runs ahead except at a keyframe.

        The container's overrides it, but speaks only for the video that it was opened on.
        """
        coded = self._codec.sample_aspect_ratio
        changed = coded and coded != self._coded_aspect
        self._aspect = float(coded) if coded and changed else self._stated_aspect

    def _planar(
        self, frame: av.VideoFrame, layout: str, matrix: int | None = None
    ) -> av.VideoFrame:
        return self._reformatter.reformat(
            frame, format=layout, dst_colorspace=matrix, dst_color_range=_LIMITED_RANGE, threads=1
        )

    def _is_telecined(self, luma: Plane, depth: int) -> bool:
        if not self._maybe_telecined or luma.shape[0] > NTSC_ROWS:
            return False
        return is_combed(luma[:, :: max(luma.shape[1] // COMB_COLUMNS, 1)], depth)


@cache
def _planar_depth(layout: str) -> int:
    """Bits per sample if the planes can be used as they are, or else 0."""
    found = re.fullmatch(r"yuv[aj]?4\d\dp(?:(\d+)le)?", layout)
    return int(found[1] or 8) if found else 0


def _is_mirrored(frame: av.VideoFrame) -> bool:
    """Whether the picture is shown upside down before it is turned by `frame.rotation`."""
    try:
        matrix = frame.side_data.get("DISPLAYMATRIX")
    except ValueError:  # a kind of side data that PyAV has no name for
        return False
    if matrix is None:
        return False
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    return bool(a * d < b * c)


def _view(plane: VideoPlane, depth: int) -> Plane:
    sample = np.dtype(np.uint8 if depth == 8 else "<u2")
    shape, strides = (plane.height, plane.width), (plane.line_size, sample.itemsize)
    return np.ndarray(shape, sample, plane, strides=strides)  # type: ignore[arg-type]
