"""The catalogue: events in SQLite and pictures in files. Storing anything twice changes nothing."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from streamseg.appearance.description import Description
from streamseg.bus.entries import Attached, EncodedCrop
from streamseg.catalog import media
from streamseg.catalog.schema import FILE_NAME, MIGRATIONS
from streamseg.catalog.search import blocks
from streamseg.database import migrate
from streamseg.errors import CatalogError
from streamseg.events import Event, FileFailed, FileIndexed, ShotEnded, TrackEnded


class StoredPicture(NamedTuple):
    path: str
    mask_path: str | None


class StoredEvent(NamedTuple):
    seq: int
    """Its place in storage order."""
    fields: dict[str, Any]
    pictures: list[StoredPicture]


class StoredFile(NamedTuple):
    source: str
    run: str
    missing: bool


class Catalog:
    """Safe to share between threads. Failures raise `CatalogError`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.media = folder, folder / "media"
        self._path = folder / FILE_NAME
        self._writing, self._reading = threading.Lock(), threading.Lock()
        with self._errors():
            folder.mkdir(parents=True, exist_ok=True)
            self._writer = sqlite3.connect(self._path, check_same_thread=False)
            migrate(self._writer, MIGRATIONS, self._path)
            self.media.mkdir(exist_ok=True)
            # Its own connection, so that a query never waits for the disk behind a write.
            self._reader = sqlite3.connect(self._path, check_same_thread=False)

    def close(self) -> None:
        with self._writing, self._reading:
            self._reader.close()
            self._writer.close()

    def add_events(self, events: Iterable[tuple[Event, Attached | None]]) -> list[Event]:
        """Store events with what is attached in one transaction; return those that were new."""
        new = []
        with self._errors(), self._writing, self._writer as db:
            for event, attached in events:
                row = event.id, event.type, event.source, event.run, time.time()
                if db.execute(
                    "INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                    (*row, event.model_dump_json()),
                ).rowcount:
                    new.append(event)
                if attached:
                    self._attach(event, attached)
                if isinstance(event, FileIndexed | FileFailed):
                    self._finish_file(event)
            blocks.pack_finished(db)
        return new

    def add_crops(
        self, tracks: Iterable[tuple[TrackEnded, Sequence[EncodedCrop], Description | None]]
    ) -> None:
        with self._errors(), self._writing, self._writer as db:
            for event, crops, description in tracks:
                if description:
                    blocks.add(db, event, description)
                for number, crop in enumerate(crops):
                    picture = media.crop_path(event, number, ".jpg"), crop.jpeg
                    mask_path = media.crop_path(event, number, ".mask.png")
                    mask = (mask_path, crop.mask_png) if crop.mask_png else None
                    self._add_picture(event, number, picture, mask)

    def events(
        self, *, type: str | None = None, source: str | None = None, after: int = 0, limit: int
    ) -> list[StoredEvent]:
        """In storage order. A file's source also finds the events of an identical file."""
        select = "SELECT seq, id, json FROM events WHERE seq > :after AND run NOT IN replaced_runs"
        if type:
            select += " AND type = :type"
        if source:
            # An analysis belongs to the paths that point to it now, whichever it was made for.
            select = (
                f"{select} AND source = :source AND (type LIKE 'file.%'"
                " OR NOT EXISTS (SELECT 1 FROM files WHERE files.run = events.run))"
                f" UNION {select} AND type NOT LIKE 'file.%'"
                " AND run = (SELECT run FROM files WHERE source = :source)"
            )
        values = {"after": after, "type": type, "source": source, "limit": limit}
        pictures = "SELECT path, mask_path FROM pictures WHERE event = ? ORDER BY number"
        with self._errors(), self._reading:
            rows = self._reader.execute(f"{select} ORDER BY seq LIMIT :limit", values).fetchall()
            return [
                StoredEvent(
                    seq,
                    self._renamed(json.loads(text), source),
                    [StoredPicture(*row) for row in self._reader.execute(pictures, (id_,))],
                )
                for seq, id_, text in rows
            ]

    def files(self, *, after: str = "", limit: int) -> list[StoredFile]:
        """The indexed files, by name."""
        query = "SELECT source, run, missing FROM files WHERE source > ? ORDER BY source LIMIT ?"
        with self._errors(), self._reading:
            rows = self._reader.execute(query, (after, limit))
            return [StoredFile(source, run, bool(missing)) for source, run, missing in rows]

    def file_of(self, run: str) -> StoredFile | None:
        """A path that points to an analysis now: one that is not missing, if there is one."""
        with self._errors(), self._reading:
            return self._file_of(run)

    def indexed_jobs(self, source: str, prefix: str) -> dict[str, str]:
        """For one source and for those with a prefix, the job that gave each its results."""
        query = f"SELECT source, job FROM files WHERE source = :source OR {_has_prefix('source')}"
        with self._errors(), self._reading:
            return dict(self._reader.execute(query, {"source": source, "prefix": prefix}))

    def analyses(self, prefix: str) -> tuple[FileIndexed, ...]:
        """How each finished analysis whose id has this prefix ended."""
        query = (
            f"SELECT json FROM events WHERE {_has_prefix('run')}"
            " AND +type = 'file.indexed' GROUP BY run"  # the + keeps SQLite on the index by run
        )
        with self._errors(), self._reading:
            rows = self._reader.execute(query, {"prefix": prefix}).fetchall()
        return tuple(FileIndexed.model_validate_json(text) for (text,) in rows)

    def mark_missing(self, prefix: str, is_gone: Callable[[str], bool]) -> int:
        """Note which sources with a prefix have gone or come back, and count those that are gone.

        Their results stay: the folder may only be unmounted.
        """
        query = f"SELECT source, missing FROM files WHERE {_has_prefix('source')}"
        with self._errors(), self._reading:
            marked = dict(self._reader.execute(query, {"prefix": prefix}))
        gone = {source: is_gone(source) for source in marked}  # may wait for a slow mount
        changes = [(now, source) for source, now in gone.items() if now != marked[source]]
        with self._errors(), self._writing, self._writer as db:
            db.executemany("UPDATE files SET missing = ? WHERE source = ?", changes)
        return sum(gone.values())

    def _file_of(self, run: str, preferred: str = "") -> StoredFile | None:
        row = self._reader.execute(
            "SELECT source, missing FROM files WHERE run = ?"
            " ORDER BY missing, source != ?, source LIMIT 1",
            (run, preferred),
        ).fetchone()
        return StoredFile(row[0], run, bool(row[1])) if row else None

    def _renamed(self, fields: dict[str, Any], source: str | None) -> dict[str, Any]:
        """An event names the path that it was found under, which may since have changed."""
        if not fields["type"].startswith("file.") and (
            file := self._file_of(fields["run"], fields["source"])
        ):
            fields["source"] = source or file.source
        return fields

    def _attach(self, event: Event, attached: Attached) -> None:
        for number, jpeg in enumerate(attached.keyframes):
            self._add_picture(event, number, (media.keyframe_path(event, number), jpeg))
        if attached.description and isinstance(event, ShotEnded):
            blocks.add(self._writer, event, attached.description)

    def _add_picture(
        self,
        event: Event,
        number: int,
        picture: tuple[str, bytes],
        mask: tuple[str, bytes] | None = None,
    ) -> None:
        row = event.id, number, picture[0], mask and mask[0]
        if self._writer.execute("INSERT OR IGNORE INTO pictures VALUES (?, ?, ?, ?)", row).rowcount:
            for path, content in filter(None, (picture, mask)):
                media.write(self.media / path, content)

    def _finish_file(self, event: FileIndexed | FileFailed) -> None:
        """Switch the path to its analysis, and retire its earlier and its unfinished ones."""
        db, values = self._writer, {"source": event.source, "run": event.run, "job": event.job}
        earlier = db.execute(
            "SELECT run FROM files WHERE source = :source"
            " UNION SELECT run FROM events WHERE source = :source",
            values,
        ).fetchall()
        # A missing path with the same analysis is this file's old name.
        db.execute("DELETE FROM files WHERE source = :source OR (run = :run AND missing)", values)
        if isinstance(event, FileIndexed):
            db.execute("INSERT INTO files VALUES (:source, :run, :job, 0)", values)
        db.executemany(
            "INSERT OR IGNORE INTO replaced_runs"
            " SELECT :run WHERE NOT EXISTS (SELECT 1 FROM files WHERE run = :run)",
            ({"run": run} for (run,) in earlier),
        )
        db.execute("DELETE FROM replaced_runs WHERE run = :run", values)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise CatalogError(f"{self._path}: {error}") from None
        except OSError as error:
            raise CatalogError(f"{error.filename or self.media}: {error.strerror}") from None


def _has_prefix(column: str) -> str:
    """A range, which unlike LIKE uses the index and gives no character a meaning."""
    return f"({column} >= :prefix AND {column} < :prefix || char(0x10FFFF))"
