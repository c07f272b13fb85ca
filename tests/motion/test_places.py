import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamseg.demo.scene import Scene, crossing
from streamseg.motion.places import Crossed, Entered, Places
from streamseg.motion.settings import MotionSettings
from tests.support.footage import analyze_scene, events_of

BAND = [[0.4, 0.5], [0.6, 0.5], [0.6, 1], [0.4, 1]]
DOWNWARD = {"start": [0.5, 0.5], "end": [0.5, 1]}


def changes(points, **settings):
    places = Places(MotionSettings.model_validate(settings))
    moves = [c for second, point in enumerate(points) for c in places.move(point, second)]
    return moves + list(places.vanish(len(points)))


def test_zones_and_lines_on_a_walk_there_and_back():
    actors = crossing("red-coat", 1, 6, 0.7), crossing("green-hiker", 8, 6, 0.7, leftward=True)
    zones = {"band": {"polygon": BAND, "dwell_s": 0.5}, "slow": {"polygon": BAND, "dwell_s": 3}}
    lines = {"gate": DOWNWARD, "above": {"start": [0.5, 0], "end": [0.5, 0.6]}}
    steps = analyze_scene(
        Scene("yard", duration_s=15, actors=actors), motion={"zones": zones, "lines": lines}
    )
    crossed, zoned = events_of(steps, "line."), events_of(steps, "zone.")
    assert [(e.line, e.direction) for e in crossed] == [("gate", "left"), ("gate", "right")]
    assert [e.offset_s for e in crossed] == pytest.approx([4, 11], abs=0.3)
    assert [(e.type, e.zone) for e in zoned] == 2 * [
        ("zone.entered", "band"),
        ("zone.left", "band"),
    ]
    assert zoned[1].dwell_s == pytest.approx(1.1, abs=0.3)


def test_standing_on_an_edge_counts_once():
    sway = [(0.3, 0.7), *[(0.5 + 0.005 * (-1) ** n, 0.7) for n in range(9)], (0.7, 0.7)]
    assert changes(sway, lines={"gate": DOWNWARD}) == [Crossed("gate", rightward=False)]
    on_edge = [(x - 0.1, y) for x, y in sway[:-1]]
    assert len(changes(on_edge, zones={"band": {"polygon": BAND}})) == 2


def test_walking_round_the_end_of_a_line_is_no_crossing():
    assert changes([(0.3, 0.7), (0.3, 0.2), (0.7, 0.2), (0.7, 0.7)], lines={"gate": DOWNWARD}) == []


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1))), st.integers(0, 3))
def test_every_entry_is_followed_by_one_exit(points, dwell_s):
    found = changes(points, zones={"band": {"polygon": BAND, "dwell_s": dwell_s}})
    assert [isinstance(change, Entered) for change in found] == [True, False] * (len(found) // 2)
    assert all(left.dwell_s >= dwell_s for left in found[1::2])


def test_a_line_along_the_bottom_of_the_picture_is_crossed():
    sill = {"start": [0, 0.995], "end": [1, 0.995]}
    assert changes([(0.5, 0.9), (0.5, 1)], lines={"sill": sill}) == [
        Crossed("sill", rightward=True)
    ]


def test_a_crossing_long_before_a_track_is_confirmed_is_reported():
    scene = Scene(
        "yard", size=(320, 180), fps=25, duration_s=22, actors=(crossing("red-coat", 1, 20, 0.7),)
    )
    lines = {"gate": {"start": [0.1, 0], "end": [0.1, 1]}}
    assert (
        len(events_of(analyze_scene(scene, motion={"min_duration_s": 15, "lines": lines}), "line."))
        == 1
    )
