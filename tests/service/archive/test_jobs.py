import shutil
import signal
import subprocess
import time
from contextlib import closing

import pytest

from streamseg.catalog.store import Catalog
from tests.support.processes import STREAMSEG, Running, streamseg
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
    assert (result.returncode, ": indexed" in result.stderr) == (0, False)
    assert stored(tmp_path / "data") == events


@pytest.fixture
def video(tmp_path, visits_video):
    """Long enough to interrupt: 340 s and 60 tracks."""
    ffmpeg("-stream_loop", "19", "-i", visits_video, "-c", "copy", tmp_path / "long.mp4")
    return tmp_path / "long.mp4"


def interrupt(video, *options):
    with Running(video.parent, "run", video, "--data", "data", *options) as service:
        eventually(lambda: service.events("track.ended"))
        assert service.stop(signal.SIGINT) == 0


def test_an_interrupted_file_is_released_unfinished_and_resumed(tmp_path, bus, video):
    interrupt(video, *bus)
    unfinished = stored(tmp_path / "data")
    assert not {"shot.ended", "file.indexed", "file.failed"} & {e["type"] for e in unfinished}

    resumed = streamseg("run", video, "--exit-when-done", "--data", tmp_path / "data", *bus)
    assert (resumed.returncode, resumed.stderr.count(": indexed")) == (0, 1)
    assert streamseg("run", video, "--exit-when-done", "--data", tmp_path / "clean").returncode == 0
    by_id = [{e["id"]: e for e in stored(tmp_path / data)} for data in ("data", "clean")]
    assert by_id[0] == by_id[1]
    assert len(stored(tmp_path / "data", "track.clustered")) == 60


def test_a_second_service_on_one_data_folder_is_refused(tmp_path):
    with Running(tmp_path, "run"):
        result = streamseg("run", "--port", 0, cwd=tmp_path)
    assert (result.returncode, "in use by another streamseg" in result.stderr) == (1, True)


def test_a_leftover_job_keeps_its_own_settings(tmp_path, video, visits_video):
    interrupt(video)
    streamseg("run", visits_video, "--fps", 2, "--exit-when-done", "--data", tmp_path / "data")
    ends = {e["source"]: e["offset_s"] for e in stored(tmp_path / "data", "file.indexed")}
    assert ends == {str(video): 339.9, str(visits_video): 84.5}


def test_an_interrupted_analysis_gives_way_to_one_with_new_settings(tmp_path, video):
    interrupt(video)
    streamseg("run", video, "--fps", 12, "--exit-when-done", "--data", tmp_path / "data")
    (indexed,) = stored(tmp_path / "data", "file.indexed")
    assert {event["run"] for event in stored(tmp_path / "data")} == {indexed["run"]}


def test_jobs_lost_with_redis_are_issued_again(tmp_path, redis_server, video, film_video):
    options = "--redis", redis_server.url, "--threads", 1, "--exit-when-done", "--data", "data"
    with Running(tmp_path, "run", video, film_video, *options) as service:
        eventually(lambda: service.events("track.ended"))
        redis_server.kill()
        redis_server.start()
        assert service.process.wait(120) == 0
    assert len(stored(tmp_path / "data", "file.indexed")) == 2


def test_a_failure_counts_when_another_process_keeps_the_catalogue(tmp_path, redis_server):
    (tmp_path / "bad.mp4").touch()
    with Running(tmp_path, "serve", "--redis", redis_server.url) as serve:
        options = "--redis", redis_server.url, "--exit-when-done", "--data", "other"
        assert streamseg("run", "bad.mp4", *options, cwd=tmp_path).returncode == 1
        assert len(serve.events("file.failed")) == 1


def test_a_file_still_being_copied_is_indexed_whole(tmp_path, visits_video):
    content = visits_video.read_bytes()
    command = [STREAMSEG, "run", "copy.mp4", "--exit-when-done", "--data", "data"]
    with (tmp_path / "copy.mp4").open("wb", buffering=0) as file:
        process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE)
        process.stderr.close()  # nobody reads its log, which must do no harm either
        for start in range(0, len(content), step := len(content) // 50):
            file.write(content[start : start + step])
            time.sleep(0.1)
    assert process.wait(120) == 0
    assert [e["frames"] for e in stored(tmp_path / "data", "file.indexed")] == [170]
