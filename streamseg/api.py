"""The Python calls: one video or one picture in, no server."""

import logging
import os
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from pydantic import ValidationError

from streamseg.analyzer import AnalysisSettings, Analyzer, Step
from streamseg.appearance.example import MAX_BYTES, Example
from streamseg.arrays import Image
from streamseg.catalog.search.model import DEFAULT_LIMIT, Duplicate, Filters, Kind, Match
from streamseg.config import Config
from streamseg.config.messages import explain
from streamseg.errors import SettingsError, StreamsegError, VideoError
from streamseg.events import Event, Shot, ShotEnded, make_id
from streamseg.run import Run
from streamseg.video.address import Address, printable
from streamseg.video.frame import Frame
from streamseg.video.reader import VideoReader

if TYPE_CHECKING:
    from streamseg.catalog.search.searcher import Searcher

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
    # Shots alone come from exact pictures, as they do in the command that also exports them.
    reader = VideoReader(source, settings.video, threads=threads, rough=settings.motion.enabled)
    return (event for step in steps(reader, settings) for event in step.events)


def detect_shots(
    source: Source, settings: AnalysisSettings | None = None, *, threads: int = 0
) -> list[Shot]:
    """The shots of a video, which tile it. Arguments and errors are those of `analyze`."""
    return shots_in(analyze(source, shots_only(settings or AnalysisSettings()), threads=threads))


def search(
    image: Source | bytes | Image,
    *,
    data: Source | None = None,
    source: str | None = None,
    since: datetime | str | None = None,
    until: datetime | str | None = None,
    kind: Kind | None = None,
    limit: int = DEFAULT_LIMIT,
) -> list[Match]:
    """The shots and objects in a data folder that are most like a picture, best first.

    `image` is a PNG or JPEG file, its content, or grey, BGR or BGRA pixels. Raises `SettingsError`
    for a bad filter, and `StreamsegError` if the picture or the catalogue cannot be read.
    """
    try:
        given = {"source": source, "since": since, "until": until, "kind": kind, "limit": limit}
        filters = Filters.model_validate(given)
    except ValidationError as error:
        raise SettingsError(explain(error, Filters)) from None
    example, searcher = _example(image), _searcher(_data_folder(data))
    filters = filters.model_copy(update={"source": _as_stored(source, searcher)})
    return searcher.search(example, filters)


def find_duplicates(
    *, data: Source | None = None, source: str | None = None, limit: int | None = None
) -> list[Duplicate]:
    """The shots that appear in several indexed files, one of them under `source` if it is given."""
    searcher = _searcher(_data_folder(data))
    return searcher.duplicates(_as_stored(source, searcher), limit)


def _as_stored(source: str | None, searcher: "Searcher") -> str | None:
    """A file or folder from the command line is stored under its absolute path."""
    if not source:
        return None
    absolute = os.path.abspath(source)  # noqa: PTH100 - keeps a link's name
    for name in map(printable, (source, absolute)):
        if searcher.knows(name):
            return name
    log.warning("nothing is stored for the source %s", printable(source))
    return printable(source)


def _data_folder(data: Source | None) -> Path:
    return Path(Config().data if data is None else data)


@lru_cache(1)
def _searcher(folder: Path) -> "Searcher":
    from streamseg.catalog.search.searcher import Searcher  # loads Numba

    return Searcher(folder)


def _example(image: Source | bytes | Image) -> Example:
    name = image if isinstance(image, str | os.PathLike) else "image"
    try:
        if isinstance(image, str | os.PathLike):
            with Path(image).open("rb") as file:
                image = file.read(MAX_BYTES + 1)
        return Example.decode(image) if isinstance(image, bytes) else Example.of(image)
    except OSError as error:
        raise StreamsegError(f"{name}: {str(error.strerror).lower()}") from None
    except ValueError as error:
        raise StreamsegError(f"{name}: {error}") from None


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
