"""Reading the catalogue for a search, without changing it or getting in its writer's way."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path

from streamseg.appearance.description import Description, Space
from streamseg.catalog.schema import FILE_NAME, MIGRATIONS
from streamseg.catalog.search.blocks import duration_s
from streamseg.catalog.search.model import Place
from streamseg.errors import CatalogError
from streamseg.events import ShotEnded, TrackEnded, parse_event


@contextmanager
def snapshot(folder: Path) -> Iterator[sqlite3.Connection]:
    """The catalogue as it is now, whatever is stored meanwhile. Raises `CatalogError`."""
    path = folder / FILE_NAME
    try:
        if not path.is_file():
            raise CatalogError(
                f"{folder} holds no catalogue: run `streamseg index FOLDER` first, or give --data"
            )
        with closing(sqlite3.connect(_address(path), uri=True)) as db:
            db.executescript("PRAGMA query_only = ON; BEGIN")
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version != len(MIGRATIONS):
                raise CatalogError(
                    f"{path} has format {version}; this streamseg searches format {len(MIGRATIONS)}"
                )
            yield db
    except sqlite3.Error as error:
        raise CatalogError(f"{path}: {error}") from None
    except OSError as error:
        raise CatalogError(f"{path}: {error.strerror}") from None


def _address(path: Path) -> str:
    uri = path.resolve().as_uri()
    if path.with_name(f"{path.name}-wal").exists():
        return f"{uri}?mode=ro"
    # With no writer, SQLite makes its lock files itself. Read-only, it would leave them behind;
    # on read-only media it cannot make them at all.
    return f"{uri}?mode=rw" if os.access(path.parent, os.W_OK) else f"{uri}?immutable=1"


def descriptions(
    db: sqlite3.Connection, space: Space, rows: Iterable[int]
) -> dict[int, Description]:
    query = "SELECT seq, content FROM descriptions WHERE seq IN (SELECT value FROM json_each(?))"
    found = db.execute(query, (json.dumps(list(rows)),))
    return {seq: Description(space, content) for seq, content in found}


def runs_under(db: sqlite3.Connection, source: str) -> list[str]:
    """The analyses of a file, or of the files in a folder."""
    query = (
        "SELECT run FROM files WHERE source = ? OR (source >= ? AND source < ? || char(0x10FFFF))"
    )
    return [run for (run,) in db.execute(query, (source, _folder(source), _folder(source)))]


def is_under(path: str, source: str | None) -> bool:
    return not source or path == source or path.startswith(_folder(source))


def places(db: sqlite3.Connection, row: int, source: str | None = None) -> list[Place]:
    """Where a description's subject is: once for each copy of its file.

    Nowhere, if its analysis is unfinished or replaced, or its event is still on the way.
    """
    found = db.execute(
        "SELECT json, (SELECT path FROM pictures WHERE event = id AND number = 0) FROM events"
        " WHERE id = (SELECT event FROM descriptions WHERE seq = ?)",
        (row,),
    ).fetchone()
    event = parse_event(found[0]) if found else None
    if not isinstance(event, ShotEnded | TrackEnded):
        return []
    query = "SELECT source, missing FROM files WHERE run = ? ORDER BY source"
    paths = db.execute(query, (event.run,)).fetchall()
    if event.epoch is not None:
        paths = [(event.source, False)]
    paths = [(path, missing) for path, missing in paths if is_under(path, source)]
    # A renamed file's old path stays on record as missing.
    paths = [(path, missing) for path, missing in paths if not missing] or paths[:1]
    length_s = duration_s(event)
    return [
        Place(
            kind="shot" if isinstance(event, ShotEnded) else "object",
            path=path,
            missing=missing,
            start_frame=event.start_frame,
            end_frame=event.end_frame,
            start_s=event.offset_s - length_s,
            end_s=event.offset_s,
            time=event.time and event.time - timedelta(seconds=length_s),
            event=event.id,
            track=event.track if isinstance(event, TrackEnded) else None,
            picture=found[1],
        )
        for path, missing in paths
    ]


def _folder(source: str) -> str:
    return source.rstrip("/") + "/"
