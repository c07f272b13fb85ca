import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamseg.cluster import OnlineClusters


@given(st.lists(st.integers(0, 7), min_size=1, max_size=60), st.integers(0, 60))
def test_separate_groups_are_found_in_any_order_and_across_a_restart(groups, restart_at):
    noise = np.random.default_rng(0).normal(0, 0.03, (len(groups), 8))
    clusters, saved, found = OnlineClusters(8, radius=0.5, capacity=20), {}, []
    for index, point in enumerate(np.eye(8)[groups] + noise):
        if index == restart_at:
            clusters = OnlineClusters(8, radius=0.5, capacity=20, saved=saved)
        found.append(cluster := clusters.assign(point, str(index)).cluster)
        saved[cluster] = clusters.save(cluster)
    assert found == [str(groups.index(group)) for group in groups]


def test_the_cluster_longest_unused_makes_room():
    clusters = OnlineClusters(1, radius=0.5, capacity=2)
    results = [
        clusters.assign(np.array([x]), name)
        for x, name in zip((0, 5, 0, 9, 0), "abcde", strict=True)
    ]
    assert [r.cluster for r in results] == list("abada")
    assert [r.forgotten for r in results] == [None, None, None, "b", None]
    assert len(clusters) == 2


@pytest.mark.parametrize("point", [[1.0], [1.0, np.nan]])
def test_a_bad_point_is_refused(point):
    with pytest.raises(ValueError, match=r"shape \(2,\)"):
        OnlineClusters(2, radius=1, capacity=2).assign(np.array(point), "a")
