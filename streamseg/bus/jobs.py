"""File jobs, and the record on the bus of each file's latest one."""

from datetime import datetime
from typing import Literal, TypeAlias

from streamseg.analyzer import AnalysisSettings
from streamseg.bus.protocol import Bus
from streamseg.events import FileIndexed, Id, Record

TABLE = "jobs"

MAX_DEATHS = 10
"""A file that so many workers died on is taken for the cause. It fails, and is not tried again
until it changes."""


State: TypeAlias = Literal["open", "indexed", "failed"]


class Segment(Record):
    path: str
    """Within the job's folder, or absolute without one. Percent-encoded: it need not be UTF-8."""
    size: int
    start: datetime | None
    """From its name."""


class Job(Record):
    """A file to analyse."""

    id: Id
    """Changes with the file's name and date, and with `recipe`."""
    recipe: Id
    """Stands for all that decides the results, except the file's content."""
    folder: str | None
    """A folder named in the settings, which each machine may mount where it likes."""
    source: str
    file: Segment
    before: Segment | None
    after: Segment | None
    """Its neighbours, in a folder that is one camera."""
    settings: AnalysisSettings
    """The issuer's, so that the result does not depend on which worker takes the job."""
    twins: tuple[FileIndexed, ...] = ()
    """Stored analyses that may be of the same content, which then needs no decoding."""


class JobStatus(Record):
    job: Id
    state: State
    deaths: int = 0
    """Workers that took the job, and neither finished nor released it."""


def record(job: Job, state: State | None, deaths: int = 0) -> dict[tuple[str, str], bytes | None]:
    """The change of state for a batch. `None` has the file issued again at the next scan."""
    value = state and JobStatus(job=job.id, state=state, deaths=deaths).model_dump_json().encode()
    return {(TABLE, job.source): value}


def statuses(bus: Bus, source: str | None = None) -> dict[str, JobStatus]:
    """By source: all of them, or just one."""
    return {key: JobStatus.model_validate_json(v) for key, v in bus.state(TABLE, source).items()}
