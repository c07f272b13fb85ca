"""A camera worker's spool, so that analysis never waits for Redis."""

import itertools
from pathlib import Path

from streamseg.bus.embedded import EmbeddedBus
from streamseg.bus.protocol import Batch, Bus, Entry, Queue
from streamseg.errors import InUseError

BATCH = 200

_SPOOLED = Queue("outbox", "forward")
_STREAM = "stream"


class Outbox:
    def __init__(self, folder: Path) -> None:
        """Takes the first spool in `folder` that no process holds, with what it was left with."""
        for number in itertools.count(1):
            try:
                self._spool = EmbeddedBus(folder / f"outbox-{number}.sqlite", [_SPOOLED])
            except InUseError:
                continue
            return

    def __len__(self) -> int:
        return self._spool.backlog(_SPOOLED).depth

    def put(self, entries: list[Entry]) -> None:
        wrapped = [
            Entry(_SPOOLED.stream, {**e.fields, _STREAM: e.stream.encode()}) for e in entries
        ]
        self._spool.commit(Batch(publish=wrapped))

    def forward(self, bus: Bus, block_s: float) -> None:
        """Deliver the oldest entries, in order."""
        if spooled := self._spool.consume(_SPOOLED, count=BATCH, block_s=block_s):
            contents = (dict(delivery.fields) for delivery in spooled)
            bus.commit(Batch(publish=[Entry(c.pop(_STREAM).decode(), c) for c in contents]))
            self._spool.commit(Batch(acknowledge=spooled))

    def close(self) -> None:
        self._spool.close()
