import sqlite3
from contextlib import closing

import pytest

from streamseg.bus.entries import Attached, EncodedCrop
from streamseg.catalog import store
from streamseg.catalog.store import Catalog
from streamseg.errors import CatalogError
from streamseg.events import FileIndexed
from streamseg.run import Moment, Run
from tests.support.footage import motion_event, track_ended


@pytest.fixture
def catalog(tmp_path):
    with closing(Catalog(tmp_path)) as catalog:
        yield catalog


def add(catalog, *events):
    return catalog.add_events((event, None) for event in events)


def index(catalog, source, run):
    done = Run(run, source).event(
        FileIndexed, Moment(0, 0, None), source, job="j", frames=1, damage=None
    )
    add(catalog, motion_event(0, source, run), done)


def runs(catalog, source=None):
    found = catalog.events(type="motion.started", source=source, limit=99)
    return [event.fields["run"] for event in found]


def test_storing_twice_changes_nothing(catalog):
    ended = track_ended(1)
    for new in ([ended], []):
        catalog.add_crops(
            [(ended, [EncodedCrop(b"jpeg", b"png"), EncodedCrop(b"more", None)], None)]
        )
        assert add(catalog, ended) == new
    (stored,) = catalog.events(limit=9)
    assert stored.fields == ended.model_dump(mode="json")
    assert [(catalog.media / p.path).read_bytes() for p in stored.pictures] == [b"jpeg", b"more"]
    assert sum(path.is_file() for path in catalog.media.rglob("*")) == 3


@pytest.mark.parametrize("source", ["..", "../../x", "/etc/x", "a\\..\\b", "é" * 300, "'; --", ""])
def test_a_source_name_is_only_a_name(catalog, source):
    catalog.add_events([(motion_event(1, source), Attached([b"jpeg"]))])
    (stored,) = catalog.events(source=source, limit=9)
    assert (
        catalog.media / stored.pictures[0].path
    ).resolve().parent.parent == catalog.media / "keyframes"


def test_a_changed_file_replaces_its_results_unless_a_copy_still_has_them(catalog):
    index(catalog, "a.mp4", "old")
    index(catalog, "copy.mp4", "old")
    assert runs(catalog, "copy.mp4") == runs(catalog) == ["old"]
    index(catalog, "a.mp4", "new")
    assert (runs(catalog, "a.mp4"), runs(catalog, "copy.mp4")) == (["new"], ["old"])
    index(catalog, "copy.mp4", "new")
    assert runs(catalog) == ["new"]
    index(catalog, "a.mp4", "old")
    assert runs(catalog, "a.mp4") == ["old"]


def test_a_failed_write_stores_nothing_and_can_be_repeated(catalog):
    (catalog.media / "keyframes").touch()
    batch = [(motion_event(1), None), (motion_event(2), Attached([b"jpeg"]))]
    with pytest.raises(CatalogError):
        catalog.add_events(batch)
    assert catalog.events(limit=9) == []
    (catalog.media / "keyframes").unlink()
    assert len(catalog.add_events(batch)) == 2


def test_a_migration_keeps_the_data_and_an_older_release_leaves_it_alone(tmp_path, monkeypatch):
    with closing(Catalog(tmp_path)) as catalog:
        add(catalog, motion_event(1))
    with monkeypatch.context() as patch:
        patch.setattr(store, "MIGRATIONS", (*store.MIGRATIONS, "CREATE TABLE later (x)"))
        with closing(Catalog(tmp_path)) as catalog:
            assert runs(catalog) == ["run"]
    before = (tmp_path / "catalog.sqlite").read_bytes()
    with pytest.raises(CatalogError, match="newer streamseg"):
        Catalog(tmp_path)
    assert (tmp_path / "catalog.sqlite").read_bytes() == before


def test_a_migration_that_fails_is_undone(tmp_path, monkeypatch):
    version = len(store.MIGRATIONS)
    monkeypatch.setattr(store, "MIGRATIONS", (*store.MIGRATIONS, "DROP TABLE events; nonsense"))
    with pytest.raises(CatalogError):
        Catalog(tmp_path)
    with closing(sqlite3.connect(tmp_path / "catalog.sqlite")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (version,)
        assert db.execute("SELECT count(*) FROM events").fetchone() == (0,)


def test_an_unfinished_analysis_is_retired_by_a_finished_one(catalog):
    add(catalog, motion_event(0, "a.mp4", "interrupted"), motion_event(0, "b.mp4", "running"))
    index(catalog, "a.mp4", "finished")
    assert runs(catalog) == ["running", "finished"]
