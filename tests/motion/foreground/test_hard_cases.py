"""The default model, with one set of settings, on each trouble that a real camera has."""

from dataclasses import replace
from math import inf

import numpy as np
import pytest

from streamseg.demo.samples import CAMERAS
from streamseg.demo.scene import Actor, crossing
from tests.motion.foreground import footage
from tests.motion.foreground.footage import during, scene, watch

WALKER = crossing("red-coat", 5, 4, y=0.92, height=0.35)


def walk(**options):
    """Five empty seconds, then a walker."""
    return scene(WALKER, seconds=9, shadows=False, **options)


@pytest.mark.parametrize(
    "effect",
    [footage.foliage, footage.water, footage.fountain, footage.shake, footage.clouds],
    ids=lambda effect: effect.__name__,
)
def test_a_restless_scene_shows_only_the_walker(effect):
    results = watch(walk(), effect).between(2)
    assert results.settled.all()
    assert results.stray_frames <= 1  # too brief for a track
    assert results.f_measure > 0.85


def test_the_plain_average_is_swamped_by_foliage():
    assert watch(walk(), footage.foliage, model="average").between(2).f_measure < 0.5


def test_foliage_that_starts_to_move_is_learnt():
    def calm_then_windy(image, truth, time_s):
        return footage.foliage(image, truth, max(time_s, 4))

    assert not watch(scene(seconds=12), calm_then_windy).between(8).masks.any()


def test_a_knocked_camera_sees_its_whole_new_view():
    lurker = Actor("red-coat", "walker", ((8, -0.1, 0.9), (9, 0.0, 0.9)), 0.35)
    results = watch(scene(lurker, seconds=10, shadows=False), during(1, inf, footage.knock))
    assert results.settled.all()
    assert not results.between(0, 8).masks.any()
    assert results.between(9).recall > 0.9


@pytest.mark.parametrize("camera", CAMERAS)
def test_the_demo_has_no_shadows_and_nothing_at_its_light_change(camera):
    results = watch(replace(CAMERAS[camera], duration_s=24))
    assert results.settled.all()
    assert results.stray_frames == 0
    assert results.recall > 0.97
    assert results.f_measure > 0.9


@pytest.mark.parametrize(
    ("light", "effects"),
    [
        pytest.param(((3, 1), (3, 0.7)), (), id="exposure step"),
        pytest.param(((3, 1), (3, 0.15)), (), id="lights off"),
        pytest.param(((3, 0.3), (3, 1.3)), (), id="lights on"),
        pytest.param(((0, 1.2), (9, 0.3)), (), id="dusk"),
        pytest.param((), (during(3, inf, footage.lamp),), id="lamp on"),
        pytest.param((), (during(0, 3, footage.lamp),), id="lamp off"),
        pytest.param((), (during(3, inf, footage.infrared),), id="infrared on"),
        pytest.param((), (during(0, 3, footage.infrared),), id="infrared off"),
    ],
)
def test_a_change_of_light_is_no_foreground(light, effects):
    results = watch(walk(light=light), *effects)
    assert not results.between(0, 5).masks.any()
    assert results.between(4).settled.all()
    assert results.stray_frames == 0
    assert results.f_measure > 0.75  # in grey, the coat is close to the road


def test_an_empty_noisy_scene_stays_empty_through_changes_of_light():
    light = (10, 1), (10, 0.5), (20, 0.5), (40, 1.2), (45, 1.2), (45, 0.2), (50, 0.2), (50, 1)
    assert not watch(scene(seconds=60, fps=5, noise=6, light=light)).masks.any()


def test_night_noise():
    results = watch(walk(backdrop="night", noise=8))
    assert results.stray_frames == 0
    assert results.f_measure > 0.85


def test_keyframe_pulsing():
    results = watch(walk(), footage.keyframe_pulse)
    assert not results.between(0, 5).masks.any()
    assert results.f_measure > 0.8


@pytest.mark.parametrize("effect", [footage.rain, footage.insects], ids=["rain", "insects"])
def test_rain_and_insects_leave_nothing_that_lasts(effect):
    results = watch(walk(backdrop="night", noise=4), during(1, inf, effect))
    empty = results.between(0, 5).masks
    assert not (empty[:-2] & empty[1:-1] & empty[2:]).any()
    assert empty.mean() < 0.001
    assert results.f_measure > 0.75


def test_who_stands_still_is_kept_then_absorbed_and_leaves_no_ghost():
    path = (2, -0.1, 0.9), (5, 0.5, 0.9), (130, 0.5, 0.9), (133, 1.2, 0.9)
    dimming = (20, 1), (60, 0.6)
    person = Actor("red-coat", "walker", path, 0.35)
    results = watch(scene(person, seconds=135, fps=3, light=dimming))
    assert results.between(110, 120).recall > 0.95
    assert not results.between(127, 130).masks.any()
    assert results.between(131).stray_frames == 0
    assert results.between(131).recall > 0.95


@pytest.mark.parametrize("leaves_s", [0, 4], ids=["moving in the first frame", "parked"])
def test_a_learnt_object_leaves_no_ghost(leaves_s):
    van = Actor("blue-van", "car", ((leaves_s, 0.3, 0.75), (leaves_s + 4, 1.4, 0.75)), 0.2)
    results = watch(scene(van, seconds=leaves_s + 5, shadows=False)).between(leaves_s + 1.7)
    assert results.stray_frames == 0
    assert results.recall > 0.95


def test_a_boat_leaves_no_ghost_on_water():
    boat = Actor("orange-car", "car", ((2, 0.5, 0.85), (4, 1.4, 0.85)), 0.2)
    assert not watch(scene(boat, seconds=11), footage.water).between(9).masks.any()


def test_neighbours_stay_apart():
    pair = [
        Actor(name, "walker", ((1, x, 1.4), (3, x, 0.9)), 0.35)
        for name, x in (("red-coat", 0.47), ("green-hiker", 0.55))
    ]
    mask = watch(scene(*pair, seconds=4)).masks[-1]
    columns = mask.any(axis=0)
    assert np.count_nonzero(columns[1:] & ~columns[:-1]) == 2


@pytest.mark.parametrize("fps", [1, 4, 60])
def test_any_frame_rate(fps):
    results = watch(walk(fps=fps, light=((2, 1), (4, 0.7))))
    assert results.stray_frames == 0
    assert results.f_measure > 0.9
