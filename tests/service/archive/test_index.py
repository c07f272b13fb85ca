import shutil
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from streamseg.bus.embedded import EmbeddedBus
from streamseg.bus.entries import job_entry
from streamseg.bus.jobs import MAX_DEATHS, record
from streamseg.bus.protocol import Batch
from streamseg.catalog.store import Catalog
from streamseg.config import Folder
from streamseg.config.dating import date_in
from streamseg.service.archive.listing import list_videos
from streamseg.service.archive.planning import Root, plan
from tests.support.processes import Running, streamseg
from tests.support.programs import ffmpeg
from tests.support.servers import eventually

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.fixture
def archive(tmp_path):
    (tmp_path / "archive").mkdir()
    return tmp_path / "archive"


def files(archive):
    with closing(Catalog(archive.parent / "data")) as catalog:
        return {
            Path(f.source).relative_to(archive.parent).as_posix(): f.missing
            for f in catalog.files(limit=99)
        }


def index(archive, *options):
    return streamseg("index", archive, "--data", archive.parent / "data", *options)


def stored(archive, type):
    with closing(Catalog(archive.parent / "data")) as catalog:
        return [event.fields for event in catalog.events(type=type, limit=999)]


def test_what_is_listed(archive):
    names = "10.MP4 9.mkv a/b.ts a/b.txt a/._b.ts @eaDir/x.mp4 #recycle/x.mp4 old/x.mp4 raw.001"
    for name in names.split():
        (archive / name).parent.mkdir(exist_ok=True)
        (archive / name).touch()

    (archive / "app.ts").write_text("export const x = 1;")

    def listed(**patterns):
        listing = list_videos(Folder(path=archive, **patterns))
        return [path.relative_to(archive).as_posix() for path in listing.videos], listing.skipped

    assert listed() == (["9.mkv", "10.MP4", "a/b.ts", "old/x.mp4"], 6)
    assert listed(exclude=["old/", "a/*"]) == (["9.mkv", "10.MP4"], 8)
    assert listed(include=["*.mp4", "raw.*"], exclude="old")[0] == ["10.MP4", "raw.001"]


@pytest.mark.parametrize(
    ("name", "pattern", "utc"),
    [
        ("cam12_20270102_093000.mp4", "%Y%m%d_%H%M%S", (2027, 1, 2, 8, 30)),
        ("2027-07-02/09/30.00.mp4", "%Y-%m-%d/%H/%M.%S", (2027, 7, 2, 7, 30)),
        ("99999999_20270102.mp4", "%Y%m%d", (2027, 1, 1, 23, 0)),
        ("rec(1798882200123).ts", "(%s", (2027, 1, 2, 9, 30)),
        ("20261025_023000.mp4", "%Y%m%d_%H%M%S", (2026, 10, 25, 1, 30)),  # the second half past two
        ("holiday.mp4", "%Y%m%d", None),
    ],
)
def test_dates_in_names(name, pattern, utc):
    modified = datetime(2026, 10, 25, 1, 40, tzinfo=UTC).timestamp()
    assert date_in(name, pattern, BERLIN, modified) == (utc and datetime(*utc, tzinfo=UTC))


def test_a_watched_archive_follows_every_change(archive, visits_video, film_video):
    shutil.copy(visits_video, archive / "a.mp4")
    with Running(archive.parent, "index", archive, "--watch") as service:

        def wait_for(**missing):
            def listed():
                items = service.get("/api/files").json()["items"]
                return {item["source"][-5]: item["missing"] for item in items}

            eventually(lambda: listed() == missing, 25)  # sooner than the regular scan

        def sources(type):
            return [event["source"][-5] for event in service.events(type)]

        eventually(lambda: service.events("file.indexed"))
        (archive / "a.mp4").rename(archive / "b.mp4")
        wait_for(b=False)
        assert service.metric("frames_decoded_total") == 170
        assert sources("track.ended") == ["b", "b", "b"]

        shutil.copy(film_video, archive / "b.mp4")
        eventually(lambda: [e for e in service.events("file.indexed") if e["frames"] == 360])
        assert len(service.events("shot.ended", str(archive / "b.mp4"))) == 6
        (archive / "b.mp4").rename(archive.parent / "away.mp4")
        wait_for(b=True)
        assert sources("shot.ended").count("b") == 6
        (archive.parent / "away.mp4").rename(archive / "b.mp4")
        wait_for(b=False)
        assert service.metric("frames_decoded_total") == 170 + 360
    assert list(archive.iterdir()) == [archive / "b.mp4"]


