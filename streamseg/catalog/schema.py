"""The catalogue's tables, one script for each format version."""

MIGRATIONS = (
    """
    -- AUTOINCREMENT, so that a cursor stays valid when the newest rows are deleted.
    CREATE TABLE events (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        type TEXT NOT NULL,
        source TEXT NOT NULL,
        run TEXT NOT NULL,
        stored REAL NOT NULL,  -- Unix time
        json TEXT NOT NULL
    );
    CREATE INDEX events_by_type ON events (type);
    CREATE INDEX events_by_source ON events (source);
    CREATE INDEX events_by_source_and_type ON events (source, type);
    CREATE INDEX events_by_run ON events (run);

    -- No foreign key: a track's crops may arrive before its event.
    CREATE TABLE pictures (
        event TEXT NOT NULL,
        number INTEGER NOT NULL,
        path TEXT NOT NULL,  -- within the media folder
        mask_path TEXT,
        PRIMARY KEY (event, number)
    ) WITHOUT ROWID;

    -- Paths point to analyses, many to one.
    CREATE TABLE files (
        source TEXT PRIMARY KEY,
        run TEXT NOT NULL,
        job TEXT NOT NULL,
        missing INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX files_by_run ON files (run);

    -- Analyses that no path points to any more. Their events are not served.
    CREATE TABLE replaced_runs (run TEXT PRIMARY KEY) WITHOUT ROWID;
    """,
)
