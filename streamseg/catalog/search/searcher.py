"""Search by example: a shortlist by codes, then a ranking by the descriptions themselves."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamseg.appearance.description import COLOURS, VIEWS, Description, Space
from streamseg.appearance.example import Example
from streamseg.appearance.framing import describe_framings
from streamseg.arrays import Floats
from streamseg.catalog.search import reading
from streamseg.catalog.search.blocks import Block, Blocks, among, digest, digests
from streamseg.catalog.search.codes import probes
from streamseg.catalog.search.model import Duplicate, Filters, Match
from streamseg.catalog.search.shortlist import shortlist

SHORTLIST = 1000
"""Descriptions that are compared in full, besides one for each match asked for."""

OBJECT_SCORE = 0.8
"""The most that an object scores. Colours are weaker evidence than a whole picture, and a
screenshot should find its shot before the things that move in it."""


class Searcher:
    """Keeps a data folder's codes in memory between searches. Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._blocks = {space: Blocks(space.name) for space in (VIEWS, COLOURS)}
        self._loading = threading.Lock()

    def search(self, example: Example, filters: Filters) -> list[Match]:
        """Best first. Raises `CatalogError`."""
        matches: list[Match] = []
        with reading.snapshot(self._folder) as db:
            for kind, space in ("shot", VIEWS), ("object", COLOURS):
                if filters.kind in (None, kind) and (blocks := self._current(db, space)):
                    matches += islice(_find(db, space, blocks, example, filters), filters.limit)
        return sorted(matches, key=lambda match: (-match.score, match.missing))[: filters.limit]

    def duplicates(self, source: str | None, limit: int | None) -> list[Duplicate]:
        """Shots that appear in several files, one of them under `source` if that is given."""
        from streamseg.catalog.search.duplicates import find_duplicates  # loads SciPy

        with reading.snapshot(self._folder) as db:
            found = find_duplicates(db, self._current(db, VIEWS))
            wanted = (d for d in found if any(reading.is_under(s.path, source) for s in d.shots))
            return list(islice(wanted, limit))

    def knows(self, source: str) -> bool:
        """Whether a camera, a file or a folder has this name."""
        with reading.snapshot(self._folder) as db:
            named = db.execute("SELECT 1 FROM events WHERE source = ?", (source,)).fetchone()
            return bool(named or reading.runs_under(db, source))

    def _current(self, db: sqlite3.Connection, space: Space) -> list[Block]:
        with self._loading:
            return self._blocks[space].current(db)


def _find(
    db: sqlite3.Connection, space: Space, blocks: list[Block], example: Example, filters: Filters
) -> Iterator[Match]:
    vectors = describe_framings(example) if space is VIEWS else _describe_object(example)
    codes = probes(vectors[:, : space.coarse])
    rows = shortlist(blocks, codes, _wanted(db, filters), SHORTLIST + filters.limit)
    if not rows:
        return
    stored = reading.descriptions(db, space, rows)
    for row, cosine, frame in _ranked(stored, space, vectors):
        score = cosine if space is VIEWS else OBJECT_SCORE * cosine**2
        for place in reading.places(db, row, filters.source):
            yield Match(**dict(place), score=max(score, 0), frame=frame)


def _describe_object(example: Example) -> Floats:
    from streamseg.appearance.colour import describe_track  # not needed where there are no tracks

    return describe_track([(example.image, example.mask)])[None]


def _ranked(
    stored: dict[int, Description], space: Space, vectors: Floats
) -> Iterator[tuple[int, float, int]]:
    """Each row, best first, with the cosine and the frame of its vector nearest to any given."""
    together = Description(space, b"".join(d.content for d in stored.values()))
    cosines = together.nearest(vectors)
    sizes = [0, *(len(d.content) for d in stored.values())]
    starts, rows = np.cumsum(sizes) // space.record.itemsize, list(stored)
    for i in np.argsort(-np.maximum.reduceat(cosines, starts[:-1]), kind="stable"):
        best = starts[i] + cosines[starts[i] : starts[i + 1]].argmax()
        yield rows[i], float(cosines[best]), int(together.frames[best])


def _wanted(
    db: sqlite3.Connection, filters: Filters
) -> Callable[[NDArray[Any]], NDArray[np.bool_]]:
    """The filters act before the shortlist, which what they leave out could otherwise fill."""
    replaced = digests(run for (run,) in db.execute("SELECT run FROM replaced_runs"))
    runs = digests(reading.runs_under(db, filters.source) if filters.source else ())
    camera = digest(filters.source or "")

    def wanted(items: NDArray[Any]) -> NDArray[np.bool_]:
        mask = ~among(items["run"], replaced)
        if filters.source:
            mask &= among(items["run"], runs) | (items["source"] == camera)
        if filters.since:
            mask &= items["end"] > filters.since.timestamp()
        if filters.until:
            mask &= items["start"] < filters.until.timestamp()
        return mask

    return wanted