@pytest.mark.parametrize(
    ("names", "tracks"), [((0, 6, 12), 3), ((0, 30, 36), 4)], ids=["joined", "gap"]
)
def test_a_walk_across_two_segments_is_one_track(archive, visits_video, names, tracks):
    options = "-c", "copy", "-f", "segment", "-segment_time", "6", "-reset_timestamps", "1"
    ffmpeg("-i", visits_video, *options, archive / "%d.mp4")
    for number, second in enumerate(names):
        (archive / f"{number}.mp4").rename(archive / f"yard_20270102_0930{second:02}.mp4")
    dating = "--time-pattern", "%Y%m%d_%H%M%S", "--timezone", "Europe/Berlin"
    assert index(archive, "--one-camera", *dating).returncode == 0
    ended = sorted(stored(archive, "track.ended"), key=lambda event: event["time"])
    if tracks == 3:
        assert len(ended) == 3
        assert ended[0]["source"].endswith("093000.mp4")
        assert (
            ended[0]["start_frame"] < 60 < 80 < ended[0]["end_frame"],
            ended[0]["box"][0] > 550,
        ) == (True, True)
        assert ended[0]["time"].startswith("2027-01-02T08:30:08")
        (archive / "yard_20270102_093000.mp4").unlink()  # as a recorder drops its oldest
        assert ": indexed" not in index(archive, "--one-camera", *dating).stderr
    else:
        assert len(ended) >= tracks


def test_a_file_that_kills_its_workers_fails_in_the_end(archive, visits_video):
    path = shutil.copy(visits_video, archive / "a.mp4")
    ((_, job),) = plan(Root(None, Folder(path=archive)), {path: path.stat()})
    with closing(EmbeddedBus(archive.parent / "data/queue.sqlite")) as bus:
        bus.commit(Batch([job_entry(job)], state=record(job, "open", MAX_DEATHS)))
    assert [index(archive).returncode for _ in range(2)] == [1, 1]
    assert "died" in stored(archive, "file.failed")[0]["cause"]


def test_a_killed_run_resumes_with_nothing_missing_or_doubled(archive, visits_video):
    for loops in (1, 2, 3):
        ffmpeg(
            "-stream_loop", str(loops), "-i", visits_video, "-c", "copy", archive / f"{loops}.mp4"
        )
    with Running(archive.parent, "index", archive, "--data", "data") as service:
        eventually(lambda: service.events("track.ended"))
    assert index(archive).returncode == 0
    counts = [len(stored(archive, t)) for t in ("file.indexed", "track.ended", "track.clustered")]
    assert counts == [3, 27, 27]


def test_the_default_data_folder_is_kept_out_of_the_archive(archive):
    result = streamseg("index", ".", cwd=archive)
    assert (result.returncode, "--data" in result.stderr, list(archive.iterdir())) == (2, True, [])


def test_a_moved_folder_a_narrower_pattern_and_a_file_gone_bad(archive, visits_video, film_video):
    (archive / "sub").mkdir()
    shutil.copy(visits_video, archive / "a.mp4")
    shutil.copy(film_video, archive / "sub/b.mp4")
    assert "2 indexed" in index(archive, archive / "sub", "--one-camera").stderr

    moved = archive.rename(archive.parent / "moved")
    assert ": indexed" not in index(moved, "--one-camera").stderr
    assert files(moved) == {"moved/a.mp4": False, "moved/sub/b.mp4": False}

    (moved / "a.mp4").write_bytes(b"junk" * 99)
    assert index(moved, "--include", "a*").returncode == 1
    assert files(moved) == {"moved/sub/b.mp4": False}
    assert {event["source"][-5:] for event in stored(moved, "shot.ended")} == {"b.mp4"}


def test_a_restarted_worker_does_not_decode_its_folder_again(archive, redis_server, visits_video):
    shutil.copy(visits_video, archive)
    for frames in (170, 0):
        with Running(
            archive.parent, "worker", "stream", archive, "--redis", redis_server.url
        ) as worker:
            eventually(
                lambda: (
                    worker.metric("events_total", type="file.indexed")
                    or worker.metric("files", state="indexed")
                )
            )
            assert worker.metric("frames_decoded_total") == frames
