"""The three roles as separate processes, on real Redis, an RTSP camera and a file."""

import subprocess
from contextlib import ExitStack

import redis

from streamseg.demo.samples import FILM
from streamseg.video.images import decode_image
from tests.support.footage import VISITS
from tests.support.processes import Running, streamseg
from tests.support.programs import program
from tests.support.servers import eventually

SETTINGS = """
redis: ${REDIS}
cameras:
  street:
    url: rtsp://viewer:${PASSWORD}@127.0.0.1:${RTSP_PORT}/cam
folders:
  films:
    path: ${FILMS}
    motion: {enabled: false}
"""


def test_three_roles(tmp_path, redis_server, rtsp_server, visits_video, film_video):
    (tmp_path / "s.yaml").write_text(SETTINGS)
    env = {
        "STREAMSEG_CONFIG": "s.yaml",
        "REDIS": redis_server.url,
        "PASSWORD": rtsp_server.PASSWORD,
        "RTSP_PORT": str(rtsp_server.port),
        "FILMS": str(film_video.parent),
    }
    with ExitStack() as stack:
        commands = ["serve"], ["worker", "stream"], ["worker", "cluster"]
        serve, stream, cluster = roles = [Running(tmp_path, *c, env=env) for c in commands]
        for role in roles:
            stack.enter_context(role)
            assert (role.get("/healthz").status_code, role.get("/readyz").status_code) == (200, 200)

        eventually(lambda: serve.events("source.offline") and serve.events("file.indexed"))
        assert stream.metric("source_up", source="street") == 0
        rtsp_server.play(visits_video)
        eventually(lambda: stream.metric("source_up", source="street"))
        eventually(lambda: len(serve.events("source.offline")) == 2)
        eventually(lambda: len(serve.events("track.clustered")) == 3)
        eventually(lambda: serve.metric("queue_depth") == 0)

        check_film(serve)
        check_camera(serve)
        check_metrics(serve, stream, cluster)
        on_the_bus = str(redis.from_url(redis_server.url).xrange("streamseg:events"))
        told = [on_the_bus, *(role.get("/metrics").text for role in roles)]
        assert [role.stop() for role in roles] == [0, 0, 0]
        assert not rtsp_server.leaks_in("".join(told + [role.log for role in roles]))


def check_film(serve):
    shots = serve.events("shot.ended", "films/film.mp4")
    into = [(shot["transition"]["kind"], shot["start_frame"]) for shot in shots[1:]]
    assert [frame for kind, frame in into if kind == "cut"] == FILM.cuts
    ((first, last),) = FILM.dissolves
    ((kind, frame),) = [(kind, frame) for kind, frame in into if kind != "cut"]
    assert (kind, first <= frame <= last) == ("dissolve", True)
    for shot in shots:
        assert decode_image(serve.get(shot["pictures"][0]["url"]).content).std() > 10


def check_camera(serve):
    assert serve.events("shot.boundary", "street") == []
    tracks = serve.events("track.ended", "street")
    assert [track["box"][0] > 320 for track in tracks] == [True, False, False]  # where each left
    walker, van, again = (event["cluster"] for event in serve.events("track.clustered"))
    assert walker == again != van
    assert [event["cluster"] for event in serve.events("cluster.created")] == [walker, van]
    for track, reddest_to_bluest in zip(tracks, (1, -1, 1), strict=True):
        picture = track["pictures"][0]
        crop = decode_image(serve.get(picture["url"]).content)
        mask = decode_image(serve.get(picture["mask_url"]).content, grey=True)
        blue, _, red = crop[mask > 0].mean(axis=0)
        assert (red - blue) * reddest_to_bluest > 20
        assert crop.shape[1::-1] == tuple(track["crops"][0]["box"][2:])  # not from the shrunk frame


def check_metrics(serve, stream, cluster):
    events = serve.events()
    assert serve.metric("events_stored_total") == len(events)
    assert stream.metric("events_total") + cluster.metric("events_total") == len(events)
    assert stream.metric("events_total", type="track.ended") == 3
    assert cluster.metric("clusters") == 2
    crops = sum(len(event["pictures"]) for event in events if event["type"] == "track.ended")
    assert stream.metric("crops_total", source="street") == crops
    assert stream.metric("frames_analyzed_total", source="films") == FILM.frame_count
    decoded, analyzed, dropped = (
        stream.metric(f"frames_{what}_total", source="street")
        for what in ("decoded", "analyzed", "dropped")
    )
    assert analyzed + dropped == decoded == serve.events("source.offline")[1]["frame"] + 1
    assert VISITS.frame_count - 50 <= decoded <= VISITS.frame_count
    assert stream.metric("stage_seconds_count", stage="tracks") == analyzed
    assert serve.metric("queue_oldest_age_seconds") == 0
    for role in (serve, stream, cluster):
        text = role.get("/metrics").content
        subprocess.run([program("promtool"), "check", "metrics"], input=text, check=True)


def test_a_role_alone_needs_redis(tmp_path):
    result = streamseg("worker", "cluster", cwd=tmp_path)
    assert (result.returncode, "--redis" in result.stderr) == (2, True)
    assert list(tmp_path.iterdir()) == []
