import itertools

import cv2
import numpy as np
import pytest

from streamseg import Frame
from streamseg.demo.samples import FILM
from streamseg.demo.scene import Scene, crossing
from streamseg.motion.tamper import TamperDetector

SCENE = Scene("street", fps=2, duration_s=40, actors=(crossing("blue-van", 3, 9, 0.9),))
NOISE = np.random.default_rng(0).normal(0, 2, (360, 640, 3))


def flat(level):
    return lambda _: np.clip(level + NOISE, 0, 255).astype(np.uint8)


def alarms(images, fps, live=False):
    detector = TamperDetector(live=live)
    frames = (Frame.from_bgr(image, index=index, fps=fps) for index, image in enumerate(images))
    kinds = [(f.offset_s, detector.process(f.planes[0], f.offset_s)) for f in frames]
    return [(offset_s, kind) for offset_s, kind in kinds if kind]


def spoilt(change, *spans):
    for frame in SCENE.frames():
        inside = any(start <= frame.offset_s < end for start, end in spans)
        yield change(frame.image) if inside else frame.image


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("covered", flat(15)),
        ("covered", flat(120)),
        ("blinded", flat(250)),
        ("defocused", lambda image: cv2.GaussianBlur(image, (0, 0), 6)),
        ("turned", lambda image: np.roll(image, (50, 200), (0, 1))),
    ],
)
def test_each_tampering_is_reported_once_each_time(kind, change):
    assert alarms(spoilt(change, (10, 20), (30, 40)), 2) == [(12, kind), (32, kind)]


@pytest.mark.parametrize(
    "change",
    [
        lambda image: image // 4,
        lambda image: cv2.add(image, image // 2),
        lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)[..., None].repeat(3, axis=2),
        lambda image: np.roll(image, (4, 6), (0, 1)),
    ],
    ids=["dusk", "sun", "infrared", "nudged"],
)
def test_light_and_shake_are_not_tampering(change):
    assert alarms(spoilt(change, (10, 40)), 2) == []


def test_a_moment_of_darkness_and_a_film_are_not_tampering():
    assert alarms(spoilt(flat(15), (10, 11.5)), 2) == []
    assert alarms((frame.image for frame in FILM.frames()), FILM.fps) == []


def test_a_camera_that_is_turned_and_keeps_swinging_is_reported():
    shifts = itertools.cycle([150, 150, 150, 300, 450])
    images = spoilt(lambda image: np.roll(image, (60, next(shifts)), (0, 1)), (10, 40))
    assert [kind for _, kind in alarms(images, 2, live=True)] == ["turned"]


def test_a_cut_before_the_view_is_known_marks_a_film():
    detector = TamperDetector()
    kinds = []
    for index, image in enumerate(spoilt(flat(15), (10, 20))):
        kinds.append(
            detector.process(Frame.from_bgr(image, index=index, fps=2).planes[0], index / 2)
        )
        if index == 5:
            detector.note_boundary(2)
    assert not any(kinds)
