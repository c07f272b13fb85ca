"""From PyAV's frames to pictures, without copying where the layout allows."""

import av
import numpy as np
from av.video.plane import VideoPlane

from streamseg.arrays import Plane
from streamseg.video.picture import BT601, BT709, BT2020, Picture

_PLANAR = {f"yuv{j}{layout}p" for j in ("", "j") for layout in (410, 411, 420, 422, 440, 444)}
_MATRICES = {1: BT709, 5: BT601, 6: BT601, 9: BT2020, 10: BT2020}  # by ITU-T H.273 code
_FULL_RANGE, _LIMITED_RANGE, _CODE_BT601 = 2, 1, 5
_HD_ROWS = 720
"""Players take an untagged picture of this height or more for BT.709."""


def to_picture(frame: av.VideoFrame, pixel_aspect: float) -> Picture:
    turns = round(frame.rotation / 90) % 4
    matrix = _MATRICES.get(frame.colorspace, BT709 if frame.height >= _HD_ROWS else BT601)
    if frame.format.is_rgb or frame.format.has_palette:
        matrix = BT601
        frame = frame.reformat(
            format="yuv444p", dst_colorspace=_CODE_BT601, dst_color_range=_LIMITED_RANGE
        )
    elif frame.format.name not in _PLANAR:
        frame = frame.reformat(format="yuv420p", dst_color_range=_LIMITED_RANGE)
    y, u, v = map(_view, frame.planes)
    size = max(round(frame.width * pixel_aspect), 1), frame.height
    full_range = frame.color_range == _FULL_RANGE or frame.format.name.startswith("yuvj")
    return Picture((y, u, v), size[::-1] if turns % 2 else size, matrix, full_range, turns)


def _view(plane: VideoPlane) -> Plane:
    shape, strides = (plane.height, plane.width), (plane.line_size, 1)
    return np.ndarray(shape, np.uint8, plane, strides=strides)  # type: ignore[arg-type]
