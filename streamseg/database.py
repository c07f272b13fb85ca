"""Format versions for the SQLite files in a data folder."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

from streamseg.errors import CatalogError


def migrate(db: sqlite3.Connection, migrations: Sequence[str], path: Path) -> None:
    """Bring a file up to date. Its format version is the number of scripts it has had.

    A released script never changes: add another. Each commits together with its version.
    """
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(migrations):
        db.close()
        raise CatalogError(
            f"{path} has format {version}, from a newer streamseg; this one reads up to "
            f"format {len(migrations)}. Upgrade, or use another --data folder"
        )
    db.execute("PRAGMA journal_mode = WAL")
    for number, script in enumerate(migrations[version:], version + 1):
        with db:
            db.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}")
