import cv2
import pytest
from hypothesis import settings

from streamseg.demo.encode import write_video
from streamseg.demo.samples import FILM
from tests.support.footage import VISITS
from tests.support.servers import RedisServer, RtspServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
cv2.setNumThreads(1)


@pytest.fixture(scope="session")
def visits_video(tmp_path_factory):
    path = tmp_path_factory.mktemp("footage") / "visits.mp4"
    write_video(VISITS, path)
    return path


@pytest.fixture(scope="session")
def film_video(tmp_path_factory):
    path = tmp_path_factory.mktemp("footage") / "film.mp4"
    write_video(FILM, path)
    return path


@pytest.fixture
def redis_server(tmp_path):
    with RedisServer(tmp_path) as server:
        yield server


@pytest.fixture
def rtsp_server(tmp_path):
    with RtspServer(tmp_path) as server:
        yield server
