"""The bus on Redis Streams.

Keys:
    streamseg:<stream>          a stream: events, crops, jobs or dead
    streamseg:state:<table>     a hash
    streamseg:lease:<name>      a redis-py Lock
"""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.exceptions import LockError
from redis.lock import Lock
from redis.retry import Retry

from streamseg.bus.protocol import LEASE_S, QUEUES, Backlog, Batch, Delivery, Lease, Queue
from streamseg.errors import BusError, LeaseLostError, SettingsError

PREFIX = "streamseg:"

TIMEOUT_S = 3.0
"""For any reply. Consumers block for less."""

KEEP_S = 600.0
"""Finished entries stay this long, for other programs that follow a stream."""

_LONG_IDLE_MS = 86_400_000  # older than any claim


class RedisBus:
    def __init__(self, url: str, *, keep_s: float = KEEP_S) -> None:
        try:
            parts = urlsplit(url)
            if "@" in parts.path + parts.fragment + parts.query:
                raise ValueError  # part of the password would be taken for the host, and shown
            # No retries here: they can write twice, and the callers know what is safe to repeat.
            self._redis: Any = redis.Redis.from_url(
                url,
                socket_timeout=TIMEOUT_S,
                socket_connect_timeout=TIMEOUT_S,
                retry=Retry(NoBackoff(), 0),
                protocol=2,
            )
            self._redis.connection_pool.make_connection()  # refuses unknown options
        except (ValueError, TypeError):
            raise SettingsError(
                "the Redis URL must look like redis://[:password@]host:6379/0, rediss://… or "
                "unix://…, with only redis-py's options, and any @ / ? or # in the password "
                "percent-encoded"
            ) from None
        self._keep_s = keep_s
        self._consumer = socket.gethostname()
        self._grouped: set[Queue] = set()

    def commit(self, batch: Batch, lease: Lease | None = None) -> None:
        with _errors(), self._redis.pipeline() as pipe:
            while True:
                if lease:
                    assert isinstance(lease, _RedisLease)
                    pipe.watch(lease.lock.name)
                    if pipe.get(lease.lock.name) != lease.lock.local.token:
                        raise LeaseLostError(lease.name)
                    pipe.multi()
                for entry in batch.publish:
                    pipe.xadd(PREFIX + entry.stream, dict(entry.fields))
                for (table, key), value in batch.state.items():
                    if value is None:
                        pipe.hdel(f"{PREFIX}state:{table}", key)
                    else:
                        pipe.hset(f"{PREFIX}state:{table}", key, value)
                for done in batch.acknowledge:
                    pipe.xack(PREFIX + done.queue.stream, done.queue.group, done.id)
                try:
                    pipe.execute()
                except redis.WatchError as error:
                    # Our own renewal trips the watch too, and that is safe to try again. A broken
                    # connection is reported the same way, and is not.
                    if isinstance(error.__context__, redis.RedisError):
                        raise
                else:
                    return

    def consume(
        self, queue: Queue, *, count: int, block_s: float = 0, claim_s: float = 0
    ) -> list[Delivery]:
        with self._group(queue) as key:
            entries: list[tuple[bytes, dict[bytes, bytes]]] = []
            cursor = None
            while not entries and cursor != b"0-0":
                cursor, entries, _ = self._redis.xautoclaim(
                    key, queue.group, self._consumer, round(claim_s * 1000), cursor or 0, count
                )
            if not entries:
                block_ms = round(min(block_s, TIMEOUT_S / 2) * 1000) or None
                reply = self._redis.xreadgroup(
                    queue.group, self._consumer, {key: ">"}, count, block_ms
                )
                entries = reply[0][1] if reply else []
        return [
            Delivery(queue, id_.decode(), {k.decode(errors="replace"): v for k, v in raw.items()})
            for id_, raw in entries
        ]

    def renew(self, delivery: Delivery) -> None:
        self._set_idle(delivery, 0)

    def release(self, delivery: Delivery) -> None:
        self._set_idle(delivery, _LONG_IDLE_MS)

    def backlog(self, queue: Queue) -> Backlog:
        depth, oldest_ms = self._unfinished(queue)
        if not depth:
            return Backlog(0, 0.0)
        return Backlog(depth, max(self._now_ms() - oldest_ms, 0) / 1000)

    def state(self, table: str, key: str | None = None) -> dict[str, bytes]:
        with _errors():
            if key is not None:
                value = self._redis.hget(f"{PREFIX}state:{table}", key)
                return {} if value is None else {key: value}
            pairs = self._redis.hscan_iter(f"{PREFIX}state:{table}", count=1000)
            return {name.decode(): value for name, value in pairs}

    def lease(self, name: str, ttl_s: float = LEASE_S) -> Lease | None:
        lock = Lock(self._redis, f"{PREFIX}lease:{name}", timeout=ttl_s, thread_local=False)
        with _errors():
            if not lock.acquire(blocking=False):
                return None
            # The server's clock, unlike a counter, keeps rising when Redis comes back empty.
            seconds, microseconds = self._redis.time()
        return _RedisLease(name, seconds * 1_000_000 + microseconds, lock)

    def trim(self) -> None:
        # MAXLEN would delete entries that a group has yet to finish.
        keep_from_ms = self._now_ms() - round(self._keep_s * 1000)
        for stream in {queue.stream for queue in QUEUES}:
            unfinished = [self._unfinished(queue) for queue in QUEUES if queue.stream == stream]
            first_ms = min([keep_from_ms] + [ms for depth, ms in unfinished if depth])
            with _errors():
                self._redis.xtrim(PREFIX + stream, minid=first_ms, approximate=False)

    def close(self) -> None:
        self._redis.close()

    def _unfinished(self, queue: Queue) -> tuple[int, int]:
        """How many entries the group has yet to acknowledge, and when the first was added."""
        with self._group(queue) as key:
            # In this order, an entry delivered between the calls is counted twice, never missed.
            groups = {group["name"].decode(): group for group in self._redis.xinfo_groups(key)}
            if queue.group not in groups:
                raise redis.ResponseError("NOGROUP")
            group = groups[queue.group]
            unread = self._redis.xrange(key, b"(" + group["last-delivered-id"], count=1)
            pending = self._redis.xpending(key, queue.group)
        depth = pending["pending"] + ((group["lag"] or 1) if unread else 0)
        first = pending["min"] or (unread[0][0] if unread else b"0")
        return depth, int(first.split(b"-")[0])

    def _set_idle(self, delivery: Delivery, idle_ms: int) -> None:
        with self._group(delivery.queue) as key:
            self._redis.xclaim(
                key, delivery.queue.group, self._consumer, 0, [delivery.id], idle_ms, justid=True
            )

    def _now_ms(self) -> int:
        with _errors():
            seconds, microseconds = self._redis.time()
        return int(seconds * 1000 + microseconds // 1000)

    @contextmanager
    def _group(self, queue: Queue) -> Iterator[str]:
        """The stream's key. After any failure its group is made again: Redis may be back empty."""
        key = PREFIX + queue.stream
        try:
            with _errors():
                if queue not in self._grouped:
                    try:
                        self._redis.xgroup_create(key, queue.group, id="0", mkstream=True)
                    except redis.ResponseError as error:
                        if "BUSYGROUP" not in str(error):
                            raise
                    self._grouped.add(queue)
                yield key
        except BusError:
            self._grouped.clear()
            raise


class _RedisLease:
    def __init__(self, name: str, epoch: int, lock: Lock) -> None:
        self.name, self.epoch, self.lock = name, epoch, lock

    def renew(self) -> None:
        with _errors():
            try:
                self.lock.reacquire()
            except LockError:
                raise LeaseLostError(self.name) from None

    def release(self) -> None:
        with _errors(), suppress(LockError):
            self.lock.release()


@contextmanager
def _errors() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        # A failed pipeline quotes the whole command, pictures and all.
        cause = str(error).rpartition("of pipeline caused error: ")[2]
        raise BusError(f"Redis: {cause}") from None
