"""Still pictures to and from bytes."""

import cv2
import numpy as np

from streamseg.arrays import Image, Mask

JPEG_QUALITY = 88


def encode_jpeg(image: Image) -> bytes:
    return cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()


def encode_mask(mask: Mask) -> bytes:
    return cv2.imencode(".png", mask, (cv2.IMWRITE_PNG_BILEVEL, 1))[1].tobytes()


def decode_image(content: bytes, *, grey: bool = False) -> Image:
    """Raises `ValueError`."""
    flags = cv2.IMREAD_GRAYSCALE if grey else cv2.IMREAD_COLOR
    try:
        image = cv2.imdecode(np.frombuffer(content, np.uint8), flags)
    except cv2.error:
        image = None
    if image is None:
        raise ValueError("a picture cannot be decoded")
    return image
