"""Analysing files, one job at a time."""

import errno
import logging
import os
import threading
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote_to_bytes

from streamseg.bus.entries import event_entry, read_all, read_job
from streamseg.bus.jobs import MAX_DEATHS, Job, Segment, record, statuses
from streamseg.bus.protocol import JOBS_TO_RUN, LEASE_S, Batch, Bus, Delivery, Entry
from streamseg.config import Config
from streamseg.errors import BusError, VideoError
from streamseg.events import FileFailed, FileIndexed
from streamseg.run import Moment, Run
from streamseg.service.archive import segments
from streamseg.service.archive.planning import analysis_id
from streamseg.service.crew import POLL_S, RETRY_S
from streamseg.service.metrics import StreamMetrics
from streamseg.service.publishing import Pipeline
from streamseg.video.reader import VideoReader

LOOSE_FILES = "files"
"""In metrics, the source of every file outside a named folder: one label each would not end."""

TRIES = 3
"""For an error that a network mount may get over. Any other would only come again."""

_PASSING = {os.strerror(code).lower() for code in (errno.EIO, errno.ESTALE)} | {"timed out"}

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
                jobs, dead = read_all([delivery], read_job)
                batch = Batch(dead, [delivery])
                outcome = self._run(jobs[0], batch) if jobs else None
                self._commit(batch)
                self._metrics.published.count([outcome] if outcome else [])
                self._metrics.dead_letters.inc(len(dead))
            except _StoppedError:
                self._delivery = None
                with suppress(BusError):  # the claim lapses by itself
                    self._bus.release(delivery)
            finally:
                self._delivery = self.progress = None

    def renew(self) -> None:
        if delivery := self._delivery:
            self._bus.renew(delivery)

    def _run(self, job: Job, batch: Batch) -> FileIndexed | FileFailed | None:
        """Adds the outcome to `batch`. A job that a newer one has overtaken has none."""
        status = statuses(self._bus, job.source).get(job.source)
        if status and (status.job != job.id or status.state != "open"):
            return None
        deaths = status.deaths if status else 0
        if deaths >= MAX_DEATHS:
            outcome: FileIndexed | FileFailed | None = _failed(job, f"{deaths} workers died on it")
        else:
            self._commit(Batch(state=record(job, "open", deaths + 1)))
            try:
                outcome = self._attempt(job)
            except _StoppedError:
                with suppress(BusError):
                    if self._is_latest(job):
                        self._bus.commit(Batch(state=record(job, "open", deaths)))
                raise
        if not self._is_latest(job):
            return None
        if outcome is None:
            batch.state = record(job, None)
        else:
            batch.state = record(
                job, "failed" if isinstance(outcome, FileFailed) else "indexed", deaths
            )
            batch.publish.append(event_entry(outcome))
        return outcome

    def _is_latest(self, job: Job) -> bool:
        status = statuses(self._bus, job.source).get(job.source)
        return status is None or status.job == job.id

    def _attempt(self, job: Job, tries: int = TRIES) -> FileIndexed | FileFailed | None:
        """`None` for a file that has changed or moved since it was scanned."""
        try:
            return self._index(job)
        except (VideoError, OSError) as error:
            with suppress(VideoError, OSError):
                if _size(self._locate(job, job.file)) != job.file.size:
                    return None
            cause = error.cause if isinstance(error, VideoError) else str(error.strerror).lower()
        except _StoppedError:
            raise
        except Exception as error:
            log.exception("%s: analysis failed", job.source)  # and must not end the other files
            cause = f"analysis failed: {type(error).__name__}"
        if tries > 1 and cause in _PASSING:
            self._stopping.wait(RETRY_S)
            return self._attempt(job, tries - 1)
        return _failed(job, cause)

    def _index(self, job: Job) -> FileIndexed | None:
        path = self._locate(job, job.file)
        if _size(path) != job.file.size:
            log.info("%s: has changed or cannot be found here; left for the next scan", job.source)
            return None
        self.progress = job.source, None
        run = Run(analysis_id(path, job, self._check_stop), job.source)
        if twin := next((twin for twin in job.twins if twin.run == run.id), None):
            log.info("%s: has the content of %s; not decoded again", job.source, twin.source)
            end, damage = Moment(twin.frame, twin.offset_s, twin.time), twin.damage
        else:
            end, damage = self._analyze(job, path, run)
            if _size(path) != job.file.size:
                return None
            log.info("%s: indexed, %d frames", job.source, end.frame + 1)
        if damage:
            log.warning("%s: %s", job.source, damage)
        return run.event(FileIndexed, end, job.id, job=job.id, frames=end.frame + 1, damage=damage)

    def _analyze(self, job: Job, path: Path, run: Run) -> tuple[Moment, str | None]:
        """The last frame, and the damage."""
        video, label = job.settings.video, job.folder or LOOSE_FILES
        with VideoReader(path, video) as reader:
            pipeline = Pipeline(
                run, job.settings, self._send, self._metrics, label=label, live=False
            )
            for frame in pipeline.decode(segments.dated(reader, job.file.start)):
                if job.before and frame.index == 0:
                    before = self._locate(job, job.before)
                    pipeline.overlap(segments.lead_in(before, job.before.start, video, frame))
                self._check_stop()
                pipeline.process(frame)
                self.progress = job.source, reader.duration_s and frame.offset_s / reader.duration_s
        if job.after:
            pipeline.overlap(
                segments.lead_out(self._locate(job, job.after), job.after.start, video, frame)
            )
        pipeline.flush()
        return frame.moment, reader.damage

    def _locate(self, job: Job, segment: Segment) -> Path:
        path = Path(os.fsdecode(unquote_to_bytes(segment.path)))
        if job.folder is None:
            return path
        if job.folder not in self._config.folders:
            raise VideoError(job.source, f"this worker's settings have no folder {job.folder}")
        return self._config.folders[job.folder].path / path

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


def _size(path: Path) -> int | None:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return None


def _failed(job: Job, cause: str) -> FileFailed:
    log.error("%s: %s", job.source, cause)
    run = Run(job.id, job.source)
    return run.event(FileFailed, Moment(0, 0.0, None), cause, job=job.id, cause=cause)
