"""streamseg as its users run it: a process."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.support.servers import eventually, free_port, is_listening

STREAMSEG = Path(sys.executable).with_name("streamseg")


def environment(extra=None):
    clean = {k: v for k, v in os.environ.items() if not k.startswith("STREAMSEG_")}
    clean.pop("PYTHONDONTWRITEBYTECODE", None)
    return clean | (extra or {})


def streamseg(*arguments, env=None, cwd=None):
    command = [STREAMSEG, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=environment(env), cwd=cwd)


class Running:
    """A command that serves HTTP."""

    def __init__(self, folder, *arguments, env=None):
        self.port = free_port()
        self._log = folder / f"{self.port}.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [STREAMSEG, *map(str, arguments), "--port", str(self.port)],
                stdout=log,
                stderr=log,
                env=environment(env),
                cwd=folder,
            )

    def __enter__(self):
        eventually(lambda: is_listening(self.port) or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        print(self.log)

    @property
    def log(self):
        return self._log.read_text()

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(30)

    def get(self, path, **options):
        return httpx.get(f"http://127.0.0.1:{self.port}{path}", timeout=30, **options)

    def events(self, type="", source=""):
        query = {"type": type, "source": source, "limit": 10_000}
        return self.get("/api/events", params=query).raise_for_status().json()["items"]

    def metric(self, name, **labels):
        """The sum of the samples with these labels; `None` if there are none."""
        values = [
            sample.value
            for family in text_string_to_metric_families(self.get("/metrics").text)
            for sample in family.samples
            if sample.name == f"streamseg_{name}" and labels.items() <= sample.labels.items()
        ]
        return sum(values) if values else None
