"""Finding video files and issuing a job for each that is new or changed."""

import logging
import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

from streamseg.analyzer import AnalysisSettings
from streamseg.bus.entries import job_entry
from streamseg.bus.jobs import Job, JobStatus, record, statuses
from streamseg.bus.protocol import Batch, Bus
from streamseg.catalog.store import Catalog
from streamseg.config import Config
from streamseg.events import make_id
from streamseg.video.address import printable

RESCAN_S = 30.0

SETTLE_S = 1.0
"""A file written more recently than this is looked at again after as long: it may be growing."""

VIDEO_SUFFIX = re.compile(
    r"\.(h?26[45]|3gp|asf|avi|dav|dv|flv|hevc|m2ts?|m[24]v|mjpe?g|mkv|mov|mp4|mpe?g|m?ts|mxf|ogv"
    r"|vob|webm|wmv|y4m)",
    re.IGNORECASE,
)

_CLUTTER = ".", "@eaDir", "#recycle"

log = logging.getLogger(__name__)


class Scanner:
    def __init__(
        self,
        config: Config,
        folders: Sequence[str],
        paths: Sequence[Path],
        bus: Bus,
        catalog: Catalog | None,
        stopping: threading.Event,
    ) -> None:
        """Scans the named `folders` of the settings, and the absolute `paths`."""
        self.done = False
        """The latest scan found nothing that is not indexed or has failed."""
        self.failed = False
        """It found a file that has failed, or a folder that cannot be read."""
        self._issued: set[str] = set()  # or found open: so a failure is tried once in each process
        self._reported: set[str] = set()
        self._hurried = False
        self._roots: list[tuple[str | None, Path]] = [
            (name, config.folders[name].path) for name in folders
        ]
        self._roots += [(None, path) for path in paths]
        self._config, self._bus, self._catalog, self._stopping = config, bus, catalog, stopping

    def hurry(self) -> None:
        """Scan again soon."""
        self._hurried = True

    def step(self) -> None:
        self._hurried = False
        on_bus = statuses(self._bus)
        states: set[str] = set()
        for job in self._jobs(states):
            if self._stopping.is_set():
                return
            states.add(self._see_to(job, on_bus.get(job.source)))
        if not states:
            self._report_once("no video files were found")
        self.failed, self.done = "failed" in states, "open" not in states
        deadline = time.monotonic() + RESCAN_S
        while not (self._stopping.wait(0.05) or self._hurried or time.monotonic() > deadline):
            pass

    def _see_to(self, job: Job, status: JobStatus | None) -> str:
        """Issue the job if need be, and return its state."""
        if status and status.job == job.id and (status.state == "open" or job.id in self._issued):
            self._issued.add(job.id)
            return status.state
        is_other_open = status and status.state == "open"  # and would replace what is stored
        if self._catalog and not is_other_open and self._catalog.indexed_job(job.source) == job.id:
            return "indexed"
        self._bus.commit(Batch([job_entry(job)], state=record(job, "open")))
        self._issued.add(job.id)
        return "open"

    def _jobs(self, states: set[str]) -> Iterator[Job]:
        """Adds to `states` for what cannot be made a job yet, or at all."""

        def unreadable(error: OSError) -> None:
            states.add("failed")
            self._report_once(f"{error.filename}: {str(error.strerror).lower()}")

        for folder, root in self._roots:
            describe = partial(_job, folder, root, self._config.for_folder(folder))
            fresh = {}
            for path in _videos(root, unreadable):
                with suppress(OSError):  # gone since it was listed
                    if abs(time.time() - path.stat().st_mtime) < SETTLE_S:
                        fresh[path] = describe(path)
                    else:
                        yield describe(path)
            if fresh:
                self._stopping.wait(SETTLE_S)
            for path, job in fresh.items():
                with suppress(OSError):
                    if describe(path) == job:
                        yield job
                    else:
                        states.add("open")

    def _report_once(self, problem: str) -> None:
        if problem not in self._reported:
            self._reported.add(problem)
            log.warning("%s", problem)


def _job(folder: str | None, root: Path, settings: AnalysisSettings, path: Path) -> Job:
    status = path.stat()
    place = path.relative_to(root) if folder else path
    source = printable(f"{folder}/{place.as_posix()}" if folder else place)
    return Job(
        id=make_id(source, status.st_size, status.st_mtime_ns, settings.fingerprint()),
        folder=folder,
        path=quote(os.fsencode(place)),
        source=source,
        size=status.st_size,
        settings=settings,
    )


def _videos(root: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    if root.is_file():
        yield root
        return
    for parent, children, names in os.walk(root, onerror=on_error):
        children[:] = sorted(name for name in children if not name.startswith(_CLUTTER))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith(_CLUTTER))
        yield from (
            path for path in paths if VIDEO_SUFFIX.fullmatch(path.suffix) and path.is_file()
        )
