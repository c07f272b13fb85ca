"""File jobs, and the record on the bus of each file's latest one."""

from typing import Literal

from streamseg.analyzer import AnalysisSettings
from streamseg.bus.protocol import Bus
from streamseg.events import Id, Record

TABLE = "jobs"


class Job(Record):
    """A file to analyse."""

    id: Id
    """Changes with the file's size and date, and with the settings."""
    folder: str | None
    """A folder named in the settings, which each machine may mount where it likes."""
    path: str
    """Within that folder, or absolute without one. Percent-encoded: names need not be UTF-8."""
    source: str
    size: int
    settings: AnalysisSettings
    """The issuer's, so that the result does not depend on which worker takes the job."""


class JobStatus(Record):
    job: Id
    state: Literal["open", "indexed", "failed"]


def record(
    job: Job, state: Literal["open", "indexed", "failed"] | None
) -> dict[tuple[str, str], bytes | None]:
    """The change of state for a batch. `None` has the file issued again at the next scan."""
    value = state and JobStatus(job=job.id, state=state).model_dump_json().encode()
    return {(TABLE, job.source): value}


def statuses(bus: Bus, source: str | None = None) -> dict[str, JobStatus]:
    """By source: all of them, or just one."""
    return {key: JobStatus.model_validate_json(v) for key, v in bus.state(TABLE, source).items()}
