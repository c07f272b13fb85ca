"""From a folder's files to their jobs."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from streamseg.bus.jobs import Job, Segment
from streamseg.config import Folder
from streamseg.config.dating import date_in
from streamseg.events import make_id
from streamseg.video.address import printable

HEAD_BYTES, CHUNK_BYTES = 1 << 16, 1 << 20


class Root(NamedTuple):
    name: str | None
    """`None` for a file or folder from the command line."""
    folder: Folder

    def place(self, path: Path) -> Path:
        return path.relative_to(self.folder.path) if self.name else path

    def source(self, path: Path) -> str:
        return printable(f"{self.name}/{self.place(path).as_posix()}" if self.name else path)

    def path(self, source: str) -> Path:
        return self.folder.path / source.removeprefix(self.prefix)

    @property
    def prefix(self) -> str:
        """Of the source of every file in it."""
        return f"{self.name or printable(self.folder.path).rstrip('/')}/"


def plan(root: Root, files: Mapping[Path, os.stat_result]) -> Iterator[tuple[Path, Job]]:
    folder, recipe = root.folder, root.folder.fingerprint()
    segments = {path: _segment(root, path, status) for path, status in files.items()}
    paths = sorted(segments, key=lambda path: str(segments[path].start))  # "None" comes last
    chain = [None, *(segments[path] if folder.one_camera else None for path in paths), None]
    for path, before, after in zip(paths, chain, chain[2:], strict=False):
        file, source, status = segments[path], root.source(path), files[path]
        earlier, own, later = (
            make_id(segment.size, str(segment.start))[:10] if segment else ""
            for segment in (before, file, after)
        )
        # The change time tells apart two files of one size and date whose names were swapped.
        version = make_id(source, status.st_mtime_ns, status.st_ctime_ns, recipe, own)
        job = Job(
            id=f"{version}-{earlier}-{later}",
            recipe=make_id(recipe, earlier, own, later),
            folder=root.name,
            source=source,
            file=file,
            before=before,
            after=after,
            settings=folder,
        )
        yield path, job


def covers(done: str, job: Job) -> bool:
    """Whether the job with id `done` serves for this one. It still does when a neighbour has since
    gone, as a recorder's oldest segment does: that one's results stay, with its tracks."""
    parts = zip(done.split("-"), job.id.split("-"), strict=True)
    return all(old == new or not new for old, new in parts)


def analysis_prefix(path: Path, job: Job) -> str:
    """How the id of the file's analysis starts. It is cheap, and finds the likely twins."""
    with path.open("rb") as file:
        return make_id(job.recipe, hashlib.sha256(file.read(HEAD_BYTES)).hexdigest())[:8]


def analysis_id(path: Path, job: Job, between_chunks: Callable[[], None]) -> str:
    """From the content, the settings and the algorithm's version, and not from the name."""
    digest = hashlib.sha256(job.recipe.encode())
    with path.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            between_chunks()
            digest.update(chunk)
    return analysis_prefix(path, job) + digest.hexdigest()[:16]


def _segment(root: Root, path: Path, status: os.stat_result) -> Segment:
    folder, start = root.folder, None
    if folder.time_pattern:
        name = path.relative_to(folder.path).as_posix() if path != folder.path else path.name
        start = date_in(name, folder.time_pattern, folder.timezone, status.st_mtime)
    return Segment(path=quote(os.fsencode(root.place(path))), size=status.st_size, start=start)
