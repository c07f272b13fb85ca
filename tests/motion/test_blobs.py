import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from streamseg.motion.blobs import find_blobs
from streamseg.motion.tracker import Tracker

BOXES = st.lists(st.tuples(*[st.integers(0, 60)] * 2, *[st.integers(1, 25)] * 2), max_size=8)


def mask_of(boxes):
    mask = np.zeros((64, 64), np.uint8)
    for box in boxes:
        cv2.rectangle(mask, box, 255, -1)
    return mask


@given(BOXES)
def test_blobs_cover_the_connected_components(boxes):
    mask = mask_of(boxes)
    blobs = find_blobs(mask, 0)
    assert len(blobs) >= ndimage.label(ndimage.binary_fill_holes(mask), np.ones((3, 3)))[1]
    for blob in blobs:
        mask[blob.top : blob.bottom, blob.left : blob.right] = 0
    assert not mask.any()


def test_two_heads_make_two_blobs_and_a_lorry_with_a_cab_stays_one():
    pair = mask_of([(10, 16, 24, 34), (13, 10, 6, 6), (25, 10, 6, 6)])
    lorry = mask_of([(5, 30, 50, 20), (5, 20, 12, 10), (22, 18, 33, 12)])
    assert (len(find_blobs(pair, 0)), len(find_blobs(lorry, 0))) == (2, 1)


@settings(max_examples=60)
@given(st.lists(st.tuples(BOXES, st.floats(0.001, 3)), max_size=20))
def test_any_masks_leave_the_tracker_sound(frames):
    tracker, planes, offset_s, ended = Tracker(4), np.full((3, 64, 64), 99, np.uint8), 0, []
    for boxes, step_s in frames:
        offset_s += step_s
        ended += tracker.update(mask_of(boxes), planes, offset_s)
        for track in tracker.tracks:
            track.confirmed = track.sightings > 1
            assert np.isfinite([*track.place, track.vx, track.vy]).all()
            assert min(track.width, track.height) > 0
    assert len(set(ended + tracker.tracks)) == len(ended + tracker.tracks)
