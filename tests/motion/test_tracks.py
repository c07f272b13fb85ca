"""Objects, from rendered frames to events."""

from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest

from streamseg.demo.samples import CAMERAS
from streamseg.demo.scene import Actor, Scene, crossing
from tests.support.footage import analyze_images, analyze_scene, events_of, iou


def tracks_by_actor(scene, steps):
    """For each actor, the numbers of the tracks that followed it for more than a moment."""
    truth = [frame.boxes for frame in scene.frames()]
    hits = Counter(
        (actor, number)
        for step in steps
        for frame, number, box in step.sightings
        for actor, true_box in truth[frame].items()
        if iou(box, true_box) > 0.5
    )
    lasting = [pair for pair, count in hits.items() if count >= 0.6 * scene.fps]
    return [[n for a, n in lasting if a == actor] for actor in range(len(scene.actors))]


def assert_one_track_each(scene, steps):
    numbers = tracks_by_actor(scene, steps)
    assert sorted(numbers) == [[number + 1] for number in range(len(scene.actors))]
    assert len(events_of(steps, "track.started")) == len(scene.actors)


def behind(scene, rows, columns):
    """The scene's images with part of the backdrop in front of the actors."""
    backdrop = scene.frame(0).image[rows, columns]
    for frame in scene.frames():
        frame.image[rows, columns] = backdrop
        yield frame.image


@pytest.mark.parametrize("name", CAMERAS)
def test_the_demo_cameras_give_one_track_for_each_visit(name):
    steps = analyze_scene(CAMERAS[name])
    assert_one_track_each(CAMERAS[name], steps)
    assert events_of(steps, "shot.boundary") == events_of(steps, "source.") == []


@pytest.mark.parametrize("fps", [4, 10, 30])
@pytest.mark.parametrize("other", ["green-hiker", "blue-van"])
def test_identities_survive_a_crossing(fps, other):
    actors = crossing("red-coat", 1, 7, 0.7), crossing(other, 1, 7, 0.73, leftward=True)
    scene = Scene("yard", fps=fps, duration_s=9, actors=actors)
    assert_one_track_each(scene, analyze_scene(scene))


@pytest.mark.parametrize(
    ("who", "rows", "columns"),
    [
        ("red-coat", np.s_[:], np.s_[280:370]),
        ("blue-van", np.s_[:], np.s_[314:326]),
        ("red-coat", np.s_[210:222], np.s_[150:500]),
    ],
    ids=["hidden by a wall", "halved by a post", "halved by a rail"],
)
def test_an_object_behind_something_stays_one(who, rows, columns):
    scene = Scene("yard", duration_s=9, actors=(crossing(who, 1, 7, 0.7),))
    assert_one_track_each(scene, analyze_images(behind(scene, rows, columns)))


def test_two_who_walk_abreast_are_two():
    first = crossing("red-coat", 1, 7, 0.8, height=0.4)  # near enough to show a gap between heads
    second = replace(
        first, identity="green-hiker", path=tuple((t, x - 0.07, y) for t, x, y in first.path)
    )
    scene = Scene("yard", duration_s=9, actors=(first, second))
    assert_one_track_each(scene, analyze_scene(scene))


def test_an_object_that_stops_is_stationary_once_and_motion_ends():
    path = (1, -0.1, 0.7), (4, 0.5, 0.7), (64, 0.5, 0.7), (67, 1.1, 0.7)
    scene = Scene("yard", fps=5, duration_s=70, actors=(Actor("red-coat", "walker", path, 0.25),))
    events = events_of(analyze_scene(scene), ("track.", "motion."))
    assert [event.type for event in events] == [
        *("motion.started", "track.started", "track.stationary", "motion.ended"),
        *("motion.started", "track.ended", "motion.ended"),
    ]
    assert events[2].offset_s == pytest.approx(9, abs=0.6)


@pytest.mark.parametrize(
    "motion",
    [{"min_size": 0.3}, {"min_duration_s": 8}, {"ignore": [[[0, 0.3], [1, 0.3], [1, 1], [0, 1]]]}],
    ids=lambda motion: next(iter(motion)),
)
def test_what_the_operator_rules_out_gives_no_events(motion):
    scene = Scene("yard", duration_s=6, actors=(crossing("red-coat", 1, 4, 0.7),))
    assert events_of(analyze_scene(scene, motion=motion), ("track.", "motion.")) == []


def test_crops_are_few_whole_and_masked():
    scene = Scene("yard", size=(1280, 720), duration_s=7, actors=(crossing("red-coat", 1, 5, 0.7),))
    (crops,) = (crops for step in analyze_scene(scene) for crops in step.crops.values())
    assert len(crops) == 3
    for crop in crops:
        truth = scene.frame(crop.frame)
        left, top, width, height = crop.box
        area = np.s_[top : top + height, left : left + width]
        assert np.abs(crop.image.astype(int) - truth.image[area]).max() <= 3
        assert np.count_nonzero(truth.mask[area]) > 0.98 * np.count_nonzero(truth.mask)
        assert np.mean(crop.mask == truth.mask[area]) > 0.75


def test_someone_who_walks_straight_at_the_camera_is_a_moving_track():
    def images():
        for frame in Scene("yard", duration_s=9).frames():
            if frame.index >= 10:
                half = round(15 * 1.02 ** (frame.index - 10))
                cv2.ellipse(frame.image, (320, 180), (half // 3, half), 0, 0, 360, (20, 20, 90), -1)
            yield frame.image

    assert [e.type for e in events_of(analyze_images(images()), "track.")] == [
        "track.started",
        "track.ended",
    ]


@pytest.mark.parametrize("colour", [(20, 30, 230), (230, 60, 20), (40, 150, 30), (20, 20, 20)])
def test_a_plain_object_of_any_colour_is_found_on_grey(colour):
    ground = np.random.default_rng(0).integers(100, 120, (180, 320, 1), np.uint8).repeat(3, axis=2)
    images = (cv2.rectangle(ground.copy(), (5 * n - 70, 70, 20, 50), colour, -1) for n in range(85))
    assert len(events_of(analyze_images(images), "track.started")) == 1


def test_a_car_of_the_first_frame_leaves_as_one_track_and_no_ghost():
    path = (0, 0.3, 0.8), (4, 0.3, 0.8), (7, 1.2, 0.8)
    scene = Scene("yard", duration_s=9, actors=(Actor("blue-van", "car", path, 0.2),))
    (ended,) = events_of(analyze_scene(scene), "track.ended")
    assert ended.box[0] > 560


def test_a_parked_car_does_not_trigger_again_as_it_becomes_background():
    path = (1, -0.2, 0.8), (4, 0.5, 0.8)
    scene = Scene(
        "yard", (320, 180), 4, duration_s=135, actors=(Actor("blue-van", "car", path, 0.2),)
    )
    types = [event.type for event in events_of(analyze_scene(scene), ("track.", "motion."))]
    assert types == [
        "motion.started",
        "track.started",
        "track.stationary",
        "motion.ended",
        "track.ended",
    ]


def test_a_camera_that_is_turned_by_hand_gives_no_track():
    frames = Scene("street", duration_s=10).frames()
    images = (np.roll(f.image, int(np.interp(f.offset_s, (5, 7), (0, 200))), 1) for f in frames)
    assert events_of(analyze_images(images), "track.") == []


def test_a_lamp_that_burns_out_and_returns_is_not_left_in_the_mask():
    light = (2, 0.8), (2, 1.3), (12, 1.3), (12, 0.6)
    steps = analyze_scene(Scene("night", duration_s=20, light=light))
    assert events_of(steps, "track.") == []
    assert not steps[-2].mask.any()
