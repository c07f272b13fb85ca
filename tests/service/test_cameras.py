import signal
import time
from contextlib import closing

from streamseg import Analyzer
from streamseg.catalog.store import Catalog
from streamseg.config import Config
from streamseg.demo.encode import write_video
from streamseg.demo.scene import Scene, crossing
from streamseg.service.runtime import ALL_ROLES, Service
from streamseg.service.warmup import warm_up
from tests.support.processes import Running
from tests.support.servers import eventually


def test_a_camera_that_drops_or_freezes_is_reopened(tmp_path, rtsp_server, visits_video):
    (tmp_path / "s.yaml").write_text("defaults: {video: {timeout_s: 3}}")
    rtsp_server.play(visits_video, loop=True)
    with Running(tmp_path, "run", rtsp_server.url, "--config", "s.yaml") as service:

        def wait_for(*states):
            def reached():
                types = [e["type"] for e in service.events() if e["type"].startswith("source.")]
                since_online = (
                    types[types.index("source.online") :] if "source.online" in types else []
                )
                return since_online == [f"source.{state}" for state in states]

            eventually(reached)

        wait_for("online")
        rtsp_server.freeze()
        wait_for("online", "offline")
        assert service.events("source.offline")[-1]["cause"] == "timed out"
        assert service.metric("source_up") == 0
        rtsp_server.thaw()
        wait_for("online", "offline", "online")
        rtsp_server.kill()
        time.sleep(2)  # several refused attempts, which are one outage
        rtsp_server.start()
        rtsp_server.play(visits_video, loop=True)
        wait_for("online", "offline", "online", "offline", "online")

        assert len({event["run"] for event in service.events("source.online")}) == 3
        assert not rtsp_server.leaks_in(f"{service.events()} {service.log}")


def test_sigterm_closes_open_tracks_and_shots(tmp_path):
    write_video(
        Scene("yard", duration_s=16, actors=(crossing("red-coat", 0.5, 15, 0.7),)),
        tmp_path / "walk.mp4",
    )
    (tmp_path / "s.yaml").write_text("data: data\ncameras: {yard: {url: walk.mp4}}")
    with Running(tmp_path, "run", "--config", "s.yaml") as service:
        eventually(lambda: service.events("track.started"))
        assert service.stop() == 0
    with closing(Catalog(tmp_path / "data")) as catalog:
        types = [event.fields["type"] for event in catalog.events(limit=99)]
    for closed in (
        "track.ended",
        "track.clustered",
        "motion.ended",
        "shot.ended",
        "source.offline",
    ):
        assert types.count(closed) == 1


def test_a_worker_that_falls_behind_drops_frames_and_counts_them(tmp_path, visits_video):
    (tmp_path / "s.yaml").write_text(f"cameras: {{street: {{url: {visits_video}}}}}")
    with Running(tmp_path, "run", "--config", "s.yaml") as service:
        eventually(lambda: service.metric("frames_analyzed_total"))
        service.process.send_signal(signal.SIGSTOP)
        time.sleep(4)
        service.process.send_signal(signal.SIGCONT)
        assert eventually(lambda: service.metric("frames_dropped_total")) < 40


def test_a_camera_is_analysed_while_redis_is_away(tmp_path, redis_server, visits_video):
    (tmp_path / "s.yaml").write_text(f"cameras: {{street: {{url: {visits_video}}}}}")
    with Running(tmp_path, "run", "--config", "s.yaml", "--redis", redis_server.url) as service:
        eventually(lambda: service.events("source.online"))
        redis_server.kill()
        eventually(lambda: service.metric("events_total", type="track.ended"))
        assert service.metric("outbox_depth") > 0
        assert (service.get("/healthz").status_code, service.get("/readyz").status_code) == (
            200,
            503,
        )
        redis_server.start()
        (first, *_) = eventually(lambda: service.events("track.clustered"))
        assert first["track"] == service.events("track.started")[0]["track"]
        eventually(lambda: service.get("/readyz").status_code == 200)


def test_an_analysis_that_fails_takes_only_its_camera_offline(tmp_path, monkeypatch, visits_video):
    def fail(*_):
        raise ZeroDivisionError

    warm_up()
    monkeypatch.setattr(Analyzer, "process", fail)
    monkeypatch.setattr(Analyzer, "flush", fail)
    config = Config(data=tmp_path, cameras={"street": {"url": str(visits_video)}})
    with Service(config, ALL_ROLES) as service:
        (offline, *_) = eventually(lambda: service.catalog.events(type="source.offline", limit=9))
        assert (service.healthy, "analysis failed" in offline.fields["cause"]) == (True, True)
