"""Threads that each repeat one step until told to stop."""

import logging
import threading
import time
from collections.abc import Callable

from streamseg.errors import BusError, CatalogError

POLL_S = 0.25
"""The longest that a step waits for work, and so the time it takes to notice a stop."""

RETRY_S = 1.0
"""The pause after the bus or the disk fails, and between asking for a lease that is held."""

log = logging.getLogger(__name__)


class Crew:
    """Threads that stop together."""

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self.crashed = False
        self._failures: dict[str, str] = {}
        self._threads: list[threading.Thread] = []

    @property
    def failure(self) -> str | None:
        """Why a step is being tried again, if one is."""
        return next(iter(self._failures.copy().values()), None)

    def add(self, name: str, step: Callable[[], object]) -> None:
        """A step is tried again while the bus or the disk fails. Anything else is a crash."""
        # Daemons: a camera that hangs in FFmpeg must not keep the process from exiting.
        thread = threading.Thread(target=self._repeat, args=(name, step), name=name, daemon=True)
        self._threads.append(thread)

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self, timeout_s: float) -> None:
        self.stopping.set()
        deadline = time.monotonic() + timeout_s
        for thread in self._threads:
            if thread.is_alive():
                thread.join(max(deadline - time.monotonic(), 0))

    def _repeat(self, name: str, step: Callable[[], object]) -> None:
        while not self.stopping.is_set():
            try:
                step()
            except (BusError, CatalogError) as error:
                if name not in self._failures:
                    log.warning("%s: will keep trying: %s", name, error)
                self._failures[name] = str(error)
                self.stopping.wait(RETRY_S)
            except Exception:
                log.exception("%s crashed", name)
                self.crashed = True
                return
            else:
                if self._failures.pop(name, None):
                    log.info("%s: working again", name)
