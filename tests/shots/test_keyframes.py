import cv2
import numpy as np

from tests.shots.clips import BLACK, WHITE, detect, frames_of, join, take


def test_a_keyframe_is_its_own_frame_and_outside_the_transitions():
    clip = join(take("beach"), take("forest", 60), 20, lambda a, b, share: a + (b - a) * share)
    frames = frames_of(np.concatenate([clip, take("street", 3), take("desert")]))
    ended = detect(frames)
    for e, clear in zip(ended, [(0, 20), (40, 80), (80, 83), (83, 123)], strict=True):
        assert e.shot.key_frame in range(*clear)
        assert e.key_planes is frames[e.shot.key_frame].planes


def test_a_keyframe_shows_where_a_long_shot_dwells():
    pan = take("forest", 75, pan=True)
    [ended] = detect(frames_of(np.concatenate([pan[:20], pan[[20] * 300], pan[20:]])))
    assert 15 <= ended.shot.key_frame <= 325


def test_a_keyframe_is_sharp():
    clip = take("forest", 75)
    for i in [*range(45), *range(60, 75)]:
        clip[i, 0] = cv2.GaussianBlur(clip[i, 0], (0, 0), 1.2)
    [ended] = detect(frames_of(clip))
    assert 45 <= ended.shot.key_frame < 60


def test_a_keyframe_is_neither_black_nor_a_flash():
    gain = np.interp(np.arange(75), [30, 45], [0, 1])[:, None, None, None]
    clip = BLACK + (take("beach", 75) - BLACK) * gain
    clip[60] = (clip[60] + WHITE) / 2
    [ended] = detect(frames_of(clip))
    assert ended.shot.key_frame >= 43 and ended.shot.key_frame != 60


def test_a_black_video_still_has_a_keyframe():
    frames = frames_of(take("beach") * 0 + BLACK)
    [ended] = detect(frames)
    assert np.array_equal(ended.key_planes, frames[ended.shot.key_frame].planes)


def test_a_long_shot_that_changes_has_several_keyframes():
    pan = take("forest", 75, pan=True)
    frames = frames_of(np.concatenate([pan[[0] * 125], pan, pan[[-1] * 125]]))
    [ended] = detect(frames)
    first, *_, last = ended.shot.key_frames
    assert first < 125 < 150 < last and ended.shot.key_frame in ended.shot.key_frames
    assert all(ended.keyframes[i] is frames[i].planes for i in ended.shot.key_frames)


def test_a_brief_pan_and_a_long_steady_view_have_one_keyframe():
    for clip in take("forest", 75, pan=True), take("street", 75).repeat(5, axis=0):
        [ended] = detect(frames_of(clip))
        assert ended.shot.key_frames == (ended.shot.key_frame,)
