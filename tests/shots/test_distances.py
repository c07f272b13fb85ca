from collections import Counter

import cv2
import numpy as np
import pytest
from scipy import ndimage

from streamseg.shots import distances, kernels
from tests.shots.clips import BLACK, sample_of, take


@pytest.fixture(scope="module")
def beach():
    return sample_of(take("beach")[0])


@pytest.fixture(scope="module")
def forest():
    return sample_of(take("forest")[0])


@pytest.mark.parametrize("name", distances.DISTANCES)
def test_runs_from_zero_for_the_same_picture_to_at_most_one(name, beach, forest):
    distance = distances.DISTANCES[name]
    assert distance(beach, beach) == pytest.approx(0, abs=1e-5)
    assert 0.05 < distance(beach, forest) <= 1
    assert 0 <= distance(sample_of(np.zeros((3, 9, 9))), sample_of(np.full((3, 9, 9), 255))) <= 1


def test_a_thumbnail_is_the_mean_of_each_cell():
    planes = np.random.default_rng(0).integers(0, 256, (3, 180, 448), np.uint8)
    expected = planes.reshape(3, 36, 5, 64, 7).mean(axis=(2, 4))
    assert abs(sample_of(planes).thumbnail - expected).max() <= 0.5


def test_frame_distance_is_the_mean_absolute_difference(beach, forest):
    expected = abs(beach.thumbnail.astype(float) - forest.thumbnail).mean() / 255
    assert distances.frame_distance(beach, forest) == pytest.approx(expected)


def test_histogram_distance_is_one_less_the_intersection(beach, forest):
    def counts(sample):
        y, u, v = sample.thumbnail.reshape(3, -1).astype(int)
        chroma = (np.clip((plane - 92) // 9, 0, 7) for plane in (u, v))
        return Counter(zip(y * 10 // 256, *chroma, strict=True))

    shared = (counts(beach) & counts(forest)).total() / (36 * 64)
    assert distances.histogram_distance(beach, forest) == pytest.approx(1 - shared)


def test_histogram_distance_ignores_where_things_are(beach):
    shuffled = np.random.default_rng(0).permutation(beach.thumbnail.reshape(3, -1), axis=1)
    assert distances.histogram_distance(beach, sample_of(shuffled.reshape(3, 36, 64))) == 0


def test_blocks_match_where_opencv_finds_the_best_correlation():
    rng = np.random.default_rng(0)
    source, target = rng.normal(size=(2, kernels.MATCHED_HEIGHT, 64)).astype(np.float32)
    moved = distances.align(source, target)
    padded = np.pad(source, ((4, 4), (6, 6)), mode="edge")
    for top in range(0, kernels.MATCHED_HEIGHT, 9):
        for left in range(0, 64, 8):
            block, area = np.s_[top : top + 9, left : left + 8], padded[top:, left:][:17, :20]
            scores = cv2.matchTemplate(area, target[block], cv2.TM_CCORR_NORMED)
            x, y = cv2.minMaxLoc(scores)[3]
            assert np.array_equal(moved[block], area[y : y + 9, x : x + 8])


def test_block_distance_forgives_motion_and_light(beach, forest):
    moved = sample_of(np.roll(forest.thumbnail, (1, 3), axis=(1, 2)))
    dimmed = sample_of(BLACK + (forest.thumbnail - BLACK) / 2)
    assert distances.block_distance(forest, moved) < 0.15
    assert distances.block_distance(forest, dimmed) < 0.1
    assert distances.block_distance(forest, beach) > 0.4


def test_edge_distance_is_the_share_of_edges_far_from_any_other(beach, forest):
    old, new = distances.edges(beach) > 0, distances.edges(forest) > 0
    entering = (ndimage.distance_transform_cdt(~old)[new] > 1).mean()
    leaving = (ndimage.distance_transform_cdt(~new)[old] > 1).mean()
    assert distances.edge_distance(beach, forest) == pytest.approx(max(entering, leaving))


def test_any_tone_curve_is_relighting(beach, forest):
    burnt_out = sample_of(np.minimum(forest.thumbnail * 2.0, 235))
    assert distances.relighting(forest, burnt_out) > 0.95
    assert distances.relighting(forest, beach) < 0.6
