"""The coarse stage: the descriptions whose codes are nearest to an example's."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from streamseg.arrays import Ints, kernel
from streamseg.catalog.search.blocks import Block
from streamseg.catalog.search.codes import BITS, Codes

_CHUNK = 512
"""Codes compared with every probe before the next are read: they stay in the first cache."""

_UNWANTED = BITS + 1


def shortlist(
    blocks: Sequence[Block],
    probes: Codes,
    wanted: Callable[[NDArray[Any]], NDArray[np.bool_]],
    count: int,
) -> list[int]:
    """The rows of the `count` nearest items among the `wanted`; of equals, the newest."""
    starts = np.cumsum([0, *(len(block.items) for block in blocks)])
    nearest = np.full(starts[-1], _UNWANTED, np.uint8)
    tally = np.zeros(_UNWANTED, np.int64)
    for block, start in zip(blocks, starts, strict=False):
        if (mask := wanted(block.items)).any():
            _scan(block.words, block.items["codes"].copy(), mask, probes, nearest[start:], tally)
    reach = min(tally.cumsum().searchsorted(count), BITS)
    places = np.flatnonzero(nearest <= reach)[::-1]
    places = places[nearest[places].argsort(kind="stable")[:count]]
    owners = starts.searchsorted(places, side="right") - 1
    return [
        int(blocks[owner].items["seq"][place])
        for owner, place in zip(owners, places - starts[owners], strict=True)
    ]


def _population_count(_: Any, word: Any) -> Any:
    """The processor's own instruction, which Numba has no function for."""
    return word(word), lambda _context, builder, _signature, words: builder.ctpop(words[0])


_bit_count: Any = intrinsic(_population_count)


@kernel
def _scan(
    words: NDArray[np.uint64],
    counts: Ints,
    wanted: NDArray[np.bool_],
    probes: Codes,
    nearest: Ints,
    tally: Ints,
) -> None:
    """nearest[i] = the least Hamming distance from any probe to any code of wanted item i.

    tally[d] counts the items at distance d.
    """
    least = np.full(words.shape[1], BITS, np.uint64)
    for start in range(0, words.shape[1], _CHUNK):
        low, high = words[0, start : start + _CHUNK], words[1, start : start + _CHUNK]
        part = least[start : start + _CHUNK]
        for p in range(len(probes)):
            a, b = probes[p, 0], probes[p, 1]
            for i in range(len(part)):
                part[i] = min(part[i], _bit_count(low[i] ^ a) + _bit_count(high[i] ^ b))
    start = 0
    for item in range(len(counts)):
        if wanted[item]:
            distance = least[start]
            for i in range(start + 1, start + counts[item]):
                distance = min(distance, least[np.uintp(i)])
            nearest[item] = distance
            tally[distance] += 1
        start += counts[item]
