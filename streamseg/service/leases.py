"""Keeping this process's leases alive from one thread, whatever their holders are blocked in."""

import logging
import threading
from typing import Protocol

from streamseg.bus.protocol import LEASE_S, Bus, Lease
from streamseg.errors import LeaseLostError
from streamseg.service.crew import RETRY_S

RENEW_S = LEASE_S / 5

log = logging.getLogger(__name__)


class Leases:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._held: dict[str, Lease] = {}
        self._awaited: set[str] = set()

    def get(self, name: str) -> Lease | None:
        """The lease that this process has, or can take now. `None` if another has it."""
        if lease := self._held.get(name) or self._bus.lease(name):
            self._held[name] = lease
            if name in self._awaited:
                self._awaited.remove(name)
                log.info("%s: taking over", name)
        elif name not in self._awaited:
            self._awaited.add(name)
            log.info("%s: another process holds it; standing by", name)
        return lease

    def holds(self, name: str) -> bool:
        """Asks nobody: while the bus is away no other worker can take a lease either."""
        return name in self._held

    def renew_all(self) -> None:
        for lease in list(self._held.values()):
            try:
                lease.renew()
            except LeaseLostError:
                if again := self._bus.lease(lease.name):  # it only lapsed while the bus was away
                    self._held[lease.name] = again
                else:
                    del self._held[lease.name]

    def release_all(self) -> None:
        """Raises `BusError` at the first that fails; the rest lapse by themselves."""
        while self._held:
            self._held.popitem()[1].release()


class SoleWorker(Protocol):
    def step(self, lease: Lease) -> None: ...

    def forget(self) -> None:
        """Drop what is held in memory: another process may change the state."""


class Sole:
    """Runs work that only one process on a bus may do, and stands by while another does it."""

    def __init__(
        self, name: str, worker: SoleWorker, leases: Leases, stopping: threading.Event
    ) -> None:
        self._name, self._worker, self._leases, self._stopping = name, worker, leases, stopping
        self._lease: Lease | None = None

    def step(self) -> None:
        lease = self._leases.get(self._name)
        if lease is not self._lease:
            self._lease = lease
            self._worker.forget()
        if lease is None:
            self._stopping.wait(RETRY_S)
            return
        try:
            self._worker.step(lease)
        except LeaseLostError:
            self._stopping.wait(RENEW_S)  # the next renewal finds it gone
