import struct
import zlib

import cv2
import numpy as np
import pytest

from streamseg.appearance.example import MAX_BYTES, Example, TooLargeError
from streamseg.appearance.framing import describe_framings

IMAGE = cv2.resize(np.random.default_rng(0).integers(0, 255, (3, 4, 3), np.uint8), (64, 36))
QUARTER_TURN = b"MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)


def encode(image, suffix=".png"):
    return cv2.imencode(suffix, image)[1].tobytes()


def turned(suffix, image):
    content = encode(cv2.rotate(image, cv2.ROTATE_90_COUNTERCLOCKWISE), suffix)
    if suffix == ".jpg":
        exif = b"Exif\0\0" + QUARTER_TURN
        return content[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + content[2:]
    chunk = b"eXIf" + QUARTER_TURN
    chunk = struct.pack(">I", len(QUARTER_TURN)) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return content[:33] + chunk + content[33:]


@pytest.mark.parametrize(
    "content",
    [
        turned(".jpg", IMAGE),
        turned(".png", cv2.cvtColor(IMAGE, cv2.COLOR_BGR2BGRA)),
        encode(cv2.cvtColor(IMAGE, cv2.COLOR_BGR2BGRA).astype(np.uint16) * 257),
    ],
    ids=["turned jpeg", "turned png", "16 bits"],
)
def test_a_picture_is_read_as_a_viewer_shows_it(content):
    example = Example.decode(content)
    assert cv2.absdiff(example.image, IMAGE).mean() < 4
    assert example.mask is None and not example.is_grey


def test_what_is_transparent_is_black_and_masked():
    image = cv2.cvtColor(IMAGE, cv2.COLOR_BGR2BGRA)
    image[:, :10, 3] = 0
    example = Example.decode(encode(image))
    assert not example.image[:, :10].any() and np.array_equal(example.mask, image[..., 3])


def test_a_huge_picture_is_refused_by_its_header():
    png, jpeg = encode(IMAGE), encode(IMAGE, ".jpg")
    for content in (
        png[:16] + struct.pack(">II", 30_000, 30_000) + png[24:],
        jpeg.replace(struct.pack(">HH", 36, 64), struct.pack(">HH", 30_000, 30_000), 1),
        png + bytes(MAX_BYTES),
    ):
        with pytest.raises(TooLargeError):
            Example.decode(content)


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_a_broken_picture_is_a_value_error(suffix):
    for length in 0, 3, 9, 25, 40, 170:
        with pytest.raises(ValueError):
            Example.decode(encode(IMAGE, suffix)[:length])


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (3000, 1), (2, 5, 3), (50, 50, 4)])
@pytest.mark.parametrize("level", [0, 255])
def test_any_pixels_can_be_described(shape, level):
    assert np.isfinite(describe_framings(Example.of(np.full(shape, level, np.uint8)))).all()
