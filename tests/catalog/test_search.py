"""Search over a catalogue that is filled by hand."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import cv2
import numpy as np
import pytest

import streamseg
from streamseg.appearance.description import VIEWS, Description, Space
from streamseg.appearance.view import describe_view
from streamseg.bus.entries import Attached, event_entry, read_event
from streamseg.catalog.schema import BLOCK_ROWS, FILE_NAME
from streamseg.catalog.store import Catalog
from streamseg.events import FileIndexed, ShotEnded
from streamseg.run import Moment, Run
from streamseg.video.picture import Picture

NOON = datetime(2027, 1, 31, 12, tzinfo=UTC)


def picture(seed):
    return cv2.resize(np.random.default_rng(seed).integers(30, 255, (9, 16, 3), np.uint8), (64, 36))


def shot(run, number, seed, space=VIEWS):
    """Ten seconds long; a camera's are dated from noon."""
    start, end = 10 * number, 10 * number + 10
    at = Moment(end, end, run.epoch and NOON + timedelta(seconds=end))
    span = {"start_frame": start, "end_frame": end, "start_s": start, "end_s": end}
    event = run.event(ShotEnded, at, **span, key_frame=start, key_frames=[start], transition=None)
    vector = describe_view(Picture.from_bgr(picture(seed)).shrunk(10**6))
    return event, Attached((), Description.of(space, np.array([start]), vector[None]))


def index(catalog, run, seeds, *, finished=True):
    entries = [shot(run, number, seed) for number, seed in enumerate(seeds)]
    done = run.event(FileIndexed, Moment(0, 0, None), run.source, job="j", frames=1, damage=None)
    catalog.add_events(entries + [(done, None)] * (finished and not run.epoch))


def found(catalog, seed, **filters):
    matches = streamseg.search(picture(seed), data=catalog.folder, **filters)
    return [(m.path, m.start_frame, m.missing) for m in matches if m.score > 0.95]


def groups(catalog, **filters):
    listed = streamseg.find_duplicates(data=catalog.folder, **filters)
    return [[(s.path, s.start_frame) for s in group.shots] for group in listed]


@pytest.fixture
def catalog(tmp_path):
    with closing(Catalog(tmp_path / "a #1?")) as catalog:
        yield catalog


def test_a_shot_stored_twice_is_found_once_and_without_a_reload(catalog):
    assert found(catalog, 2) == groups(catalog) == []
    for _ in range(2):
        index(catalog, Run("r", "a.mp4"), [1, 2, 3])
        assert found(catalog, 2) == [("a.mp4", 10, False)]


def test_only_the_analysis_that_a_path_points_to_is_served(catalog):
    index(catalog, Run("old", "a.mp4"), [1, 2])
    index(catalog, Run("new", "a.mp4"), [2], finished=False)
    assert found(catalog, 2) == [("a.mp4", 10, False)]
    index(catalog, Run("new", "a.mp4"), [2])
    assert (found(catalog, 1), found(catalog, 2)) == ([], [("a.mp4", 0, False)])


def test_a_match_follows_copies_renames_and_deletions(catalog):
    index(catalog, Run("r", "in/a"), [1])
    index(catalog, Run("r", "in/b"), [])
    assert found(catalog, 1) == [("in/a", 0, False), ("in/b", 0, False)]
    assert groups(catalog) == [[("in/a", 0), ("in/b", 0)]]
    catalog.mark_missing("in/", lambda source: source != "in/b")
    assert (found(catalog, 1), groups(catalog)) == ([("in/b", 0, False)], [])
    catalog.mark_missing("in/", lambda _: True)
    assert found(catalog, 1) == [("in/a", 0, True)]


def test_filters_reach_past_a_full_shortlist(catalog):
    index(catalog, Run("a", "films/a.mp4"), [1])
    index(catalog, Run("d", "door", epoch=1), [1] * 3)
    index(catalog, Run("y", "yard", epoch=1), [1] * (BLOCK_ROWS + 10))
    for source in "films", "films/", "films/a.mp4":
        assert found(catalog, 1, source=source) == [("films/a.mp4", 0, False)]
    assert found(catalog, 1, source="film") == found(catalog, 1, kind="object") == []
    period = {"since": "2027-01-31T13:00:10+01:00", "until": datetime.fromisoformat("2027-01-31")}
    with pytest.raises(streamseg.SettingsError, match="until"):
        found(catalog, 1, **period)
    period["until"] = "2027-01-31T12:00:15"
    assert sorted(found(catalog, 1, **period)) == [("door", 10, False), ("yard", 10, False)]


def test_a_deleted_event_leaves_its_packed_block(catalog):
    index(catalog, Run("d", "door", epoch=1), [1])
    index(catalog, Run("a", "a.mp4"), range(2, BLOCK_ROWS + 10))
    assert found(catalog, 1) == [("door", 0, False)]
    with closing(sqlite3.connect(catalog.folder / FILE_NAME)) as db, db:
        assert db.execute("SELECT count(items) FROM blocks").fetchone() == (1,)
        db.execute("DELETE FROM events WHERE source = 'door'")
    assert (found(catalog, 1), found(catalog, 2)) == ([], [("a.mp4", 0, False)])


def test_duplicates_are_across_files_only(catalog):
    index(catalog, Run("a", "a.mp4"), [1, 2, 3, 3])
    index(catalog, Run("b", "b.mp4"), [4, 1])
    index(catalog, Run("c", "c.mp4"), [1, 4])
    index(catalog, Run("d", "door", epoch=1), [2])
    first, second = [("a.mp4", 0), ("b.mp4", 10), ("c.mp4", 0)], [("b.mp4", 0), ("c.mp4", 10)]
    assert groups(catalog) == [first, second]
    assert groups(catalog, source="a.mp4") == groups(catalog, limit=1) == [first]


def test_a_description_travels_on_the_bus_unless_its_version_is_another():
    event, attached = shot(Run("r", "a.mp4"), 0, 1)
    sent = Attached([b"main", b"more"], attached.description)
    assert read_event(event_entry(event, sent).fields) == (event, sent)
    newer = shot(Run("r", "a.mp4"), 0, 1, Space("views-99", VIEWS.dimensions, VIEWS.coarse))
    assert read_event(event_entry(*newer).fields)[1].description is None
