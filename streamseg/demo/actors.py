"""Who moves through a scene, and where they are at a given time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, TypeAlias

from streamseg.demo.figures import CAR_REACH, WALKER_REACH

Kind: TypeAlias = Literal["walker", "car"]

Waypoint: TypeAlias = tuple[float, float, float]
"""Seconds, then the foot point's x and y in fractions of the picture."""

_HORIZON_Y = -0.4  # the cameras look down, so sizes reach zero above the picture
_HEIGHT_AT_BOTTOM = {"walker": 0.28, "car": 0.24}  # fractions of the picture's height
_SHADOW_LEAD = 0.3  # heights by which a shadow passes the figure's reach, on the right
_NARROWEST_ASPECT = 4 / 3  # in which a crossing starts and ends wholly out of sight


@dataclass(frozen=True)
class Pose:
    """An actor at one moment. Position and height are in fractions of the picture."""

    x: float
    y: float
    height: float
    leftward: bool
    moving: bool
    travelled: float
    """The way covered so far, in the actor's own heights."""


@dataclass(frozen=True)
class Actor:
    """A walker or a car, which looks the same wherever its `identity` is the same.

    It moves straight and evenly between the waypoints of `path`; two equal positions make it
    stand still. Before the first and after the last it waits there, or is absent if that point is
    outside the picture. `height` is a fraction of the picture's, and holds at the first waypoint:
    further down the actor is nearer, and so larger.
    """

    identity: str
    kind: Kind
    path: Sequence[Waypoint]
    height: float

    def __post_init__(self) -> None:
        if not self.path or any(a[0] > b[0] for a, b in pairwise(self.path)):
            raise ValueError(f"{self.identity} needs waypoints in order of time, got {self.path}")
        if self.height <= 0:
            raise ValueError(f"{self.identity} needs a height above 0, got {self.height}")

    @property
    def reach(self) -> float:
        """Heights that the figure extends to either side of its foot point, at most."""
        return _reach(self.kind)

    def pose(self, time_s: float, aspect: float) -> Pose | None:
        """None while absent. `aspect` is the picture's width over its height."""
        _, x, y = self.path[0]
        first_nearness = _nearness(y)
        leftward = next((other < x for _, other, _ in self.path if other != x), False)
        moving, way = False, 0.0
        for (start_s, x0, y0), (end_s, x1, y1) in pairwise(self.path):
            if time_s < start_s:
                break
            done = 1.0 if time_s >= end_s else (time_s - start_s) / (end_s - start_s)
            x, y = x0 + (x1 - x0) * done, y0 + (y1 - y0) * done
            way += math.hypot((x - x0) * aspect, y - y0)
            moving = done < 1 and (x0, y0) != (x1, y1)
            leftward = leftward if x1 == x0 else x1 < x0
        waiting = not self.path[0][0] <= time_s <= self.path[-1][0]
        if waiting and not (0 <= x <= 1 and 0 <= y <= 1):
            return None
        height = self.height * _nearness(y) / first_nearness
        return Pose(x, y, height, leftward, moving, way / self.height)


def natural_height(kind: Kind, y: float) -> float:
    """The height that suits the backdrops for an actor whose feet are at `y`."""
    return _HEIGHT_AT_BOTTOM[kind] * _nearness(y)


def crossing(
    identity: str,
    start_s: float,
    seconds: float,
    y: float,
    leftward: bool = False,
    *,
    kind: Kind | None = None,
    height: float | None = None,
) -> Actor:
    """An actor that goes from just outside one side of the picture to just outside the other.

    Unless told, it is a car if `identity` ends in "-car" or "-van", and has its natural height.
    """
    kind = kind or ("car" if identity.endswith(("-car", "-van")) else "walker")
    height = natural_height(kind, y) if height is None else height
    width = height / _NARROWEST_ASPECT
    left, right = -(_reach(kind) + _SHADOW_LEAD) * width, 1 + _reach(kind) * width
    start, end = (right, left) if leftward else (left, right)
    return Actor(identity, kind, ((start_s, start, y), (start_s + seconds, end, y)), height)


def _reach(kind: Kind) -> float:
    return CAR_REACH if kind == "car" else WALKER_REACH


def _nearness(y: float) -> float:
    """Apparent size, as a fraction of that at the bottom of the picture."""
    return (max(y, 0.0) - _HORIZON_Y) / (1 - _HORIZON_Y)
