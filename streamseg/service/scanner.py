"""Finding video files and issuing a job for each that is new or changed."""

import logging
import os
import re
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from streamseg.bus.entries import Job, job_entry
from streamseg.bus.protocol import Batch, Bus
from streamseg.catalog.store import Catalog, FileStatus
from streamseg.config import Config
from streamseg.events import make_id
from streamseg.video.address import printable

OPEN_JOBS = "jobs"
"""The state table of jobs issued and not finished, so that a restart issues none twice."""

RESCAN_S = 30.0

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
        self.scanned = self.unreadable = False
        self.seen: dict[str, str] = {}
        """The latest job's id for each source."""
        self._roots: list[tuple[str | None, Path]] = [
            (name, config.folders[name].path) for name in folders
        ]
        self._roots += [(None, path) for path in paths]
        self._config, self._bus, self._catalog, self._stopping = config, bus, catalog, stopping

    def step(self) -> None:
        open_jobs = self._bus.state(OPEN_JOBS)
        for job in self._jobs():
            if self._stopping.is_set():
                return
            is_known = self.seen.get(job.source) == job.id or job.id in open_jobs
            if not (is_known or self._is_indexed(job)):
                self._bus.commit(Batch([job_entry(job)], state={(OPEN_JOBS, job.id): b""}))
            self.seen[job.source] = job.id
        self.scanned = True
        self._stopping.wait(RESCAN_S)

    def _is_indexed(self, job: Job) -> bool:
        return bool(self._catalog and self._catalog.file(job.source) == FileStatus(job.id, None))

    def _jobs(self) -> Iterator[Job]:
        for folder, root in self._roots:
            recipe = self._config.for_folder(folder).fingerprint()
            for path in self._videos(root):
                try:
                    status = path.stat()
                except OSError:
                    continue  # gone since it was listed
                place = path.relative_to(root) if folder else path
                source = printable(f"{folder}/{place.as_posix()}" if folder else place)
                id_ = make_id(source, status.st_size, status.st_mtime_ns, recipe)
                yield Job(id=id_, folder=folder, path=quote(os.fsencode(place)), source=source)

    def _videos(self, root: Path) -> Iterator[Path]:
        if root.is_file():
            yield root
            return
        for parent, children, names in os.walk(root, onerror=self._report):
            children[:] = sorted(name for name in children if not name.startswith(_CLUTTER))
            paths = (Path(parent, name) for name in sorted(names) if not name.startswith(_CLUTTER))
            yield from (p for p in paths if VIDEO_SUFFIX.fullmatch(p.suffix) and p.is_file())

    def _report(self, error: OSError) -> None:
        if not self.scanned:
            self.unreadable = True
            log.error("%s: %s", error.filename, str(error.strerror).lower())
