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

_TOGETHER = 4
"""Probes that are compared in one pass, from registers."""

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
    probes = np.resize(probes, (-(-len(probes) // _TOGETHER) * _TOGETHER, probes.shape[1]))
    tally, reach = np.zeros(_UNWANTED + 1, np.int64), BITS
    for block, start, end in zip(blocks, starts, starts[1:], strict=False):
        if (mask := wanted(block.items)).any():
            _scan(block.words, block.items["codes"], mask, probes, reach, nearest[start:end])
            # Once `count` items are this near, no further one can make the list.
            tally += np.bincount(nearest[start:end], minlength=len(tally))
            reach = min(int(tally.cumsum().searchsorted(count)), BITS)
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
    reach: int,
    nearest: Ints,
) -> None:
    """nearest[i] = the least Hamming distance from any probe to any code of wanted item i.

    It is left alone where that is beyond `reach`. The probes come in fours.
    """
    least = np.empty(_CHUNK, np.uint64)
    item, end = 0, counts[0]
    for start in range(0, words.shape[1], _CHUNK):
        low, high = words[0, start : start + _CHUNK], words[1, start : start + _CHUNK]
        least[:] = BITS
        for p in range(0, len(probes), _TOGETHER):
            for i in range(len(low)):
                distance = least[i]
                for q in range(_TOGETHER):
                    a, b = probes[np.uintp(p + q), 0], probes[np.uintp(p + q), 1]
                    distance = min(distance, _bit_count(low[i] ^ a) + _bit_count(high[i] ^ b))
                least[i] = distance
        for i in range(len(low)):
            if np.int64(least[i]) <= reach:
                while end <= start + i:
                    item += 1
                    end += counts[item]
                if wanted[item]:
                    nearest[item] = min(nearest[item], least[i])
