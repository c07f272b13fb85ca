import json
import subprocess
import sys
from contextlib import ExitStack

import httpx
import yaml

from tests.support.processes import Running, environment, streamseg
from tests.support.programs import ROOT, program
from tests.support.servers import Server, eventually, free_port


def test_the_compose_roles_run_and_prometheus_scrapes_them(tmp_path, redis_server):
    """There is no container here: the file's own commands and settings run as processes."""
    resolved = subprocess.check_output(
        [program("docker-compose"), "config", "--format", "json"], cwd=ROOT
    )
    services = json.loads(resolved)["services"]
    assert {p["host_ip"] for s in services.values() for p in s.get("ports", [])} == {"127.0.0.1"}
    settings = ROOT / "deploy/prometheus.yml"
    subprocess.run([program("promtool"), "check", "config", settings], check=True)
    (discovery,) = yaml.safe_load(settings.read_text())["scrape_configs"][0]["dns_sd_configs"]

    data = {"STREAMSEG_DATA": str(tmp_path)}
    assert streamseg(*services["footage"]["command"], env=data).returncode == 0
    with ExitStack() as stack:
        roles = {}
        for name in discovery["names"]:
            env = {
                k: v.replace("/data", str(tmp_path))
                for k, v in services[name]["environment"].items()
            }
            assert env["STREAMSEG_PORT"] == str(discovery["port"])
            env |= data | {"STREAMSEG_REDIS": redis_server.url}
            roles[name] = stack.enter_context(
                Running(tmp_path, *services[name]["command"], env=env)
            )
        targets = [f"127.0.0.1:{role.port}" for role in roles.values()]
        job = {
            "job_name": "streamseg",
            "scrape_interval": "1s",
            "static_configs": [{"targets": targets}],
        }
        (tmp_path / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
        port = free_port()
        stack.enter_context(
            Server(
                [
                    program("prometheus"),
                    f"--web.listen-address=127.0.0.1:{port}",
                    "--config.file=prometheus.yml",
                    "--storage.tsdb.path=tsdb",
                ],
                port,
                tmp_path,
            )
        )

        def has_data(query):
            reply = httpx.get(f"http://127.0.0.1:{port}/api/v1/query", params={"query": query})
            return reply.is_success and reply.json()["data"]["result"]

        eventually(lambda: has_data("sum(up) == 3 and sum(streamseg_source_up) == 2"))
        assert eventually(lambda: roles["serve"].events("track.clustered", "street"))


def test_the_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    uv = program("uv")
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    subprocess.run(
        [uv, "venv", "--quiet", "--python", sys.executable, tmp_path / "env"], check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    subprocess.run(
        [uv, "pip", "install", "--quiet", "--python", "env", wheel], cwd=tmp_path, check=True
    )
    command = ["env/bin/streamseg", "demo", "--exit-when-done", "--port", "0"]
    output = subprocess.check_output(command, cwd=tmp_path, env=environment(), text=True)
    assert "http://127.0.0.1:" in output
    assert len(list(tmp_path.glob("streamseg-demo/media/keyframes/film*/*.jpg"))) == 6
