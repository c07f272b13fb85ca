"""Storing descriptions, and packing their codes into blocks that load at the speed of the disk.

The database's triggers empty a block whenever one of its descriptions comes or goes. Until it is
packed again, it is read row by row.
"""

import hashlib
import sqlite3
from collections.abc import Iterable
from datetime import timedelta
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from streamseg.appearance.description import Description
from streamseg.catalog.schema import BLOCK_ROWS
from streamseg.catalog.search.codes import WORDS, Codes, stored_codes
from streamseg.events import ShotEnded, TrackEnded

_ITEM = np.dtype(
    [
        ("seq", "<i8"),
        ("run", "<i8"),
        ("source", "<i8"),
        ("start", "<f8"),
        ("end", "<f8"),
        ("codes", "<i8"),
    ]
)
"""A description's row, `digest`s of its names, Unix times or NaN, and its count of codes."""

_CODE_BYTES = WORDS * 8


class Block(NamedTuple):
    items: NDArray[Any]
    words: NDArray[np.uint64]
    """(2, codes): the items' codes in order, laid out for vector instructions."""

    @classmethod
    def read(cls, db: sqlite3.Connection, space: str, number: int) -> Self:
        packed = db.execute(
            "SELECT items, words FROM blocks WHERE space = ? AND number = ? AND items NOT NULL",
            (space, number),
        ).fetchone()
        items, words = packed or _pack(db, space, number)
        return cls(np.frombuffer(items, _ITEM), np.frombuffer(words, "<u8").reshape(WORDS, -1))

    @property
    def codes(self) -> Codes:
        return self.words.T


class Blocks:
    """The blocks of one space in memory. Only those that have changed are read again."""

    def __init__(self, space: str) -> None:
        self._space = space
        self._held: dict[tuple[int, int], Block] = {}

    def current(self, db: sqlite3.Connection) -> list[Block]:
        query = "SELECT number, stamp FROM blocks WHERE space = ? ORDER BY number"
        self._held = {
            state: self._held.get(state) or Block.read(db, self._space, state[0])
            for state in db.execute(query, (self._space,)).fetchall()
        }
        return [block for block in self._held.values() if len(block.items)]


def add(db: sqlite3.Connection, event: ShotEnded | TrackEnded, description: Description) -> None:
    start = end = None
    if event.time:
        end = event.time.timestamp()
        start = (event.time - timedelta(seconds=duration_s(event))).timestamp()
    names = event.id, description.space.name, digest(event.run), digest(event.source)
    db.execute(
        "INSERT OR IGNORE INTO descriptions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
        (*names, start, end, stored_codes(description).tobytes(), description.content),
    )


def pack_finished(db: sqlite3.Connection) -> None:
    """Pack the blocks to which nothing more will be added."""
    for space, number in db.execute(
        "SELECT space, number FROM blocks WHERE items IS NULL"
        f" AND number < (SELECT max(seq) / {BLOCK_ROWS} FROM descriptions)"
    ).fetchall():
        update = "UPDATE blocks SET items = ?, words = ? WHERE space = ? AND number = ?"
        db.execute(update, (*_pack(db, space, number), space, number))


def duration_s(event: ShotEnded | TrackEnded) -> float:
    return event.end_s - event.start_s if isinstance(event, ShotEnded) else event.duration_s


def digest(name: str) -> int:
    """Stands for a run or a source where a million of them are filtered at once."""
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), signed=True)


def digests(names: Iterable[str]) -> NDArray[np.int64]:
    return np.sort(np.fromiter(map(digest, names), np.int64))


def among(values: NDArray[np.int64], chosen: NDArray[np.int64]) -> NDArray[np.bool_]:
    """`np.isin` for sorted `chosen`, which that would sort again for every block."""
    if not len(chosen):
        return np.zeros(len(values), bool)
    return np.asarray(chosen.take(chosen.searchsorted(values), mode="clip") == values)


def _pack(db: sqlite3.Connection, space: str, number: int) -> tuple[bytes, bytes]:
    rows = db.execute(
        "SELECT seq, run, source, start_time, end_time, codes FROM descriptions"
        " WHERE seq >= ? AND seq < ? AND space = ? ORDER BY seq",
        (number * BLOCK_ROWS, (number + 1) * BLOCK_ROWS, space),
    ).fetchall()
    items = np.array([(*row[:-1], len(row[-1]) // _CODE_BYTES) for row in rows], _ITEM)
    codes = np.frombuffer(b"".join(row[-1] for row in rows), "<u8").reshape(-1, WORDS)
    return items.tobytes(), codes.T.tobytes()
