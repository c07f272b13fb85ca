"""128-bit codes whose Hamming distance follows the angle between two vectors (Charikar, 2002)."""

import hashlib
from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from streamseg.appearance.description import Description
from streamseg.arrays import Floats

Codes: TypeAlias = NDArray[np.uint64]
"""(count, 2)."""

WORDS, WORD_BITS = 2, 64
BITS = WORDS * WORD_BITS

_STORED_RADIUS = 26
"""Bits. Vectors this close share a stored code. Raise it for less memory and more misses."""

_PROBE_RADIUS, _MAX_PROBES = 12, 12
"""The same for an example's vectors. A search takes time in proportion to their number."""


def stored_codes(description: Description) -> Codes:
    return _cover(_encode(description.vectors(description.space.coarse)), _STORED_RADIUS)


def probes(vectors: Floats) -> Codes:
    """A few codes that stand for all of an example's vectors, given their coarse dimensions."""
    codes, radius = _encode(vectors), _PROBE_RADIUS
    while len(chosen := _cover(codes, radius)) > _MAX_PROBES:
        radius += 2
    return chosen


def distances(first: Codes, second: Codes) -> NDArray[np.uint8]:
    counts = np.bitwise_count(first ^ second)
    return np.asarray(counts[..., 0] + counts[..., 1])


def _encode(vectors: Floats) -> Codes:
    return np.packbits(vectors @ _directions(vectors.shape[1]) > 0, axis=1).view("<u8")


@cache
def _directions(dimensions: int) -> Floats:
    """(dimensions, bits): Hadamard rows, with signs that are the same on every machine."""
    dimension, bit = np.ogrid[:dimensions, :BITS]
    flips = np.frombuffer(hashlib.shake_128(b"streamseg").digest(dimensions * WORDS), np.uint8)
    odd = (
        np.bitwise_count(dimension & (bit % WORD_BITS))
        + flips[dimension * WORDS + bit // WORD_BITS]
    )
    return np.where(odd % 2, np.float32(-1), np.float32(1))


def _cover(codes: Codes, radius: int) -> Codes:
    """Greedy set cover: a few of the codes, such that each of the rest is near one."""
    near = distances(codes[:, None], codes[None]) <= radius
    gains, left, chosen = near.sum(axis=1), np.ones(len(codes), bool), []
    while left.any():
        chosen.append(gains.argmax())
        covered = near[chosen[-1]] & left
        gains -= near[covered].sum(axis=0)
        left &= ~covered
    return codes[chosen]
