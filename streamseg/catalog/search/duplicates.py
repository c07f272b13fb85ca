"""The same shot in several files, by sorting codes and comparing only neighbours."""

import sqlite3
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from streamseg.appearance.description import VIEWS
from streamseg.arrays import Floats, Ints
from streamseg.catalog.search import reading
from streamseg.catalog.search.blocks import Block, among, digests
from streamseg.catalog.search.codes import WORD_BITS, WORDS, Codes, distances
from streamseg.catalog.search.model import Duplicate

_TURNS = range(0, WORD_BITS, 16)
"""Each word is sorted at each of these rotations: two codes meet if any run of bits agrees."""

_NEIGHBOURS = 3
"""A code is compared with so many that follow it. The copies of a shot link up in a chain."""

_NEAR_BITS, _NEAR_BITS_IN_CROWD, _CROWD = 26, 20, 1_000_000
"""Codes this close have their shots compared in full. Among more codes than a crowd, so many
neighbours are near by chance that the limit is tighter."""

_SAME_FRAME, _SAME_VIEW = 0.98, 0.88
"""Cosines. Two shots are the same if they have a frame in common, and if most views of the one
that changes less are in the other: so one may be trimmed."""

_DETAIL = 0.3
"""A view with less of its length than this in the coarse terms is blank, and like any other."""

_CACHED_SHOTS = 1024


def find_duplicates(db: sqlite3.Connection, blocks: Sequence[Block]) -> Iterator[Duplicate]:
    """In the order of storage, and compared in full only as they are asked for."""
    if not blocks:
        return
    items = np.concatenate([block.items for block in blocks])
    counts = db.execute("SELECT run, sum(NOT missing) FROM files GROUP BY run").fetchall()
    in_files = among(items["run"], digests(run for run, _ in counts))
    copied = np.flatnonzero(among(items["run"], digests(run for run, n in counts if n > 1)))
    owners = np.arange(len(items), dtype=np.int32).repeat(items["codes"])
    codes = np.concatenate([block.codes for block in blocks])
    pairs = _near_pairs(codes, owners, items["run"])
    pairs = np.concatenate([pairs[in_files[pairs].all(axis=1)], np.c_[copied, copied]])

    @lru_cache(_CACHED_SHOTS)
    def views(row: int) -> Floats:
        vectors = reading.descriptions(db, VIEWS, [row])[row].vectors()
        return np.asarray(vectors[np.linalg.norm(vectors[:, : VIEWS.coarse], axis=1) > _DETAIL])

    for linked in _components(pairs, len(items)):
        rows = items["seq"][linked]
        same = DisjointSet(np.unique(rows).tolist())
        for first, second in rows.tolist():
            if not same.connected(first, second) and _are_same(views(first), views(second)):
                same.merge(first, second)
        for group in sorted(map(sorted, same.subsets())):
            shots = [place for row in group for place in reading.places(db, row)]
            if len({shot.path for shot in shots}) > 1:
                yield Duplicate(shots=shots)


def _near_pairs(codes: Codes, owners: Ints, runs: Ints) -> Ints:
    """(pairs, 2): items of different analyses with near codes that some sort brings together."""
    half = np.uint64(WORD_BITS // 2)
    reach = _NEAR_BITS if len(codes) < _CROWD else _NEAR_BITS_IN_CROWD
    found = []
    for word in range(WORDS):
        for turn in map(np.uint64, _TURNS):
            # With a code's place in the lower half of its key, a plain sort will do: much faster.
            keys = codes[:, word] << turn | codes[:, word] >> (np.uint64(WORD_BITS) - turn)
            keys = keys >> half << half | np.arange(len(keys), dtype=np.uint64)
            keys.sort()
            order = keys.astype(np.uint32)
            in_order = codes.take(order, axis=0)
            for gap in range(1, _NEIGHBOURS + 1):
                near = np.flatnonzero(distances(in_order[gap:], in_order[:-gap]) <= reach)
                first, second = owners[order[near]], owners[order[near + gap]]
                pairs = np.minimum(first, second).astype(np.int64) * len(runs)
                found.append((pairs + np.maximum(first, second))[runs[first] != runs[second]])
    return np.column_stack(np.divmod(np.unique(np.concatenate(found)), len(runs)))


def _components(pairs: Ints, count: int) -> Iterator[Ints]:
    """The pairs, split into the sets that hang together."""
    graph = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(count, count))
    labels = connected_components(graph, directed=False)[1][pairs[:, 0]]
    order = labels.argsort(kind="stable")
    if len(order):
        yield from np.split(pairs[order], np.flatnonzero(np.diff(labels[order])) + 1)


def _are_same(first: Floats, second: Floats) -> bool:
    if not (len(first) and len(second)):
        return False
    nearest = (first @ second.T).max(axis=int(len(first) <= len(second)))
    return bool(nearest.max() >= _SAME_FRAME and np.median(nearest) >= _SAME_VIEW)
