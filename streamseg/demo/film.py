"""Scenes edited into a film, with the truth about its cuts and dissolves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np

from streamseg.arrays import Image, Size
from streamseg.demo.scene import Scene
from streamseg.demo.sensor import expose


@dataclass(frozen=True)
class View:
    """What the camera frames: its centre, in fractions of the scene, and how close it is.

    A view that would reach past the scene is moved back in, so a pan needs a zoom above 1.
    """

    x: float = 0.5
    y: float = 0.5
    zoom: float = 1.0


@dataclass(frozen=True)
class Clip:
    """One shot, as long as its scene. The film sets the size, the rate and the noise."""

    scene: Scene
    start: View = View()
    end: View | None = None
    """The camera moves evenly from `start` to here. None holds it still."""
    dissolve_s: float = 0.0
    """How long its start overlaps the end of the clip before. 0 is a cut."""


@dataclass(frozen=True)
class FilmFrame:
    index: int
    offset_s: float
    image: Image


@dataclass(frozen=True)
class Film:
    clips: Sequence[Clip]
    size: Size = (640, 360)
    fps: float = 24
    noise: float = 1.5
    """Standard deviation, in grey levels."""
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.clips or self.clips[0].dissolve_s:
            raise ValueError("a film needs a first clip, with no dissolve into it")
        overlaps = [self._overlap(clip) for clip in self.clips]
        for clip, (head, tail) in zip(self.clips, pairwise([*overlaps, 0]), strict=True):
            if head + tail >= self._length(clip):
                raise ValueError(f"the {clip.scene.backdrop} clip has no frame outside a dissolve")

    @property
    def frame_count(self) -> int:
        return self._spans()[-1].stop

    @property
    def duration_s(self) -> float:
        return self.frame_count / self.fps

    @property
    def cuts(self) -> list[int]:
        """The first frame of each shot that begins with a cut."""
        return [new.start for old, new in pairwise(self._spans()) if new.start == old.stop]

    @property
    def dissolves(self) -> list[tuple[int, int]]:
        """The first and the last frame of each dissolve. Both show both shots."""
        joins = pairwise(self._spans())
        return [(new.start, old.stop - 1) for old, new in joins if new.start < old.stop]

    def frames(self) -> Iterator[FilmFrame]:
        return map(self.frame, range(self.frame_count))

    def frame(self, index: int) -> FilmFrame:
        """Any one frame, without the cost of those before it."""
        spans = zip(self.clips, self._spans(), strict=True)
        showing = [(clip, index - span.start) for clip, span in spans if index in span]
        if not showing:
            raise IndexError(f"no frame {index} in a film of {self.frame_count}")
        image = self._shoot(*showing[0])
        for clip, position in showing[1:]:
            share = (position + 1) / (self._overlap(clip) + 1)
            image = cv2.addWeighted(image, 1 - share, self._shoot(clip, position), share, 0)
        image = expose(image, gain=1.0, noise=self.noise, seed=self.seed, index=index)
        return FilmFrame(index, index / self.fps, image)

    def _length(self, clip: Clip) -> int:
        return round(clip.scene.duration_s * self.fps)

    def _overlap(self, clip: Clip) -> int:
        return round(clip.dissolve_s * self.fps)

    def _spans(self) -> list[range]:
        """The film's frames in which each clip shows."""
        spans, stop = [], 0
        for clip in self.clips:
            start = stop - self._overlap(clip)
            stop = start + self._length(clip)
            spans.append(range(start, stop))
        return spans

    def _shoot(self, clip: Clip, position: int) -> Image:
        start, end = clip.start, clip.end or clip.start
        # The set is drawn large enough for the closest view, so that zooming in blurs nothing.
        closest = max(start.zoom, end.zoom, 1.0)
        width, height = round(self.size[0] * closest), round(self.size[1] * closest)
        scene = replace(clip.scene, size=(width, height), fps=self.fps, noise=0.0)
        image = scene.frame(position).image
        if closest == 1:
            return image
        done = position / max(self._length(clip) - 1, 1)
        extent = 1 / max(start.zoom + (end.zoom - start.zoom) * done, 1.0)
        left, top = (
            min(max(a + (b - a) * done - extent / 2, 0), 1 - extent)
            for a, b in ((start.x, end.x), (start.y, end.y))
        )
        step = extent * closest
        to_set = np.array([[step, 0, left * width], [0, step, top * height]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(
            image, to_set, self.size, flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
