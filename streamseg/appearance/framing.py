"""The signatures of the frames that a screenshot may have been cut from."""

from itertools import product

import cv2
import numpy as np

from streamseg.appearance.description import unit
from streamseg.appearance.example import Example
from streamseg.appearance.view import GREY_DIMENSIONS, WHOLE, Span, describe_view
from streamseg.arrays import Floats, Image, Size
from streamseg.video.picture import Picture

_SPANS: tuple[Span, ...] = (
    WHOLE,
    (0.05, 0.95),
    (0.0, 0.9),
    (0.1, 1.0),
    (0.1, 0.9),
    (0.025, 0.925),
    (0.075, 0.975),
    (0.025, 0.975),
)
"""Tried along each axis: up to a tenth may be gone from either side."""

_THUMBNAIL: Size = 64, 36
"""Several cells to each cycle of the finest cosine."""

_BAR_LEVEL = 20
"""A row or column whose brightest pixels are darker than this may be part of a black bar."""

_BAR_LIT_SHARE = 0.02
"""Of a bar's pixels, so many may be brighter: specks, and a compressed picture's ringing."""

_SCREENS = 16 / 9, 4 / 3
"""The shapes of video that has bars of its own, which a screenshot may or may not show."""

_SAME_SIZE = 0.03
"""Framings that differ by less than this share are tried once."""


def describe_framings(example: Example) -> Floats:
    """Unit rows, one for each framing and crop. A grey example's have no colour dimensions."""
    vectors = []
    for image in _framings(example.image):
        small = cv2.resize(image, _THUMBNAIL, interpolation=cv2.INTER_AREA)
        planes = Picture.from_bgr(small).shrunk(small.size)
        vectors += [describe_view(planes, *spans) for spans in product(_SPANS, _SPANS)]
    return unit(np.array(vectors)[:, : GREY_DIMENSIONS if example.is_grey else None])


def _framings(image: Image) -> list[Image]:
    """The picture as it is, without its bars, and with bars that make it a common shape."""
    height, width = image.shape[:2]
    lit = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) > _BAR_LEVEL
    rows, columns = (np.flatnonzero(lit.mean(axis=axis) > _BAR_LIT_SHARE) for axis in (1, 0))
    if not (rows.size and columns.size):
        return [image]
    # A player centres the picture, so where one end is dark the other gives the bars' size.
    top, left = min(rows[0], height - 1 - rows[-1]), min(columns[0], width - 1 - columns[-1])
    inner_width, inner_height = int(width - 2 * left), int(height - 2 * top)
    sizes = [(width, height), (width, inner_height), (inner_width, height)]
    sizes.append((inner_width, inner_height))
    for aspect in _SCREENS:
        shaped = [(width, round(width / aspect)), (round(height * aspect), height)]
        # Adding bars is for a picture that has none left, and only to the commonest shape.
        if aspect != _SCREENS[0] or top or left:
            shaped = [(w, h) for w, h in shaped if w <= width and h <= height]
        slack = 1 - _SAME_SIZE
        sizes += [
            (w, h) for w, h in shaped if w >= slack * inner_width and h >= slack * inner_height
        ]
    distinct: list[Size] = []
    for size in sizes:
        if not any(np.allclose(size, other, rtol=_SAME_SIZE) for other in distinct):
            distinct.append(size)
    framings = [_centred(image, size) for size in distinct]
    # A crop to one side leaves uneven bars.
    bare = image[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    if not np.allclose(bare.shape[:2], (inner_height, inner_width), rtol=_SAME_SIZE):
        framings.append(bare)
    return framings


def _centred(image: Image, size: Size) -> Image:
    """Cut down, or padded with black."""
    across, down = (size[0] - image.shape[1]) // 2, (size[1] - image.shape[0]) // 2
    shift = np.array([[1, 0, across], [0, 1, down]], np.float32)
    return cv2.warpAffine(image, shift, (max(size[0], 1), max(size[1], 1)))
