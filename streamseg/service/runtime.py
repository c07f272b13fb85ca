"""Putting roles together in one process, and stopping them in order."""

import logging
import os
import time
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import ExitStack, closing, suppress
from typing import Literal, Self, TypeAlias

from streamseg.bus.embedded import EmbeddedBus
from streamseg.bus.outbox import Outbox, spools
from streamseg.bus.protocol import JOBS_TO_RUN, QUEUES, Batch, Bus, Entry, Queue
from streamseg.bus.redis import RedisBus
from streamseg.catalog.store import Catalog
from streamseg.config import Config, Folder
from streamseg.errors import BusError, SettingsError
from streamseg.service.archive.jobs import LOOSE_FILES, JobRunner
from streamseg.service.archive.planning import Root
from streamseg.service.archive.scanner import Scanner
from streamseg.service.archive.watching import hurry_on_changes
from streamseg.service.camera import CameraWatcher
from streamseg.service.crew import POLL_S, Crew
from streamseg.service.grouping import Grouper
from streamseg.service.leases import RENEW_S, Leases, Sole, SoleWorker
from streamseg.service.metrics import Metrics, QueueMetrics, StreamMetrics
from streamseg.service.publishing import Send
from streamseg.service.storing import Storer

Role: TypeAlias = Literal["stream", "cluster", "serve"]
ALL_ROLES: tuple[Role, ...] = "stream", "cluster", "serve"

MAX_DEFAULT_JOBS = 4
"""Files analysed at once. More threads would wait for the GIL: add processes instead."""

DRAIN_S = 3.0
"""At a stop, how long the last events get to reach the catalogue. The rest wait on the bus."""

TRIM_S = 30.0

log = logging.getLogger(__name__)


