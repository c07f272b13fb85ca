"""The bus in one SQLite file, for the threads of one process."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from streamseg.bus.protocol import LEASE_S, QUEUES, Backlog, Batch, Delivery, Lease, Queue
from streamseg.database import migrate
from streamseg.errors import BusError, InUseError, LeaseLostError

MIGRATIONS = (
    """
    CREATE TABLE entries (id INTEGER PRIMARY KEY AUTOINCREMENT, stream TEXT, added REAL);
    CREATE TABLE fields (
        entry INTEGER REFERENCES entries ON DELETE CASCADE, name TEXT, value BLOB,
        PRIMARY KEY (entry, name)
    );
    CREATE TABLE waiting (
        stream TEXT, grp TEXT, entry INTEGER, PRIMARY KEY (stream, grp, entry)
    ) WITHOUT ROWID;
    CREATE INDEX waiting_by_entry ON waiting (entry);
    CREATE TABLE state (tbl TEXT, key TEXT, value BLOB, PRIMARY KEY (tbl, key));
    """,
)


class EmbeddedBus:
    def __init__(self, path: Path, queues: Sequence[Queue] = QUEUES) -> None:
        """Raises `InUseError` while another process has the file open."""
        self._path = path
        self._queues = queues
        self._changed = threading.Condition()
        self._handed_out: dict[tuple[Queue, str], float] = {}
        self._leases: dict[str, _EmbeddedLease] = {}
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(path, timeout=0, check_same_thread=False)
            # The operating system holds this lock for us, and drops it if we are killed.
            self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
            migrate(self._db, MIGRATIONS, path)
            self._db.executescript("PRAGMA foreign_keys = ON; BEGIN EXCLUSIVE; COMMIT")
        except (OSError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                self._db.close()
                raise InUseError(
                    f"{path.parent} is in use by another streamseg process: "
                    "give this one its own --data folder"
                ) from None
            raise BusError(f"{path}: {getattr(error, 'strerror', error)}") from None

    def commit(self, batch: Batch, lease: Lease | None = None) -> None:
        with self._transaction() as db:
            if lease:
                assert isinstance(lease, _EmbeddedLease)
                lease.check()
            for entry in batch.publish:
                id_ = db.execute(
                    "INSERT INTO entries VALUES (NULL, ?, ?)", (entry.stream, time.time())
                ).lastrowid
                fields = [(id_, name, value) for name, value in entry.fields.items()]
                db.executemany("INSERT INTO fields VALUES (?, ?, ?)", fields)
                waiting = [(*queue, id_) for queue in self._queues if queue.stream == entry.stream]
                db.executemany("INSERT INTO waiting VALUES (?, ?, ?)", waiting)
            for key, value in batch.state.items():
                if value is None:
                    db.execute("DELETE FROM state WHERE tbl = ? AND key = ?", key)
                else:
                    db.execute("REPLACE INTO state VALUES (?, ?, ?)", (*key, value))
            for done in batch.acknowledge:
                self._handed_out.pop((done.queue, done.id), None)
                db.execute(
                    "DELETE FROM waiting WHERE stream = ? AND grp = ? AND entry = ?",
                    (*done.queue, done.id),
                )
                db.execute(
                    "DELETE FROM entries WHERE id = :id"
                    " AND NOT EXISTS (SELECT 1 FROM waiting WHERE entry = :id)",
                    {"id": done.id},
                )
            self._changed.notify_all()

    def consume(
        self, queue: Queue, *, count: int, block_s: float = 0, claim_s: float = 0
    ) -> list[Delivery]:
        with self._changed:
            return self._changed.wait_for(lambda: self._take(queue, count, claim_s), block_s)

    def renew(self, delivery: Delivery) -> None:
        with self._changed:
            if (key := (delivery.queue, delivery.id)) in self._handed_out:
                self._handed_out[key] = time.monotonic()

    def release(self, delivery: Delivery) -> None:
        with self._changed:
            self._handed_out.pop((delivery.queue, delivery.id), None)
            self._changed.notify_all()

    def backlog(self, queue: Queue) -> Backlog:
        with self._transaction() as db:
            depth, first = db.execute(
                "SELECT count(*), min(entry) FROM waiting WHERE stream = ? AND grp = ?", queue
            ).fetchone()
            added = db.execute("SELECT added FROM entries WHERE id = ?", (first,)).fetchone()
        return Backlog(depth, max(time.time() - added[0], 0) if added else 0.0)

    def state(self, table: str, key: str | None = None) -> dict[str, bytes]:
        query = "SELECT key, value FROM state WHERE tbl = :table"
        query += "" if key is None else " AND key = :key"
        with self._transaction() as db:
            return dict(db.execute(query, {"table": table, "key": key}))

    def lease(self, name: str, ttl_s: float = LEASE_S) -> Lease | None:
        with self._changed:
            last = self._leases.get(name)
            if last and time.monotonic() < last.until:
                return None
            epoch = max(time.time_ns() // 1000, last.epoch + 1 if last else 0)
            self._leases[name] = _EmbeddedLease(name, epoch, ttl_s, time.monotonic() + ttl_s)
            return self._leases[name]

    def trim(self) -> None:
        """Nothing to do: the last acknowledgement deletes an entry."""

    def close(self) -> None:
        with self._changed:
            self._db.close()

    def _take(self, queue: Queue, count: int, claim_s: float) -> list[Delivery]:
        now = time.monotonic()
        claimed = {
            i for (q, i), at in self._handed_out.items() if q == queue and now - at < claim_s
        }
        with self._transaction() as db:
            rows = db.execute(
                "SELECT entry FROM waiting WHERE stream = ? AND grp = ? ORDER BY entry LIMIT ?",
                (*queue, count + len(claimed)),
            )
            ids = [str(id_) for (id_,) in rows if str(id_) not in claimed][:count]
            self._handed_out |= {(queue, id_): now for id_ in ids}
            query = "SELECT name, value FROM fields WHERE entry = ?"
            return [Delivery(queue, id_, dict(db.execute(query, (id_,)))) for id_ in ids]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._changed, self._db:
                yield self._db
        except sqlite3.Error as error:
            raise BusError(f"{self._path}: {error}") from None


@dataclass
class _EmbeddedLease:
    name: str
    epoch: int
    ttl_s: float
    until: float

    def check(self) -> None:
        if time.monotonic() >= self.until:
            raise LeaseLostError(self.name)

    def renew(self) -> None:
        self.check()
        self.until = time.monotonic() + self.ttl_s

    def release(self) -> None:
        self.until = 0
