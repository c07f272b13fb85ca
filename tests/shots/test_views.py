import numpy as np

from streamseg.appearance.view import describe_view
from streamseg.shots.sample import Sample
from streamseg.shots.views import MAX_VIEWS, ViewCollector
from tests.shots.clips import detect, frames_of, sample_of, take


def test_every_frame_is_near_a_view_from_its_own_shot():
    clip = np.concatenate([take("forest", 75, pan=True), take("beach")[[0] * 40]])
    pan, still = detect(frames_of(clip))
    assert len(pan.description.frames) > 1 and pan.description.frames.max() < 75
    assert list(still.description.frames) == [75]
    vectors = np.array([describe_view(sample_of(planes).thumbnail) for planes in clip[:75]])
    assert (vectors @ pan.description.vectors().T).max(axis=1).min() > 0.8


def test_a_shot_that_never_stops_changing_has_bounded_views_from_all_of_it():
    collector, random = ViewCollector(), np.random.default_rng(0)
    for index in range(3 * MAX_VIEWS):
        sample = Sample(index, index, random.integers(16, 235, (3, 36, 64), np.uint8), step=50)
        collector.add(sample)
    frames = collector.take(sample).frames
    assert len(frames) <= MAX_VIEWS and frames[0] == 0 and frames[-1] > 2 * MAX_VIEWS
