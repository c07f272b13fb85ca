"""Turning a container's timestamps into times that start at zero and always increase."""

import heapq
import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")

RESTART_FRAMES = 8
"""A step back of more frames than this is a new start, not a frame out of order."""


def mend_strays(
    frames: Iterable[tuple[_Item, float | None]], step_s: float
) -> Iterator[tuple[_Item, float | None]]:
    """Put a lone stamp that lies far outside its two neighbours halfway between them."""
    slack_s = RESTART_FRAMES * step_s
    before: float | None = None
    suspect: tuple[_Item, float] | None = None  # only a leap waits for the next frame
    for item, stamp in frames:
        if suspect:
            (held, leap), suspect = suspect, None
            if before is not None and stamp is not None and before < stamp:
                fits = before - slack_s < leap < stamp + slack_s
                leap = leap if fits else (before + stamp) / 2
            yield held, leap
            before = leap
        if stamp is not None and before is not None and abs(stamp - before) > slack_s:
            suspect = item, stamp
        else:
            yield item, stamp
            before = stamp
    if suspect:
        yield suspect


def sort_stamps(
    frames: Iterable[tuple[_Item, float | None]], depth: int, step_s: float
) -> Iterator[tuple[_Item, float | None]]:
    """Deal the stamps out again in rising order, looking `depth` frames ahead.

    AVI stamps B-frames in decoding order, so the right pictures arrive with shuffled stamps.
    """
    items: deque[_Item] = deque()
    stamps: list[float] = []

    def release(keep: int) -> Iterator[tuple[_Item, float | None]]:
        while len(items) > keep:
            yield items.popleft(), heapq.heappop(stamps)

    for item, stamp in frames:
        if stamp is None:
            yield from release(0)
            yield item, None
            continue
        if stamps and stamp < max(stamps) - RESTART_FRAMES * step_s:
            yield from release(0)
        items.append(item)
        heapq.heappush(stamps, stamp)
        yield from release(depth)
    yield from release(0)


class Timeline:
    """Repairs missing, repeated, restarting and leaping stamps, one frame at a time."""

    def __init__(self, max_gap_s: float = math.inf) -> None:
        """A leap forward of more than `max_gap_s` is taken for a reset clock, and closed."""
        self._max_gap_s = max_gap_s
        self._offset_s: float | None = None
        self._stamp: float | None = None
        self._shift_s = 0.0

    def place(self, stamp: float | None, step_s: float) -> float:
        """The offset of the next frame, which is expected `step_s` after the one before."""
        last = self._offset_s
        offset = expected = 0.0 if last is None else last + step_s
        if stamp is not None:
            advance = -math.inf if self._stamp is None else stamp - self._stamp
            if not -RESTART_FRAMES * step_s < advance <= self._max_gap_s:
                self._shift_s = expected - stamp
            elif advance > 0 and last is not None:
                offset = stamp + self._shift_s
                if offset < last + 1e-6:
                    # Earlier repairs ran ahead of the stamps: half steps let them catch up.
                    offset = last + step_s / 2
            self._stamp = stamp
        self._offset_s = offset
        return offset
