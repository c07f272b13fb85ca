import http.client
from contextlib import closing

import pytest

from streamseg.bus.entries import Attached
from streamseg.catalog.store import Catalog
from tests.support.footage import motion_event
from tests.support.processes import Running, streamseg

SOURCES = "door", "a&b=c é/'%"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    with closing(Catalog(folder / "data")) as catalog:
        catalog.add_events(
            (motion_event(n, SOURCES[n % 2]), Attached([b"jpeg %d" % n])) for n in range(25)
        )
    with Running(folder, "run", "--data", "data") as service:
        yield service


def test_pages_follow_one_another_and_the_cursor_waits_at_the_end(service):
    frames, query = [], {"source": SOURCES[1], "type": "motion.started", "limit": 5, "after": ""}
    while (page := service.get("/api/events", params=query).json())["items"]:
        frames += [item["frame"] for item in page["items"]]
        query["after"] = page["next"]
    assert frames == list(range(1, 25, 2))
    assert page["next"] == query["after"]


def test_pictures_are_served_at_the_address_given(service):
    response = service.get(service.events()[1]["pictures"][0]["url"])
    assert (response.content, response.headers["content-type"]) == (b"jpeg 1", "image/jpeg")


@pytest.mark.parametrize(
    "query", ["limit=0", "limit=10001", "after=x", f"after={'9' * 30}", "type=trak"]
)
def test_a_bad_query_is_refused(service, query):
    assert service.get(f"/api/events?{query}").status_code == 422


@pytest.mark.parametrize(
    "path", ["../catalog.sqlite", "%2e%2e/catalog.sqlite", "%00", "", "x" * 999]
)
def test_only_media_is_served(service, path):
    with closing(http.client.HTTPConnection("127.0.0.1", service.port)) as connection:
        connection.request("GET", f"/api/media/{path}")
        assert connection.getresponse().status == 404


def test_it_listens_on_loopback_and_answers_only_to_local_names(service):
    assert f"http://127.0.0.1:{service.port}" in service.log
    hosts = "localhost:1", "[::1]:1", "rebound.example"
    statuses = [service.get("/api/events", headers={"Host": host}).status_code for host in hosts]
    assert statuses == [200, 200, 400]


def test_the_api_describes_itself(service):
    assert {"/api/events", "/healthz", "/readyz", "/metrics"} <= set(
        service.get("/openapi.json").json()["paths"]
    )


def test_a_port_in_use_is_one_line(service, tmp_path):
    result = streamseg("run", "--port", service.port, cwd=tmp_path)
    assert (result.returncode, result.stderr.count("\n"), "--port" in result.stderr) == (1, 1, True)
