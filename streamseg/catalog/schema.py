"""The catalogue's tables, one script for each format version."""

FILE_NAME = "catalog.sqlite"

BLOCK_ROWS = 2048
"""Descriptions to a block: few enough to read the newest row by row at a search. Part of the
format, since the triggers hold it."""

MIGRATIONS = (
    f"""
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

    -- What search finds a shot or a track by. Like pictures, it may arrive before its event.
    CREATE TABLE descriptions (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        event TEXT NOT NULL,
        space TEXT NOT NULL,  -- with its version
        run INTEGER NOT NULL,  -- a digest, as is source
        source INTEGER NOT NULL,
        start_time REAL,  -- Unix time
        end_time REAL,
        codes BLOB NOT NULL,
        content BLOB NOT NULL,
        UNIQUE (event, space)
    );

    -- A copy of all but the content of consecutive descriptions, or nulls until it is made.
    CREATE TABLE blocks (
        space TEXT NOT NULL,
        number INTEGER NOT NULL,
        stamp INTEGER NOT NULL DEFAULT (random()),  -- new at every change
        items BLOB,
        words BLOB,
        PRIMARY KEY (space, number)
    );
    CREATE INDEX blocks_stamped ON blocks (space, number, stamp);
    CREATE INDEX blocks_unpacked ON blocks (number) WHERE items IS NULL;
    CREATE TRIGGER description_added AFTER INSERT ON descriptions BEGIN
        DELETE FROM blocks WHERE space = new.space AND number = new.seq / {BLOCK_ROWS};
        INSERT INTO blocks (space, number) VALUES (new.space, new.seq / {BLOCK_ROWS});
    END;
    CREATE TRIGGER description_deleted AFTER DELETE ON descriptions BEGIN
        UPDATE blocks SET stamp = random(), items = NULL, words = NULL
        WHERE space = old.space AND number = old.seq / {BLOCK_ROWS};
    END;
    CREATE TRIGGER event_deleted AFTER DELETE ON events BEGIN
        DELETE FROM descriptions WHERE event = old.id;
    END;
    """,
)
