from dataclasses import replace

import cv2
import numpy as np
import pytest

from streamseg.demo.samples import CAMERAS, FILM
from streamseg.video.frame import Frame
from tests.shots.clips import BLACK, WHITE, detect, frame_of, frames_of, join, take, transitions

DISTANCES = ["combined", "frame", "histogram", "block", "edge"]
X = np.linspace(0, 1, 160)
Y = np.linspace(0, 1, 90)[:, None]


def dissolve(old, new, share):
    return old + (new - old) * share


def fade_through(colour):
    return lambda old, new, share: dissolve(
        colour, np.where(share < 0.5, old, new), abs(2 * share - 1)
    )


def wipe(order):
    return lambda old, new, share: np.where(order < share, new, old)


def cut():
    return np.concatenate([take("beach"), take("forest")])


def rendered(footage):
    return (Frame.from_bgr(f.image, index=f.index, fps=footage.fps) for f in footage.frames())


def test_the_demo_film_is_found_exactly():
    found = [e.boundary for e in detect(rendered(replace(FILM, size=(320, 180))))[:-1]]
    expected = [("cut", frame, frame) for frame in FILM.cuts]
    expected += [("dissolve", *span) for span in FILM.dissolves]
    assert sorted((t.kind, t.first_frame, t.last_frame) for t in found) == expected
    assert all(0.9 < t.confidence <= 1 for t in found)


@pytest.mark.parametrize("name", CAMERAS)
def test_a_demo_camera_is_one_shot(name):
    assert len(detect(rendered(replace(CAMERAS[name], size=(320, 180))))) == 1


@pytest.mark.parametrize(
    ("kind", "mix", "count"),
    [
        ("dissolve", dissolve, 5),
        ("dissolve", dissolve, 45),
        ("fade", fade_through(BLACK), 31),
        ("fade", fade_through(WHITE), 31),
        ("fade", fade_through(BLACK), 8),  # an even count has no blank frame
        ("wipe", wipe(X), 20),
        ("wipe", wipe(1 - Y), 12),
        ("wipe", wipe((X + Y) / 2), 12),
    ],
)
def test_a_gradual_transition_has_its_kind_and_extent(kind, mix, count):
    clip = join(take("beach", 75), take("forest", 75), count, mix)
    assert transitions(clip) == [(kind, pytest.approx(75 - count, abs=3), pytest.approx(74, abs=3))]


@pytest.mark.parametrize("distance", DISTANCES)
def test_each_distance_finds_a_cut_and_a_dissolve(distance):
    clip = join(cut(), take("street"), 12, dissolve)
    found = transitions(clip, distance=distance)
    assert found[0] == ("cut", 40, 40)
    assert [kind for kind, _, _ in found] == ["cut", "dissolve"]


@pytest.mark.parametrize("distance", DISTANCES)
def test_a_fixed_threshold_governs_every_kind(distance):
    clip = join(take("beach"), take("forest", 60), 12, dissolve)
    clip = np.concatenate([join(clip, take("beach"), 5, fade_through(BLACK)), take("forest")])
    threshold = {"frame": 0.08, "histogram": 0.8, "edge": 0.4}.get(distance, 0.3)
    found = transitions(clip, distance=distance, threshold=threshold)
    assert [kind for kind, _, _ in found] == ["dissolve", "fade", "cut"]
    assert transitions(clip, distance=distance, threshold=1) == []


@pytest.mark.parametrize(("length", "count"), [(2, 1), (3, 3), (5, 3)])
def test_shots_of_a_few_frames(length, count):
    brief = [take(backdrop, length) for backdrop in ("forest", "street", "gallery")[:count]]
    ended = detect(frames_of(np.concatenate([take("beach"), *brief, take("desert")])))
    assert [e.shot.start_frame for e in ended] == [0, *range(40, 41 + count * length, length)]


@pytest.mark.parametrize("strengths", [[0.6], [1], [1, 1, 1], [0.9, 0.6, 0.3], [0.8, 0, 1, 0, 0.7]])
@pytest.mark.parametrize("colour", [WHITE, BLACK])
def test_flashes_and_dropouts_are_no_boundary(strengths, colour):
    clip = take("forest", 60, pan=True)
    for i, strength in enumerate(strengths, 30):
        clip[i] = dissolve(clip[i], colour, strength)
    assert transitions(clip) == []


@pytest.mark.parametrize(("gain", "allowed"), [(0.25, 0), (2, 0), (0.05, 1), (0, 1)])
def test_a_light_switch(gain, allowed):
    clip = take("gallery", 75)
    clip[25:] = np.minimum(dissolve(BLACK, clip[25:], gain), 235)
    assert len(transitions(clip)) <= allowed


@pytest.mark.parametrize("repeats", [1, 2, 4])
def test_a_fast_pan_is_no_boundary_even_with_repeated_frames(repeats):
    assert transitions(take("forest", 75, pan=True)[::4].repeat(repeats, axis=0)) == []


def test_bars_and_captions_neither_hide_nor_make_a_cut():
    clip = cut()
    clip[:, :, :12] = clip[:, :, -12:] = BLACK
    clip[20:60, 0, 64:76, 10:150] = np.random.default_rng(0).choice([30, 230], (12, 140))
    assert transitions(clip) == [("cut", 40, 40)]


def test_a_fade_is_found_behind_a_logo():
    clip = join(take("beach"), take("forest"), 15, fade_through(BLACK))
    clip[:, :, 4:12, 6:24] = WHITE
    assert [kind for kind, _, _ in transitions(clip)] == ["fade"]


def test_opening_and_closing_fades_are_no_boundary():
    gain = np.interp(np.arange(75), [8, 24, 50, 66], [0, 1, 1, 0])[:, None, None, None]
    assert transitions(dissolve(BLACK, take("beach", 75), gain)) == []


def test_black_between_two_shots_is_a_transition_if_brief_and_otherwise_a_shot():
    def with_black(count):
        return np.concatenate([take("beach"), take("beach", count) * 0 + BLACK, take("forest")])

    assert transitions(with_black(10)) == [("fade", 40, 50)]
    assert transitions(with_black(50)) == [("cut", 40, 40), ("cut", 90, 90)]


def test_cuts_between_plain_colours():
    colours = [BLACK, WHITE, np.float32([81, 90, 240]), np.float32([41, 240, 110])]
    clip = np.concatenate([take("beach") * 0 + colour.reshape(3, 1, 1) for colour in colours])
    assert transitions(clip) == [("cut", frame, frame) for frame in (40, 80, 120)]


def test_an_object_crossing_an_empty_black_picture_is_no_boundary():
    clip = np.tile(BLACK, (240, 1, 90, 160))
    for i, planes in enumerate(clip):
        cv2.circle(planes[0], (i % 120 * 3 - 130, 45), 9, 220, cv2.FILLED)
    assert transitions(clip) == []


@pytest.mark.parametrize("fps", [1, 5, 60, 120])
@pytest.mark.parametrize("length", [37, 38, 39])
def test_a_cut_is_exact_at_any_rate(fps, length):
    clip = np.concatenate([take("beach", length, pan=True), take("forest", pan=True)])
    assert transitions(clip, fps) == [("cut", length, length)]


def test_a_change_of_size_is_no_boundary():
    frames = frames_of(take("forest"))
    for i, planes in enumerate(take("forest")[20:], 20):
        frames[i] = frame_of([cv2.resize(plane, (213, 121)) for plane in planes], i, i / 25)
    assert len(detect(frames)) == 1
