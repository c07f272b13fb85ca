"""Analysing files, one job at a time."""

import hashlib
import logging
import os
import threading
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote_to_bytes

from streamseg.bus.entries import event_entry, read_all, read_job
from streamseg.bus.jobs import Job, record, statuses
from streamseg.bus.protocol import JOBS_TO_RUN, LEASE_S, Batch, Bus, Delivery, Entry
from streamseg.config import Config
from streamseg.errors import BusError, VideoError
from streamseg.events import FileFailed, FileIndexed, make_id
from streamseg.run import Moment, Run
from streamseg.service.crew import POLL_S, RETRY_S
from streamseg.service.metrics import StreamMetrics
from streamseg.service.publishing import Pipeline
from streamseg.video.reader import VideoReader

LOOSE_FILES = "files"
"""In metrics, the source of every file outside a named folder: one label each would not end."""

_CHUNK_BYTES = 1 << 20

log = logging.getLogger(__name__)


class _StoppedError(Exception):
    """The worker is stopping in the middle of a file."""


class JobRunner:
    def __init__(
        self, config: Config, bus: Bus, metrics: StreamMetrics, stopping: threading.Event
    ) -> None:
        self.progress: tuple[str, float | None] | None = None
        """The file in hand, and the share of it that is done if its length is known."""
        self._config, self._bus, self._metrics, self._stopping = config, bus, metrics, stopping
        self._delivery: Delivery | None = None

    def step(self) -> None:
        for delivery in self._bus.consume(JOBS_TO_RUN, count=1, block_s=POLL_S, claim_s=LEASE_S):
            self._delivery = delivery
            try:
                self._run(delivery)
            except _StoppedError:
                self._delivery = None
                with suppress(BusError):  # the claim lapses by itself
                    self._bus.release(delivery)
            finally:
                self._delivery = self.progress = None

    def renew(self) -> None:
        if delivery := self._delivery:
            self._bus.renew(delivery)

    def _run(self, delivery: Delivery) -> None:
        jobs, dead = read_all([delivery], read_job)
        self._metrics.dead_letters.inc(len(dead))
        batch = Batch(dead, [delivery])
        outcome = None
        for job in filter(self._is_latest, jobs):
            outcome = self._outcome(job)
            if not self._is_latest(job):
                outcome = None
            elif outcome is None:
                batch.state = record(job, None)
            else:
                batch.state = record(
                    job, "indexed" if isinstance(outcome, FileIndexed) else "failed"
                )
                batch.publish.append(event_entry(outcome))
        self._commit(batch)
        self._metrics.published.count([outcome] if outcome else [])

    def _is_latest(self, job: Job) -> bool:
        status = statuses(self._bus, job.source).get(job.source)
        return status is None or status.job == job.id

    def _outcome(self, job: Job) -> FileIndexed | FileFailed | None:
        """`None` for a file that has changed since it was scanned."""
        try:
            return self._analyze(job)
        except VideoError as error:
            cause = error.cause
        except OSError as error:
            cause = str(error.strerror).lower()
        except _StoppedError:
            raise
        except Exception as error:
            log.exception("%s: analysis failed", job.source)  # and must not end the other files
            cause = f"analysis failed: {type(error).__name__}"
        log.error("%s: %s", job.source, cause)
        run = Run(job.id, job.source)
        return run.event(FileFailed, Moment(0, 0.0, None), cause, job=job.id, cause=cause)

    def _analyze(self, job: Job) -> FileIndexed | None:
        path, settings = self._locate(job), job.settings
        if path.stat().st_size != job.size:
            return None
        with VideoReader(path, settings.video) as reader:
            self.progress = job.source, None
            run = Run(make_id(self._content_hash(path), settings.fingerprint()), job.source)
            label = job.folder or LOOSE_FILES
            pipeline = Pipeline(run, settings, self._send, self._metrics, label=label, live=False)
            for frame in pipeline.decode(reader):
                self._check_stop()
                pipeline.process(frame)
                self.progress = job.source, reader.duration_s and frame.offset_s / reader.duration_s
            pipeline.flush()
        if path.stat().st_size != job.size:
            return None
        frames = pipeline.at.frame + 1
        if reader.damage:
            log.warning("%s: %s", job.source, reader.damage)
        log.info("%s: indexed, %d frames", job.source, frames)
        return run.event(
            FileIndexed, pipeline.at, job.id, job=job.id, frames=frames, damage=reader.damage
        )

    def _locate(self, job: Job) -> Path:
        path = Path(os.fsdecode(unquote_to_bytes(job.path)))
        if job.folder is None:
            return path
        if job.folder not in self._config.folders:
            raise VideoError(job.source, f"this worker's settings have no folder {job.folder}")
        return self._config.folders[job.folder].path / path

    def _content_hash(self, path: Path) -> str:
        digest = hashlib.sha256()
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                self._check_stop()
                digest.update(chunk)
        return digest.hexdigest()

    def _send(self, entries: list[Entry]) -> None:
        self._commit(Batch(entries))

    def _commit(self, batch: Batch) -> None:
        """A file can wait for the bus, and so needs no outbox."""
        while True:
            try:
                return self._bus.commit(batch)
            except BusError:
                self._stopping.wait(RETRY_S)
                self._check_stop()

    def _check_stop(self) -> None:
        if self._stopping.is_set():
            raise _StoppedError
