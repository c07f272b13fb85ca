import shutil
import signal
from contextlib import closing

import pytest

from streamseg.catalog.store import Catalog
from tests.support.processes import Running, streamseg
from tests.support.programs import ffmpeg
from tests.support.servers import eventually


@pytest.fixture(params=["embedded", "redis"])
def bus(request):
    return (
        []
        if request.param == "embedded"
        else ["--redis", request.getfixturevalue("redis_server").url]
    )


def stored(data, type=None):
    with closing(Catalog(data)) as catalog:
        return [event.fields for event in catalog.events(type=type, limit=10_000)]


def test_a_batch_is_stored_once_and_a_bad_file_stops_nothing(tmp_path, bus, visits_video):
    (folder := tmp_path / "in").mkdir()
    shutil.copy(visits_video, folder / "a\udcff 100%.MP4")
    (folder / "notes.txt").write_text("not a video")
    (folder / "._clutter.mp4").write_text("not a video")
    (folder / "broken.mp4").touch()
    command = "run", folder, "--exit-when-done", "--data", tmp_path / "data", *bus

    result = streamseg(*command)
    assert result.returncode == 1
    (complaint,) = (line for line in result.stderr.splitlines() if "broken.mp4" in line)
    assert complaint.endswith("the file is empty")
    events = stored(tmp_path / "data")
    types = [event["type"] for event in events]
    expected = {"track.ended": 3, "track.clustered": 3, "file.indexed": 1, "file.failed": 1}
    assert {type_: types.count(type_) for type_ in expected} == expected

    (folder / "broken.mp4").unlink()
    result = streamseg(*command)
    assert (result.returncode, "indexed" in result.stderr) == (0, False)
    assert stored(tmp_path / "data") == events


def test_an_interrupted_file_is_released_unfinished_and_resumed(tmp_path, bus, visits_video):
    video = tmp_path / "long.mp4"
    ffmpeg("-stream_loop", "19", "-i", visits_video, "-c", "copy", video)
    with Running(tmp_path, "run", video, "--data", "data", *bus) as service:
        eventually(lambda: service.events("track.ended"))
        assert service.stop(signal.SIGINT) == 0
    unfinished = stored(tmp_path / "data")
    assert not {"shot.ended", "file.indexed", "file.failed"} & {e["type"] for e in unfinished}

    resumed = streamseg("run", video, "--exit-when-done", "--data", tmp_path / "data", *bus)
    assert (resumed.returncode, resumed.stderr.count("indexed")) == (0, 1)
    assert streamseg("run", video, "--exit-when-done", "--data", tmp_path / "clean").returncode == 0
    by_id = [{e["id"]: e for e in stored(tmp_path / data)} for data in ("data", "clean")]
    assert by_id[0] == by_id[1]
    assert len(stored(tmp_path / "data", "track.clustered")) == 60


def test_a_second_service_on_one_data_folder_is_refused(tmp_path):
    with Running(tmp_path, "run"):
        result = streamseg("run", "--port", 0, cwd=tmp_path)
    assert (result.returncode, "in use by another streamseg" in result.stderr) == (1, True)
