"""A whole picture's signature: the lowest spatial frequencies of its middle."""

from functools import cache
from typing import TypeAlias

import numpy as np

from streamseg.appearance.description import VIEWS
from streamseg.arrays import Floats, Ints, Planes, kernel

Span: TypeAlias = tuple[float, float]
"""The part of a frame's width or height that a picture shows, in fractions of it."""

WHOLE: Span = 0.0, 1.0

MARGIN = 0.1
"""Of each side, left out: it may have been cropped, and holds most bars, logos and captions."""

_CHROMA_TERMS = 8
"""Cosine terms of U and of V. Their means come on top, as luma's does."""

GREY_DIMENSIONS = VIEWS.dimensions - 2 * (_CHROMA_TERMS + 1)
"""The leading dimensions, which come from luma alone."""

_ORDERS, _CHROMA_ORDERS = 11, 3
"""Cosines along each axis: enough to hold the terms that are kept."""

_FREQUENCIES = np.hypot(*np.meshgrid(np.arange(_ORDERS), 1.15 * np.arange(_ORDERS))).ravel()
"""Vertical ones count a little higher, since pictures are wider than they are tall."""

_LUMA_TERMS = np.argsort(_FREQUENCIES, kind="stable")[1:GREY_DIMENSIONS]
_COLOUR_TERMS = np.arange(_ORDERS**2).reshape(_ORDERS, -1)[:_CHROMA_ORDERS, :_CHROMA_ORDERS].ravel()

_GAINS = (_FREQUENCIES**0.75).astype(np.float32)
"""Natural pictures weaken with frequency; this evens the terms out."""

_CHROMA_GAIN = 2.0
"""Chroma varies much less than luma."""

_NOISE_LEVELS = 2.0
"""Detail weaker than this fades from the signature, which is then the picture's mean colour."""

_MEAN_WEIGHT = 0.3
"""Of the mean colour against the detail: low, so that a fading picture keeps its signature."""


def describe_view(planes: Planes, across: Span = WHOLE, down: Span = WHOLE) -> Floats:
    """The unit vector of a frame, from a thumbnail of all of it or of the given part."""
    vector = np.empty(VIEWS.dimensions, np.float32)
    rows, columns = _cosines(planes.shape[1], down), _cosines(planes.shape[2], across)
    _describe(planes, rows, columns, _LUMA_TERMS, _COLOUR_TERMS, _GAINS, vector)
    return vector


@cache
def _cosines(cells: int, shown: Span) -> Floats:
    """(orders, cells): tapered cosines over the frame's middle. All but the first sum to zero."""
    in_frame = shown[0] + (np.arange(cells) + 0.5) / cells * (shown[1] - shown[0])
    place = ((in_frame - MARGIN) / (1 - 2 * MARGIN)).clip(0, 1)
    taper = np.sqrt(np.sin(np.pi * place))
    basis = np.cos(np.pi * np.arange(_ORDERS)[:, None] * place) * taper / taper.sum()
    basis[1:] = np.sqrt(2) * (basis[1:] - basis[1:].sum(axis=1, keepdims=True) * basis[0])
    return np.asarray(basis, np.float32)


@kernel
def _describe(
    planes: Planes,
    rows: Floats,
    columns: Floats,
    luma_terms: Ints,
    colour_terms: Ints,
    gains: Floats,
    vector: Floats,
) -> None:
    """With c = gains · (rows × plane × columnsᵀ), each term is sign(c) · √|c|.

    The root keeps a few strong edges from drowning the rest, such as the words of a title.
    """
    width = planes.shape[2]
    lines = np.empty((_ORDERS, width), np.float32)
    means = np.empty(3, np.float32)
    place, power, total = 0, 0.0, 1e-9
    for p in range(3):
        for order in range(_CHROMA_ORDERS if p else _ORDERS):
            line = lines[order]
            line[:] = 0
            for y in range(planes.shape[1]):
                weight, cells = rows[order, y], planes[p, y]
                for x in range(width):
                    line[x] += weight * np.float32(cells[x])
        means[p] = 0
        for x in range(width):
            means[p] += lines[0, x] * columns[0, x]
        for term in colour_terms[1:] if p else luma_terms:
            line, cosine, c = lines[term // _ORDERS], columns[term % _ORDERS], np.float32(0)
            for x in range(width):
                c += line[x] * cosine[x]
            c *= gains[term] * np.float32(_CHROMA_GAIN if p else 1)
            vector[place] = np.copysign(np.sqrt(abs(c)), c)
            place, power, total = place + 1, power + float(c * c), total + float(abs(c))
        vector[place] = 0
        place += 1
    vector *= np.sqrt(power / total) / (np.sqrt(power) + _NOISE_LEVELS)
    light = max(means[0] - 16, 0)
    vector[GREY_DIMENSIONS - 1] = _MEAN_WEIGHT * (2 * np.sqrt(light / 219) - 1)
    for p in range(1, 3):
        tint = 6 * (means[p] - 128) / (light + 20)  # by the light, as both shrink in a fade
        vector[GREY_DIMENSIONS - 1 + p * (_CHROMA_TERMS + 1)] = _MEAN_WEIGHT * tint
    vector /= np.sqrt(np.sum(vector * vector)) + 1e-9
