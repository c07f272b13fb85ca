"""A file played as a camera: in real time, over and over."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from streamseg.video.address import Address
from streamseg.video.frame import Frame
from streamseg.video.live import LiveClock
from streamseg.video.reader import VideoReader
from streamseg.video.settings import VideoSettings


class Replay:
    """Read like a camera's `VideoReader`."""

    def __init__(self, address: Address, settings: VideoSettings) -> None:
        self._address, self._settings = address, settings
        self._clock = LiveClock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    @property
    def lag_s(self) -> float:
        return self._clock.lag_s

    def __iter__(self) -> Iterator[Frame]:
        started, index, lap_s = time.monotonic(), 0, 0.0
        while True:
            with VideoReader(self._address, self._settings) as reader:
                for frame in reader:
                    offset_s = lap_s + frame.offset_s
                    early_s = started + offset_s - time.monotonic()
                    time.sleep(max(early_s, 0))
                    date = self._clock.date(offset_s, waited=early_s > 0)
                    yield replace(frame, index=index, offset_s=offset_s, time=date)
                    index += 1
            lap_s = offset_s + frame.duration_s
