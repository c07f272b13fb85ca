import signal

import pytest

from streamseg.cli import app
from tests.export.reel import write_reel

FIXED = "--distance", "frame", "--threshold", "0.03"
"""These tests are of the output, and should outlast a refit of the detector."""


@pytest.fixture(scope="session")
def reel(tmp_path_factory):
    return write_reel(tmp_path_factory.mktemp("reel") / "reel.mp4", sound_at_s=0)


@pytest.fixture
def shots(capsys, monkeypatch, tmp_path):
    """Runs `streamseg shots` in the test's folder and process, which saves its start-up."""
    monkeypatch.chdir(tmp_path)
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def run(*arguments, code=None):
        assert app(["shots", *FIXED, *map(str, arguments)], standalone_mode=False) == code
        return capsys.readouterr().out

    yield run
    for number, handler in handlers.items():
        signal.signal(number, handler)
