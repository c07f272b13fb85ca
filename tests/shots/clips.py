"""Short clips as arrays of planes, and ways to run the detector on them."""

from functools import cache

import numpy as np

from streamseg.demo.film import Clip, Film, View
from streamseg.demo.scene import Scene, crossing
from streamseg.shots.detector import ShotDetector
from streamseg.shots.sample import Sampler
from streamseg.shots.settings import ShotSettings
from streamseg.video.frame import Frame
from streamseg.video.picture import Picture

FPS = 25
BLACK = np.float32([16, 128, 128])[:, None, None]
WHITE = np.float32([235, 128, 128])[:, None, None]


@cache
def _filmed(backdrop, pan):
    scene = Scene(backdrop, duration_s=3, actors=(crossing("red-coat", -2, 8, y=0.9),))
    views = (View(0.2, 0.6, 2.5), View(0.8, 0.6, 2.5)) if pan else (View(), None)
    film = Film((Clip(scene, *views),), size=(160, 90), fps=FPS)
    return np.array([Picture.from_bgr(f.image).shrunk(10**6) for f in film.frames()])


def take(backdrop, count=40, *, pan=False):
    """float32, (count, 3, 90, 160): someone walking through a scene."""
    return _filmed(backdrop, pan)[:count].astype(np.float32)


def join(old, new, count, mix):
    """Overlap two takes by `count` frames; `mix` gets both and the progress, from 0 to 1."""
    share = (np.arange(1, count + 1, dtype=np.float32) / (count + 1))[:, None, None, None]
    return np.concatenate([old[:-count], mix(old[-count:], new[:count], share), new[count:]])


def frame_of(planes, index=0, offset_s=0.0, duration_s=1 / FPS):
    planes = np.clip(np.rint(planes), 0, 255).astype(np.uint8)
    picture = Picture(tuple(planes), (planes.shape[2], planes.shape[1]))
    return Frame(index, offset_s, duration_s, picture, _planes=planes)


def frames_of(clip, fps=FPS):
    return [frame_of(planes, i, i / fps, 1 / fps) for i, planes in enumerate(clip)]


def sample_of(planes):
    return Sampler().take(frame_of(planes))


def detect(frames, *, max_shot_s=None, **settings):
    detector = ShotDetector(ShotSettings(**settings), max_shot_s=max_shot_s)
    return [ended for frame in frames for ended in detector.process(frame)] + detector.flush()


def transitions(clip, fps=FPS, **settings):
    """Each as (kind, first frame, last frame)."""
    found = (ended.boundary for ended in detect(frames_of(clip, fps), **settings)[:-1])
    return [(t.kind, t.first_frame, t.last_frame) for t in found]
