from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamseg.video.timestamps import Timeline, mend_strays, sort_stamps


def repaired(stamps, max_gap_s=100):
    timeline = Timeline(max_gap_s)
    mended = sort_stamps(mend_strays(enumerate(stamps), 1), 4, 1)
    return [timeline.place(stamp, 1) for _, stamp in mended]


@pytest.mark.parametrize(
    ("stamps", "offsets"),
    [
        ([50, 51, 52], [0, 1, 2]),
        ([0, 0.5, 7, 7.25], [0, 0.5, 7, 7.25]),
        ([None, None, None], [0, 1, 2]),
        ([None, 31, None, 33], [0, 1, 2, 3]),
        ([1, 2, 3, 5, 4, 6, 8, 7], [0, 1, 2, 3, 4, 5, 6, 7]),
        ([20, 21, 22, 0, 1, 2], [0, 1, 2, 3, 4, 5]),
        ([0, 1, 5000, 5001], [0, 1, 2, 3]),
        ([0, 0, 0, 0], [0, 1, 2, 3]),
        ([0, 1, 1, 2, 3, 4], [0, 1, 2, 2.5, 3, 4]),
    ],
    ids=["late", "variable", "none", "some", "shuffled", "restart", "leap", "constant", "repeat"],
)
def test_stamps_are_repaired(stamps, offsets):
    assert repaired(stamps) == pytest.approx(offsets)


@pytest.mark.parametrize("stray", [36_000, 50, -900])
def test_one_wild_stamp_moves_no_other(stray):
    assert repaired([0, 1, 2, stray, 4, 5, 20], max_gap_s=1e9) == [0, 1, 2, 3, 4, 5, 20]


@given(st.lists(st.none() | st.floats(-1e5, 1e5) | st.integers(0, 20), min_size=1))
def test_any_stamps_give_times_that_start_at_zero_and_increase(stamps):
    offsets = repaired(stamps)
    assert offsets[0] == 0
    assert all(before < after for before, after in pairwise(offsets))
    assert [item for item, _ in sort_stamps(enumerate(stamps), 4, 1)] == list(range(len(stamps)))
