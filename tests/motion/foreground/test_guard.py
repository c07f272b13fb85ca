"""The guard holds while the view changes, and only then."""

from math import inf

import numpy as np
import pytest

from streamseg.demo.scene import Actor, crossing
from tests.motion.foreground import footage
from tests.motion.foreground.footage import HEIGHT, WIDTH, during, scene, watch

both_models = pytest.mark.parametrize("model", ["adaptive", "average"])


@both_models
@pytest.mark.parametrize("backdrop", ["beach", "night", "car-park"])
def test_a_cut_holds_at_once_and_for_less_than_a_second(model, backdrop):
    results = watch(scene(seconds=4), during(2, inf, footage.cut_to(backdrop)), model=model)
    assert results.between(0, 2).settled.all()
    assert not results.between(2, 2.3).settled.any()
    assert results.between(3).settled.all()
    assert not results.masks.any()


@both_models
@pytest.mark.parametrize("px_per_s", [8, 25, 150])
def test_a_pan_holds_until_the_camera_rests(model, px_per_s):
    results = watch(scene(seconds=6), footage.pan(1, 4, px_per_s), model=model)
    assert not results.between(2.5, 4).settled.any()
    assert results.between(5).settled.all()
    assert not results.between(2.5).masks.any()


@both_models
def test_a_close_object_is_no_change_of_view(model):
    van = crossing("blue-van", 1, 5, y=1.0, height=0.75)
    results = watch(scene(van, seconds=6), model=model)
    assert results.truths.mean(axis=(1, 2)).max() > 0.55
    assert results.settled.all()


def test_an_object_on_blank_ground_is_no_pan():
    def blank(image, truth, _):
        return np.where(truth[..., None], image, np.uint8(90)), truth

    van = Actor("blue-van", "car", ((0, 0.35, 0.7), (3, 0.7, 0.7)), 0.35)
    assert watch(scene(van, seconds=3), blank).settled.all()


@both_models
def test_what_is_ignored_neither_shows_nor_trips_the_guard(model):
    ignore = np.zeros((HEIGHT, WIDTH), np.uint8)
    ignore[: HEIGHT // 2] = 255

    def screen(image, truth, time_s):
        image[: HEIGHT // 2] = 255 * (round(time_s) % 2)
        return image, truth

    walker = crossing("red-coat", 1, 3, y=0.95, height=0.6)
    results = watch(scene(walker, seconds=4), screen, ignore=ignore, model=model)
    assert results.settled.all()
    assert not results.masks[:, : HEIGHT // 2].any()
    assert results.masks[:, HEIGHT // 2 :][results.truths[:, HEIGHT // 2 :]].mean() > 0.8
