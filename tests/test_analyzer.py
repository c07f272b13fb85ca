import itertools

import cv2
import numpy as np
import pytest

from streamseg import Analyzer, Frame, analyzer
from streamseg.demo.samples import FILM
from streamseg.demo.scene import Scene, crossing
from tests.support.footage import analyze_images, analyze_scene, events_of

WALK = Scene("yard", duration_s=7, actors=(crossing("red-coat", 1, 5, 0.7),))


def test_a_private_area_is_black_in_every_picture_and_hides_what_moves_in_it():
    left, right = (np.array([[x, 0], [x + 0.3, 0], [x + 0.3, 0.6], [x, 0.6]]) for x in (0.2, 0.4))
    steps = analyze_scene(WALK, privacy=[left.tolist(), right.tolist()])
    private = np.zeros((360, 640), np.uint8)
    private[:216, 128:448] = 1
    pictures = [(step.frame.picture.bgr(), private) for step in steps[:-1:20]]
    for step in steps:
        for keyframe, *_ in step.keyframes.values():
            pictures.append((keyframe, cv2.resize(private, keyframe.shape[1::-1])))
        for crop in itertools.chain(*step.crops.values()):
            x, y, width, height = crop.box
            pictures.append((crop.image, private[y : y + height, x : x + width]))
    pictures.append((steps[35].frame.picture.bgr((100, 180, 90, 90)), private[180:270, 100:190]))
    assert len(pictures) > 6
    for image, area in pictures:
        assert not image[area > 0].any()
        assert image[area == 0].mean() > 30
    assert not any(step.mask[:108, 64:224].any() for step in steps[:-1])


def test_no_track_spans_a_cut():
    steps = analyze_images((frame.image for frame in FILM.frames()), FILM.fps)
    tracks = events_of(steps, "track.ended")
    assert len(tracks) == len(events_of(steps, "track.started")) > 0
    assert not [t for t in tracks for cut in FILM.cuts if t.start_frame < cut < t.end_frame]


def test_the_same_frames_give_the_same_events_with_distinct_ids():
    first, second = (events_of(analyze_scene(WALK)) for _ in range(2))
    assert first == second
    assert len({event.id for event in first}) == len(first)


def test_a_new_size_midway_closes_the_tracks_and_carries_on():
    images = [f.image if f.index < 30 else cv2.resize(f.image, (481, 271)) for f in WALK.frames()]
    first, *later = events_of(analyze_images(images), "track.ended")
    assert first.end_frame == 30
    assert later[-1].box[0] > 400


@pytest.mark.parametrize("size", [(1, 1), (2, 3), (7, 900), (900, 7), (33, 17)])
def test_any_picture_size(size):
    images = np.random.default_rng(0).integers(0, 256, (30, *size, 3), np.uint8)
    assert events_of(analyze_images(images), "shot.ended")[-1].end_frame == 30


def test_a_cameras_shot_is_closed_in_time(monkeypatch):
    monkeypatch.setattr(analyzer, "CAMERA_SHOT_S", 10)
    camera, image = Analyzer(live=True), WALK.frame(0).image
    steps = [camera.process(Frame.from_bgr(image, index=n, fps=5)) for n in range(200)]
    shots = events_of(steps, "shot.")
    assert [shot.type for shot in shots] == ["shot.ended"] * 3
    assert all(shot.end_s - shot.start_s <= 10.01 for shot in shots)


def test_wrong_frames_are_refused():
    with pytest.raises(ValueError, match=r"got float64 of \(4, 4\)"):
        Frame.from_bgr(np.zeros((4, 4)), index=0, fps=1)
    subject, frame = Analyzer(), Frame.from_bgr(WALK.frame(0).image, index=0, fps=1)
    subject.process(frame)
    with pytest.raises(ValueError, match="in order"):
        subject.process(frame)


@pytest.mark.parametrize("interpolation", [cv2.INTER_NEAREST, cv2.INTER_CUBIC])
def test_cuts_between_smooth_fields_of_colour(interpolation):
    fields = np.random.default_rng(0).integers(0, 256, (5, 6, 10, 3), np.uint8)
    images = (
        cv2.resize(field, (160, 96), interpolation=interpolation)
        for field in fields.repeat(25, axis=0)
    )
    assert [e.frame for e in events_of(analyze_images(images, 25), "shot.boundary")] == [
        25,
        50,
        75,
        100,
    ]
