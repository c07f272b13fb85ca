"""A fixed camera's view of actors on a backdrop, with the truth about each frame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from streamseg.arrays import Box, Image, Mask, Size
from streamseg.demo.actors import Actor, crossing
from streamseg.demo.backdrops import BACKDROPS, paint_backdrop
from streamseg.demo.sensor import expose
from streamseg.demo.sprites import Sprite

__all__ = ["Actor", "Rendered", "Scene", "crossing"]


@dataclass(frozen=True)
class Rendered:
    index: int
    offset_s: float
    image: Image
    mask: Mask
    """The pixels that an actor covers by half or more. Shadows are background."""
    boxes: dict[int, Box]
    """By index into `Scene.actors`: the part inside the picture, even if another actor hides it."""


@dataclass(frozen=True)
class Scene:
    """Equal scenes give equal frames. Actors whose feet are lower are drawn in front."""

    backdrop: str
    """A name from `BACKDROPS`."""
    size: Size = (640, 360)
    fps: float = 10
    duration_s: float = 10.0
    actors: Sequence[Actor] = ()
    noise: float = 2.0
    """Standard deviation, in grey levels."""
    shadows: bool = True
    light: Sequence[tuple[float, float]] = ()
    """Waypoints of (seconds, gain), joined by ramps. Two at the same time make a step."""
    seed: int = 0
    """Chooses the noise. A backdrop is the same for every seed."""

    def __post_init__(self) -> None:
        if self.backdrop not in BACKDROPS:
            raise ValueError(f"no backdrop {self.backdrop!r}: choose from {', '.join(BACKDROPS)}")
        if any(a[0] > b[0] for a, b in pairwise(self.light)):
            raise ValueError(f"light needs waypoints in order of time, got {self.light}")

    @property
    def frame_count(self) -> int:
        return round(self.duration_s * self.fps)

    def frames(self) -> Iterator[Rendered]:
        return map(self.frame, range(self.frame_count))

    def frame(self, index: int) -> Rendered:
        """Any one frame, without the cost of those before it."""
        offset_s = index / self.fps
        image = paint_backdrop(self.backdrop, self.size).copy()
        mask = np.zeros(image.shape[:2], np.uint8)
        sprites = self._sprites(offset_s)
        if self.shadows:  # all before any figure, because they lie on the ground
            for _, sprite in sprites:
                sprite.cast_shadow(image)
        boxes = {number: box for number, sprite in sprites if (box := sprite.paint(image, mask))}
        gain = self.gain(offset_s)
        image = expose(image, gain=gain, noise=self.noise, seed=self.seed, index=index)
        return Rendered(index, offset_s, image, mask, boxes)

    def gain(self, time_s: float) -> float:
        """The light level, which holds before the first waypoint and after the last."""
        if not self.light:
            return 1.0
        for (start_s, before), (end_s, after) in pairwise(self.light):
            if start_s <= time_s < end_s:
                return before + (after - before) * (time_s - start_s) / (end_s - start_s)
        return self.light[0 if time_s < self.light[0][0] else -1][1]

    def _sprites(self, time_s: float) -> list[tuple[int, Sprite]]:
        """The actors present and their numbers, furthest first."""
        sprites = [
            (number, Sprite.of(actor, pose, self.size))
            for number, actor in enumerate(self.actors)
            if (pose := actor.pose(time_s, self.size[0] / self.size[1]))
        ]
        return sorted(sprites, key=lambda numbered: numbered[1].foot_y)
