from dataclasses import replace

import cv2
import numpy as np
import pytest

from streamseg.demo.backdrops import BACKDROPS
from streamseg.demo.samples import CAMERAS
from streamseg.demo.scene import Actor, Scene, crossing
from streamseg.demo.sprites import SHADOW_DARKNESS

CLEAN = Scene("yard", duration_s=3, noise=0, shadows=False)
EMPTY = CLEAN.frame(0).image


def standing(identity, x=0.5, y=0.7, kind="walker"):
    return Actor(identity, kind, [(0, x, y)], 0.3)


def still(*actors, **changes):
    return replace(CLEAN, actors=actors, **changes).frame(0)


@pytest.mark.parametrize("leftward", [False, True])
@pytest.mark.parametrize("identity", ["red-coat", "green-hiker", "blue-van", "any-car", "anyone"])
def test_masks_and_boxes_match_what_is_drawn(identity, leftward):
    scene = replace(CLEAN, actors=[crossing(identity, 0, 2.9, 0.7, leftward)])
    seen = 0
    for frame in scene.frames():
        changed, inside = (frame.image != EMPTY).any(axis=2), frame.mask == 255
        assert not frame.mask[~inside].any()
        assert frame.boxes == ({0: cv2.boundingRect(frame.mask)} if inside.any() else {})
        assert changed[inside].all()
        if inside.sum() > 500:
            seen += 1
            smoothed_edge = cv2.dilate(frame.mask, np.ones((5, 5), np.uint8))
            assert smoothed_edge[changed].all()
    assert seen >= 20


@pytest.mark.parametrize("size", [(640, 360), (320, 240)])
@pytest.mark.parametrize("identity", ["red-coat", "blue-van"])
def test_a_crossing_and_its_shadow_start_and_end_out_of_sight(identity, size):
    empty = replace(CLEAN, size=size, shadows=True)
    scene = replace(empty, actors=[crossing(identity, 0, 2, 0.7)])
    for index in (0, 20):
        assert np.array_equal(scene.frame(index).image, empty.frame(index).image)


@pytest.mark.parametrize("kind", ["walker", "car"])
def test_an_actor_stands_on_its_foot_point_at_its_height(kind):
    left, top, width, height = still(standing("someone", kind=kind)).boxes[0]
    assert (top + height, height) == pytest.approx((0.7 * 360, 0.3 * 360), abs=3)
    assert left + width / 2 == pytest.approx(320, abs=5)


def test_an_actor_grows_as_it_nears_and_can_stand_still():
    path = [(0, 0.5, 0.4), (1, 0.5, 0.9), (2, 0.5, 0.9), (3, 0.9, 0.9)]
    scene = replace(CLEAN, actors=[Actor("red-coat", "walker", path, 0.2)])
    assert scene.frame(10).boxes[0][3] > 1.4 * scene.frame(0).boxes[0][3]
    assert np.array_equal(scene.frame(10).image, scene.frame(19).image)
    assert not np.array_equal(scene.frame(19).image, scene.frame(21).image)


def test_lower_feet_are_in_front():
    near, far = standing("red-coat", y=0.72), standing("blue-van", kind="car")
    alone = still(near)
    solid = cv2.erode(alone.mask, None) > 0
    for both in (still(near, far), still(far, near)):
        assert np.array_equal(both.image[solid], alone.image[solid])
        assert len(both.boxes) == 2


def test_shadows_scale_the_ground_and_stay_out_of_the_mask():
    car = standing("orange-car", kind="car")
    lit, shaded = still(car), still(car, shadows=True)
    assert np.array_equal(lit.mask, shaded.mask)
    ground = (lit.image == EMPTY).all(axis=2)
    ratio = shaded.image[ground] / EMPTY[ground]
    assert (ratio.min(), ratio.max()) == pytest.approx((1 - SHADOW_DARKNESS, 1), abs=0.01)
    assert np.ptp(ratio, axis=1).max() < 0.02


def test_light_steps_and_ramps():
    scene = replace(CLEAN, light=[(1, 1.0), (1, 0.5), (2, 1.0)])
    gains = [scene.frame(index).image.mean() / EMPTY.mean() for index in (0, 9, 10, 15, 29)]
    assert gains == pytest.approx([1, 1, 0.5, 0.75, 1], abs=0.01)


def test_noise_has_its_level_and_follows_the_seed_and_the_frame():
    def noise(seed, index):
        return replace(CLEAN, noise=4, seed=seed).frame(index).image.ravel() - EMPTY.ravel() * 1.0

    first = noise(0, 0)
    assert (first.mean(), first.std()) == pytest.approx((0, 4), abs=0.1)
    assert np.array_equal(first, noise(0, 0))
    for other in (noise(0, 1), noise(1, 0)):
        assert abs(np.corrcoef(first, other)[0, 1]) < 0.02


def test_the_look_follows_the_identity_alone():
    here, there = still(standing("ada")), still(standing("ada"), backdrop="street", seed=5)
    solid = cv2.erode(here.mask, None) > 0
    assert np.abs(here.image[solid] * 1.0 - there.image[solid]).mean() < 1
    assert np.abs(here.image[solid] * 1.0 - still(standing("bob")).image[solid]).mean() > 10


@pytest.mark.parametrize("backdrop", BACKDROPS)
def test_every_backdrop_fills_an_odd_size(backdrop):
    image = Scene(backdrop, size=(161, 121), noise=0).frame(0).image
    assert image.shape == (121, 161, 3)
    assert image.max(axis=2).min() > 0


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="choose from street"):
        Scene("moon")
    with pytest.raises(ValueError, match="order of time"):
        Actor("ada", "walker", [(1, 0, 0), (0, 1, 1)], 0.2)


@pytest.mark.parametrize("name", CAMERAS)
def test_sample_cameras_loop_without_a_seam(name):
    scene = replace(CAMERAS[name], noise=0)
    first = scene.frame(0).image
    for index in (*range(20), *range(scene.frame_count - 20, scene.frame_count)):
        assert np.array_equal(scene.frame(index).image, first)
