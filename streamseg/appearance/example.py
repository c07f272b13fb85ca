"""The picture that someone searches with, read from a screenshot as people have them."""

import struct
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from streamseg.arrays import Image, Mask, Size
from streamseg.video.images import decode_image

MAX_BYTES = 32 * 2**20
MAX_PIXELS = 40_000_000
"""Room for an 8K screenshot."""

TOO_MANY_BYTES = f"the picture is larger than {MAX_BYTES // 2**20} MiB"

_WORKING_SIDE = 512
"""Pixels. Descriptions are far coarser, and bars are still found to a fraction of a per cent."""

_GREY_LEVELS = 2
"""Channels that differ by no more than this everywhere are those of a grey picture."""

_PNG, _JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8"
_PNG_COLOUR_TYPE, _PNG_ALPHA_TYPES = 25, (3, 4, 6)
"""The header's byte that gives the type, and the types that can be transparent."""

_JPEG_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


class TooLargeError(ValueError):
    """A picture is beyond `MAX_BYTES` or `MAX_PIXELS`."""


@dataclass(frozen=True, slots=True)
class Example:
    image: Image
    """Upright and small, and black where it was transparent."""
    mask: Mask | None
    """Its opacity, unless it was opaque all over."""

    @classmethod
    def decode(cls, content: bytes) -> Self:
        """From a PNG or JPEG file. Raises `ValueError`."""
        if len(content) > MAX_BYTES:
            raise TooLargeError(TOO_MANY_BYTES)
        width, height = _stated_size(content)
        if width * height > MAX_PIXELS:
            limit = f"the limit is {MAX_PIXELS // 10**6} megapixels"
            raise TooLargeError(f"the picture is {width} × {height}; {limit}")
        if content.startswith(_PNG) and b"IEND" not in content:  # libpng would complain on stderr
            raise ValueError("the picture is cut short")
        # OpenCV either keeps alpha or turns the picture as EXIF says.
        if content.startswith(_PNG) and content[_PNG_COLOUR_TYPE] in _PNG_ALPHA_TYPES:
            stored = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
            if stored is not None:
                example = cls.of(
                    cv2.convertScaleAbs(stored, alpha=255 / (256**stored.itemsize - 1))
                )
                if example.mask is not None or b"eXIf" not in content:
                    return example
        return cls.of(decode_image(content))

    @classmethod
    def of(cls, image: Image) -> Self:
        """From grey, BGR or BGRA pixels. Raises `ValueError`."""
        shaped = image.ndim == 2 or image.shape[2:] in ((3,), (4,))
        if image.dtype != np.uint8 or not shaped or not image.size:
            raise ValueError(
                f"expected grey, BGR or BGRA pixels of uint8, got {image.dtype} of {image.shape}"
            )
        while max(image.shape[:2]) > _WORKING_SIDE:
            height, width = (max(side // 2, 1) for side in image.shape[:2])
            even = image[: 2 * height, : 2 * width]
            image = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
        if image.ndim == 2:
            return cls(cv2.cvtColor(image, cv2.COLOR_GRAY2BGR), None)
        colour = np.ascontiguousarray(image[..., :3])
        if image.shape[2] == 3 or image[..., 3].min() == 255:
            return cls(colour, None)
        opacity = np.ascontiguousarray(image[..., 3])
        return cls((colour * (opacity[..., None] / 255)).astype(np.uint8), opacity)

    @property
    def is_grey(self) -> bool:
        blue, green, red = cv2.split(self.image)
        return all(cv2.norm(green, other, cv2.NORM_INF) <= _GREY_LEVELS for other in (blue, red))


def _stated_size(content: bytes) -> Size:
    """From the header, since a small file can unpack to gigabytes."""
    try:
        if content.startswith(_PNG):
            width, height = struct.unpack_from(">IIxx", content, 16)
            return width, height
        if content.startswith(_JPEG):
            place = len(_JPEG)
            while True:
                place = content.index(b"\xff", place)
                marker, length = struct.unpack_from(">xBH", content, place)
                if marker in _JPEG_FRAME_MARKERS:
                    height, width = struct.unpack_from(">HH", content, place + 5)
                    return width, height
                place += 1 if marker == 0xFF else 2 + length  # the first is padding
    except (struct.error, ValueError):
        raise ValueError("the picture is cut short") from None
    raise ValueError("not a PNG or JPEG picture")
