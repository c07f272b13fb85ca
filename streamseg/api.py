"""The Python calls: one video in, no server."""

import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

from streamseg.analyzer import AnalysisSettings, Analyzer, Step
from streamseg.errors import VideoError
from streamseg.events import Event, Shot, ShotEnded, make_id
from streamseg.run import Run
from streamseg.video.address import Address
from streamseg.video.frame import Frame
from streamseg.video.reader import VideoReader

Source: TypeAlias = str | os.PathLike[str]

log = logging.getLogger(__name__)


def analyze(
    source: Source, settings: AnalysisSettings | None = None, *, threads: int = 0
) -> Iterator[Event]:
    """The events of a file or camera, as they are found.

    `threads` decode a file, 0 meaning one per core. Raises `VideoError`: at once if the source
    cannot be opened, and from the iterator if it fails later.
    """
    settings = settings or AnalysisSettings()
    reader = VideoReader(source, settings.video, threads=threads)
    return (event for step in steps(reader, settings) for event in step.events)


def detect_shots(
    source: Source, settings: AnalysisSettings | None = None, *, threads: int = 0
) -> list[Shot]:
    """The shots of a video, which tile it. Arguments and errors are those of `analyze`."""
    return shots_in(analyze(source, shots_only(settings or AnalysisSettings()), threads=threads))


def steps(
    reader: VideoReader, settings: AnalysisSettings, frames: Iterable[Frame] | None = None
) -> Iterator[Step]:
    """Analyse `frames`, by default all of the reader's, then flush and close the reader."""
    with reader:
        live = reader.address.kind != "file"
        analyzer = Analyzer(_run(reader.address, settings), settings, live=live)
        try:
            yield from map(analyzer.process, frames or reader)
        except VideoError:
            yield analyzer.flush()  # a camera that drops still closes its tracks
            raise
        yield analyzer.flush()
        if reader.damage:
            log.warning("%s: %s", reader.address, reader.damage)


def _run(address: Address, settings: AnalysisSettings) -> Run:
    """The same file and settings give the same ids; a camera never does."""
    if address.kind != "file":
        return Run.connection(address.public)
    status = Path(address.secret).stat()
    id_ = make_id(address.public, status.st_size, status.st_mtime_ns, settings.fingerprint())
    return Run(id_, address.public)


def shots_only(settings: AnalysisSettings) -> AnalysisSettings:
    return settings.model_copy(
        update={
            "motion": settings.motion.model_copy(update={"enabled": False}),
            "shots": settings.shots.model_copy(update={"enabled": True}),
        }
    )


def shots_in(events: Iterable[Event]) -> list[Shot]:
    return [Shot.model_validate(dict(event)) for event in events if isinstance(event, ShotEnded)]
