"""What holds for any stream of frames."""

import gc
import json
import tracemalloc
from itertools import pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamseg.shots.detector import ShotDetector
from streamseg.shots.settings import ShotSettings
from tests.shots.clips import BLACK, FPS, WHITE, detect, frame_of, frames_of, take

PARTS = st.tuples(
    st.sampled_from(["beach", "forest", "street", "black", "white", "noise"]),
    st.integers(1, 75),  # frames
    st.sampled_from([0, 0, 1, 4, 15, 60]),  # of which blended with the part before
    st.sampled_from([1, 3, 10, 25, 25, 25, 120]),  # frames a second
    st.sampled_from([(64, 36)] * 6 + [(1, 1), (3, 50), (97, 31)]),
    st.sampled_from([0, 0, 0, 1, 30, 400]),  # frames dropped half way
)


def stream(parts):
    index, offset_s, old = 0, 0.0, None
    for name, count, blended, fps, size, dropped in parts:
        if name == "noise":
            clip = np.random.default_rng(count).uniform(0, 255, (count, 3, 9, 16))
        elif name in ("black", "white"):
            clip = [BLACK if name == "black" else WHITE] * count
        else:
            clip = take(name, count)
        for i, planes in enumerate(clip):
            shown = np.array([cv2.resize(plane, size) for plane in planes], np.float32)
            if old is not None and old.shape == shown.shape and i < blended:
                shown = old + (shown - old) * (i + 1) / (blended + 1)
            yield frame_of(shown, index, offset_s, 1 / fps)
            step = 1 + dropped * (i == count // 2)
            index, offset_s = index + step, offset_s + step / fps
        old = shown


@settings(max_examples=120, derandomize=True, deadline=None)
@given(
    parts=st.lists(PARTS, min_size=1, max_size=6),
    max_shot_s=st.sampled_from([None, None, 0.5, 4.0]),
    distance=st.sampled_from(["combined", "combined", "frame", "histogram", "block", "edge"]),
    threshold=st.sampled_from([None, None, 0.05]),
)
def test_shots_tile_the_video_and_arrive_in_time(parts, max_shot_s, distance, threshold):
    frames = list(stream(parts))
    chosen = ShotSettings(distance=distance, threshold=threshold)
    detector, ended, previous_s = ShotDetector(chosen, max_shot_s=max_shot_s), [], 0.0
    for frame in [*frames, None]:
        for e in detector.process(frame) if frame else detector.flush():
            assert previous_s < e.shot.end_s + detector.delay_s + 1e-6  # end_s is rounded
            ended.append(e)
        previous_s = frame and frame.offset_s

    times = {frame.index: round(frame.offset_s, 6) for frame in frames}
    assert (ended[0].shot.start_frame, ended[0].shot.transition) == (0, None)
    assert (ended[-1].shot.end_frame, ended[-1].boundary) == (frames[-1].index + 1, None)
    assert ended[-1].shot.end_s == round(frames[-1].offset_s + frames[-1].duration_s, 6)
    for a, b in pairwise(ended):
        assert (a.shot.end_frame, a.shot.end_s) == (b.shot.start_frame, b.shot.start_s)
        assert a.boundary == b.shot.transition
        if t := a.boundary:
            assert a.shot.start_frame < t.first_frame <= b.shot.start_frame <= t.last_frame
            assert 0.5 <= t.confidence <= 1
        else:
            assert max_shot_s
    for e in ended:
        assert e.shot.start_frame <= e.shot.key_frame < e.shot.end_frame
        assert e.shot.key_frame in times and times[e.shot.start_frame] == e.shot.start_s
        json.dumps(e.shot.model_dump(), allow_nan=False)


def test_no_frames_are_no_shots():
    assert detect([]) == []


def test_a_cut_is_reported_within_a_third_of_a_second():
    detector = ShotDetector(ShotSettings())
    frames = frames_of(np.concatenate([take("beach"), take("forest")]))
    reported = next(frame.index for frame in frames if detector.process(frame))
    assert (reported - 40) / FPS <= 1 / 3


@pytest.mark.parametrize("cut", [49, 50, 51])
def test_forced_closes_keep_the_limit_and_hide_no_cut(cut):
    clip = np.concatenate([take("beach", cut), take("forest", 75), take("forest", 75)[::-1]])
    ended = detect(frames_of(clip), max_shot_s=2)
    assert all(e.shot.end_s - e.shot.start_s <= 2 + 1e-6 for e in ended)
    assert [e.shot.end_frame for e in ended if e.boundary] == [cut]
    assert len(ended) <= 6


@pytest.mark.parametrize("fps", [30, 120])
def test_memory_is_small_and_does_not_grow(fps):
    pan = take("forest", 75, pan=True).astype(np.uint8).repeat(2, axis=2).repeat(2, axis=3)
    detect(frames_of(pan))  # loads the kernels
    detector, held = ShotDetector(ShotSettings()), []
    frame = frame_of(pan[0])
    tracemalloc.start()
    try:
        for i in range(14 * fps):
            frame.index, frame.offset_s = i, i / fps
            frame._planes = pan[abs(i % 148 - 74)].copy()
            assert not detector.process(frame)
            if i + 1 in (7 * fps, 14 * fps):
                gc.collect()
                held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert held[1] < 1.1 * held[0]
    assert held[1] < 2.8e6
