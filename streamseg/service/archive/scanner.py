"""Issuing a job for each file that is new or changed, and noting those that have gone."""

import logging
import os
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from streamseg.bus.entries import job_entry
from streamseg.bus.jobs import MAX_DEATHS, Job, JobStatus, record, statuses
from streamseg.bus.protocol import Batch, Bus
from streamseg.catalog.store import Catalog
from streamseg.events import FileIndexed
from streamseg.service.archive.listing import list_videos
from streamseg.service.archive.planning import Root, analysis_prefix, covers, plan
from streamseg.service.metrics import Metrics

RESCAN_S = 30.0
"""Network mounts send no notifications."""

SETTLE_S = 1.0
"""A file written more recently than this is looked at again after as long: it may be growing."""

STATES = "indexed", "open", "failed", "missing", "skipped"

log = logging.getLogger(__name__)


class Scanner:
    def __init__(
        self,
        roots: Sequence[Root],
        bus: Bus,
        catalog: Catalog | None,
        metrics: Metrics,
        stopping: threading.Event,
    ) -> None:
        self.counts: Counter[str] | None = None
        """Files by state at the latest scan. A folder that cannot be read counts as failed."""
        self.scan_s = 0.0
        """How long that scan took."""
        self._roots, self._bus, self._catalog, self._stopping = roots, bus, catalog, stopping
        self._gauge = metrics.gauge("files", "Files by their state at the latest scan.", "state")
        for state in STATES:
            self._gauge.labels(state)
        self._tried: set[str] = set()  # a failure is tried once in each process
        self._reported: set[str] = set()
        self._hurried = False

    def hurry(self) -> None:
        """Scan again soon."""
        self._hurried = True

    def step(self) -> None:
        self._hurried, started = False, time.monotonic()
        on_bus = statuses(self._bus)
        counts: Counter[str] = Counter()
        present: set[str] = set()
        for root in self._roots:
            indexed = (
                self._catalog.indexed_jobs(root.source(root.folder.path), root.prefix)
                if self._catalog
                else {}
            )
            for path, job in plan(root, self._settled_files(root, counts)):
                if self._stopping.is_set():
                    return
                present.add(job.id)
                counts[
                    self._see_to(path, job, on_bus.get(job.source), indexed.get(job.source))
                ] += 1
        self._tried &= present
        if not (present or counts["open"] or counts["failed"]):
            self._report_once("no video files were found")
        for state in STATES:
            self._gauge.labels(state).set(counts[state])
        self.counts, self.scan_s = counts, time.monotonic() - started
        deadline = time.monotonic() + RESCAN_S
        while not (self._stopping.wait(0.05) or self._hurried or time.monotonic() > deadline):
            pass

    def _settled_files(self, root: Root, counts: Counter[str]) -> dict[Path, os.stat_result]:
        """Adds to `counts` what is left out."""
        listing = list_videos(root.folder)
        counts.update(skipped=listing.skipped, failed=len(listing.errors))
        for error in listing.errors:
            self._report_once(f"{error.filename}: {str(error.strerror).lower()}")
        if self._catalog:
            listed = set(map(root.source, listing.videos))
            counts["missing"] += self._catalog.mark_missing(
                root.prefix, lambda source: source not in listed and _is_gone(root.path(source))
            )

        files = _stat(listing.videos)
        fresh = [path for path, s in files.items() if abs(time.time() - s.st_mtime) < SETTLE_S]
        if fresh:
            self._stopping.wait(SETTLE_S)
        for path, now in _stat(fresh).items():
            if (now.st_size, now.st_mtime_ns) != (files[path].st_size, files[path].st_mtime_ns):
                del files[path]
                counts["open"] += 1
        return files

    def _see_to(self, path: Path, job: Job, status: JobStatus | None, indexed: str | None) -> str:
        """Issue the job if need be, and return its state."""
        is_open = status is not None and status.state == "open"
        is_fatal = status is not None and status.deaths >= MAX_DEATHS
        if status and status.job == job.id and (is_open or is_fatal or job.id in self._tried):
            self._tried.add(job.id)
            return status.state
        if not self._catalog and status and status.state == "indexed":
            indexed = status.job
        if indexed and covers(indexed, job) and not is_open:  # an open job would replace it
            return "indexed"
        if self._catalog:
            job = job.model_copy(update={"twins": _twins(self._catalog, path, job)})
        self._bus.commit(Batch([job_entry(job)], state=record(job, "open")))
        self._tried.add(job.id)
        return "open"

    def _report_once(self, problem: str) -> None:
        if problem not in self._reported:
            self._reported.add(problem)
            log.warning("%s", problem)


def _twins(catalog: Catalog, path: Path, job: Job) -> tuple[FileIndexed, ...]:
    try:
        twins = catalog.analyses(analysis_prefix(path, job))
    except OSError:  # the worker will say why
        return ()
    for file in filter(None, (catalog.file_of(twin.run) for twin in twins)):
        if Path(file.source).is_absolute():  # its whole folder may have moved, and not be scanned
            catalog.mark_missing(file.source, lambda source: _is_gone(Path(source)))
    return twins


def _is_gone(path: Path) -> bool:
    """A file that is only excluded, or in a folder that cannot be read, is still there."""
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _stat(paths: Sequence[Path]) -> dict[Path, os.stat_result]:
    files = {}
    for path in paths:
        with suppress(OSError):  # gone since it was listed
            files[path] = path.stat()
    return files