class Service:
    """Runs from entering a `with` until leaving it."""

    def __init__(
        self, config: Config, roles: Collection[Role], paths: Sequence[Folder] = ()
    ) -> None:
        """`paths` are files and folders to index besides the folders of the settings."""
        self.metrics = Metrics()
        self.catalog: Catalog | None = None
        self._config, self._roles = config, roles
        self._sources, self._consumers, self._upkeep = Crew(), Crew(), Crew()
        self._outbox: Outbox | None = None
        self._runners: list[JobRunner] = []
        self._scanner: Scanner | None = None
        roots = [Root(*named) for named in config.folders.items() if "serve" in roles]
        roots += [Root(None, folder) for folder in paths]
        _keep_out_of(roots, config)
        with ExitStack() as resources:
            self._resources = resources
            self._bus = resources.enter_context(closing(_open_bus(config, roles)))
            self._leases = Leases(self._bus)
            self._upkeep.add("leases", self._renew)
            if "serve" in roles:
                self._add_catalog()
            if "cluster" in roles:
                self._add_sole("cluster", Grouper(config.cluster, self._bus, self.metrics))
            if "stream" in roles:
                self._add_stream_worker()
            if roots or "serve" in roles:
                self._add_scanner(roots)
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        for crew in (self._upkeep, self._consumers, self._sources):
            crew.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop_sources()
        deadline = time.monotonic() + DRAIN_S
        while self.healthy and not self.is_drained() and time.monotonic() < deadline:
            time.sleep(0.02)
        self._consumers.stop(DRAIN_S)
        self._upkeep.stop(DRAIN_S)
        with suppress(BusError):
            self._leases.release_all()
        self._resources.close()

    def stop_sources(self) -> None:
        """Cameras close their tracks and shots; files are released unfinished."""
        timeouts = [camera.video.timeout_s for camera in self._config.cameras.values()]
        self._sources.stop(max(timeouts, default=0) + DRAIN_S)

    @property
    def healthy(self) -> bool:
        return not any(crew.crashed for crew in (self._sources, self._consumers, self._upkeep))

    def problem(self) -> str | None:
        """Why the service cannot do its work just now."""
        try:
            self._bus.backlog(JOBS_TO_RUN)
        except BusError as error:
            return str(error)
        return self._consumers.failure

    def progress(self) -> dict[str, float | None]:
        return dict(filter(None, (runner.progress for runner in self._runners)))

    @property
    def file_counts(self) -> Counter[str]:
        return (self._scanner and self._scanner.counts) or Counter()

    def files_done(self) -> bool:
        assert self._scanner
        if not self._are_empty([JOBS_TO_RUN]):
            return False
        self._scanner.hurry()  # only a scan can tell finished jobs from lost ones
        return self._scanner.counts is not None and not self.file_counts["open"]

    def is_drained(self) -> bool:
        """Whether all that was published here has gone as far as this process can take it."""
        if self._outbox is not None and len(self._outbox):
            return False
        return self._are_empty(QUEUES[1:] if set(self._roles) == set(ALL_ROLES) else [])

    def _are_empty(self, queues: Sequence[Queue]) -> bool:
        try:
            return not any(self._bus.backlog(queue).depth for queue in queues)
        except BusError:
            return False

    def _add_catalog(self) -> None:
        self.catalog = self._resources.enter_context(closing(Catalog(self._config.data)))
        self.metrics.registry.register(QueueMetrics(self._bus))
        self._add_sole("catalog", Storer(self.catalog, self._bus, self.metrics))
        self._upkeep.add("trim", self._trim)

    def _add_stream_worker(self) -> None:
        config, metrics = self._config, StreamMetrics(self.metrics)
        cameras = {name: camera for name, camera in config.cameras.items() if camera.enabled}
        send: Send = self._publish
        if (cameras and config.redis) or spools(config.data):
            outbox = self._outbox = self._resources.enter_context(closing(Outbox(config.data)))
            metrics.outbox.set_function(lambda: len(outbox))
            self._consumers.add("outbox", lambda: outbox.forward(self._bus, POLL_S))
            send = outbox.put
        for name, camera in cameras.items():
            watcher = CameraWatcher(
                name, camera, self._leases, send, metrics, self._sources.stopping
            )
            self._sources.add(name, watcher.step)
        for label in (*config.folders, LOOSE_FILES):
            metrics.declare(label)
        for number in range(config.threads or min(os.cpu_count() or 1, MAX_DEFAULT_JOBS)):
            self._runners.append(JobRunner(config, self._bus, metrics, self._sources.stopping))
            self._sources.add(f"files-{number + 1}", self._runners[-1].step)

    def _add_scanner(self, roots: Sequence[Root]) -> None:
        stopping = self._sources.stopping
        scanner = self._scanner = Scanner(roots, self._bus, self.catalog, self.metrics, stopping)
        if roots:
            self._sources.add("scanner", scanner.step)
        if folders := [root.folder.path for root in roots if not root.folder.path.is_file()]:
            self._sources.add("watcher", lambda: hurry_on_changes(folders, scanner, stopping))

    def _add_sole(self, name: str, worker: SoleWorker) -> None:
        self._consumers.add(name, Sole(name, worker, self._leases, self._consumers.stopping).step)

    def _publish(self, entries: list[Entry]) -> None:
        self._bus.commit(Batch(entries))

    def _renew(self) -> None:
        self._leases.renew_all()
        for runner in self._runners:
            runner.renew()
        self._upkeep.stopping.wait(RENEW_S)

    def _trim(self) -> None:
        self._bus.trim()
        self._upkeep.stopping.wait(TRIM_S)


def _keep_out_of(roots: Sequence[Root], config: Config) -> None:
    """An archive is written to only by someone who says so."""
    for _, folder in roots if "data" not in config.model_fields_set else ():
        if config.data.resolve().is_relative_to(folder.path.resolve()):
            raise SettingsError(
                f"the data folder would be inside {folder.path}: choose another with --data"
            )


def _open_bus(config: Config, roles: Collection[Role]) -> Bus:
    if config.redis:
        bus = RedisBus(config.redis.get_secret_value())
        bus.backlog(JOBS_TO_RUN)  # a wrong address or password is reported now, not retried
        return bus
    if set(roles) != set(ALL_ROLES):
        raise SettingsError(
            "roles in separate processes need Redis: give --redis URL, or use `streamseg run`"
        )
    return EmbeddedBus(config.data / "queue.sqlite")
