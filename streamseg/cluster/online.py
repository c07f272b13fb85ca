"""Clustering points one at a time, without being told how many clusters there are."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from streamseg.arrays import Floats

MEMORY = 50
"""Past this many members a centre is a moving average, and follows a slow change of look."""

_HEADER = np.dtype([("members", "<i8"), ("used", "<i8")])


class Assignment(NamedTuple):
    cluster: str
    forgotten: str | None
    """The cluster that made room for a new one."""


class OnlineClusters:
    """Leader clustering: a point joins the nearest centre within `radius`, or founds a cluster.

    The result depends on the order of the points. Beyond `capacity` clusters, the one longest
    unused is forgotten.
    """

    def __init__(
        self,
        dimensions: int,
        *,
        radius: float,
        capacity: int,
        saved: Mapping[str, bytes] | None = None,
    ) -> None:
        """`saved` holds what `save` gave for each cluster."""
        saved = saved or {}
        size = max(capacity, len(saved))
        self._radius = radius
        self._ids = list(saved)
        self._rows = {id_: row for row, id_ in enumerate(saved)}
        self._headers = np.zeros(size, _HEADER)
        self._centres = np.zeros((size, dimensions), np.float32)
        self._squares = np.zeros(size, np.float32)
        for row, blob in enumerate(saved.values()):
            self._headers[row] = np.frombuffer(blob, _HEADER, 1)[0]
            self._place(row, np.frombuffer(blob, "<f4", offset=_HEADER.itemsize))
        self._clock = int(self._headers["used"].max())

    def __len__(self) -> int:
        return len(self._ids)

    def assign(self, point: Floats, new_id: str) -> Assignment:
        """`new_id` names the cluster, should the point found one."""
        if point.shape != self._centres.shape[1:] or not np.isfinite(point).all():
            raise ValueError(
                f"expected finite numbers of shape {self._centres.shape[1:]}, got {point.shape}"
            )
        point = point.astype(np.float32)
        row = self._nearest(point)
        if row is None:
            row = self._rows.get(new_id)
        forgotten = None
        if row is None:
            row, forgotten = self._found(new_id)
        self._clock += 1
        members = self._headers["members"][row] + 1
        self._headers[row] = members, self._clock
        centre = self._centres[row]
        self._place(row, centre + (point - centre) / min(members, MEMORY))
        return Assignment(self._ids[row], forgotten)

    def save(self, cluster: str) -> bytes:
        row = self._rows[cluster]
        return bytes(self._headers[row].tobytes() + self._centres[row].astype("<f4").tobytes())

    def _nearest(self, point: Floats) -> int | None:
        count = len(self._ids)
        if not count:
            return None
        squares = self._squares[:count] - 2 * (self._centres[:count] @ point) + point @ point
        row = int(squares.argmin())
        return row if squares[row] <= self._radius**2 else None

    def _found(self, id_: str) -> tuple[int, str | None]:
        row, forgotten = len(self._ids), None
        if row < len(self._headers):
            self._ids.append(id_)
        else:
            row = int(self._headers["used"].argmin())
            forgotten, self._ids[row] = self._ids[row], id_
            del self._rows[forgotten]
        self._rows[id_] = row
        self._headers[row] = 0, 0
        return row, forgotten

    def _place(self, row: int, centre: Floats) -> None:
        self._centres[row] = centre
        self._squares[row] = self._centres[row] @ self._centres[row]
