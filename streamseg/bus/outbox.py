"""A camera worker's spool, so that analysis never waits for Redis."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from streamseg.bus.embedded import EmbeddedBus
from streamseg.bus.protocol import Batch, Bus, Entry, Queue
from streamseg.errors import InUseError

BATCH = 200

_SPOOLED = Queue("outbox", "forward")
_STREAM = "stream"


class Outbox:
    def __init__(self, folder: Path) -> None:
        """Takes the first spool in `folder` that no process holds, and what the others left."""
        self._spool = next(_unheld(folder / f"outbox-{n}.sqlite" for n in itertools.count(1)))
        for left in _unheld(spools(folder)):
            with closing(left):
                while spooled := left.consume(_SPOOLED, count=BATCH):
                    self._spool.commit(Batch([Entry(_SPOOLED.stream, d.fields) for d in spooled]))
                    left.commit(Batch(acknowledge=spooled))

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


def spools(folder: Path) -> list[Path]:
    return sorted(folder.glob("outbox-*.sqlite"))


def _unheld(paths: Iterable[Path]) -> Iterator[EmbeddedBus]:
    for path in paths:
        with suppress(InUseError):
            yield EmbeddedBus(path, [_SPOOLED])
