"""What every bus offers. Delivery is at least once; a bus that fails raises `BusError`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol


class Queue(NamedTuple):
    """One consumer group's view of a stream."""

    stream: str
    group: str


EVENTS, CROPS, JOBS, DEAD = "events", "crops", "jobs", "dead"

EVENTS_TO_STORE = Queue(EVENTS, "catalog")
CROPS_TO_STORE = Queue(CROPS, "catalog")
CROPS_TO_CLUSTER = Queue(CROPS, "cluster")
JOBS_TO_RUN = Queue(JOBS, "stream")

QUEUES = (JOBS_TO_RUN, CROPS_TO_CLUSTER, CROPS_TO_STORE, EVENTS_TO_STORE)
"""Upstream first: work only ever moves on to a later queue."""

LEASE_S = 10.0
"""A lease or a claim that is not renewed for this long passes to another worker."""


@dataclass(frozen=True, slots=True)
class Entry:
    stream: str
    fields: Mapping[str, bytes]
    """`json`, and any pictures."""


@dataclass(frozen=True, slots=True)
class Delivery:
    queue: Queue
    id: str
    fields: Mapping[str, bytes]


@dataclass(slots=True)
class Batch:
    """Changes that take effect together or not at all."""

    publish: list[Entry] = field(default_factory=list)
    acknowledge: list[Delivery] = field(default_factory=list)
    state: dict[tuple[str, str], bytes | None] = field(default_factory=dict)
    """Values by table and key; `None` deletes."""


class Backlog(NamedTuple):
    depth: int
    """Entries not yet acknowledged."""
    oldest_age_s: float


class Lease(Protocol):
    name: str
    epoch: int
    """Higher than that of every earlier lease of this name."""

    def renew(self) -> None:
        """Raises `LeaseLostError` if it lapsed."""

    def release(self) -> None: ...


class Bus(Protocol):
    """Safe to share between threads."""

    def commit(self, batch: Batch, lease: Lease | None = None) -> None:
        """With a lease, raises `LeaseLostError` and changes nothing unless it is still held."""

    def consume(
        self, queue: Queue, *, count: int, block_s: float = 0, claim_s: float = 0
    ) -> list[Delivery]:
        """The oldest unacknowledged entries, skipping those handed out in the last `claim_s`.

        A queue's only consumer leaves `claim_s` at zero, and so sees everything in order.
        """

    def renew(self, delivery: Delivery) -> None:
        """Start a delivery's `claim_s` again."""

    def release(self, delivery: Delivery) -> None:
        """Let the next consumer have a delivery at once."""

    def backlog(self, queue: Queue) -> Backlog: ...

    def state(self, table: str, key: str | None = None) -> dict[str, bytes]:
        """A whole table, or just the one key if it is there."""

    def lease(self, name: str, ttl_s: float = LEASE_S) -> Lease | None:
        """`None` while someone else holds it."""

    def trim(self) -> None:
        """Free the space of entries that every group has acknowledged."""

    def close(self) -> None: ...
