"""Real servers, on loopback."""

import json
import signal
import socket
import subprocess
import time
from contextlib import closing, suppress

from tests.support.programs import program


def free_port():
    with closing(socket.create_server(("127.0.0.1", 0))) as listener:
        return listener.getsockname()[1]


def eventually(probe, timeout_s=60):
    """The first true value of `probe`."""
    deadline = time.monotonic() + timeout_s
    while not (value := probe()):
        assert time.monotonic() < deadline, f"still false after {timeout_s} s"
        time.sleep(0.05)
    return value


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


class Server:
    def __init__(self, command, port, folder):
        self.port, self._command, self._folder = port, command, folder

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self._process = subprocess.Popen(
            self._command, cwd=self._folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        eventually(lambda: is_listening(self.port))

    def kill(self):
        self._process.kill()
        self._process.wait()

    def freeze(self):
        self._process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._process.send_signal(signal.SIGCONT)


class RedisServer(Server):
    """It saves nothing, so it comes back empty."""

    def __init__(self, folder, *options):
        port = free_port()
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port)]
        super().__init__([*command, "--save", "", *options], port, folder)
        self.url = f"redis://127.0.0.1:{port}/0"


class RtspServer(Server):
    """A camera at `url`, which shows whatever `play` was last given."""

    PASSWORD = "s3cr@t#pw!"

    def __init__(self, folder):
        port = free_port()
        settings = dict.fromkeys(["rtmp", "hls", "webrtc", "srt", "api", "metrics"], False) | {
            "rtspAddress": f"127.0.0.1:{port}",
            "rtspTransports": ["tcp"],
            "paths": {"all_others": {}},
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {"user": "viewer", "pass": self.PASSWORD, "permissions": [{"action": "read"}]},
            ],
        }
        (folder / "mediamtx.yml").write_text(json.dumps(settings))
        super().__init__([program("mediamtx"), "mediamtx.yml"], port, folder)
        self.url = f"rtsp://viewer:{self.PASSWORD}@127.0.0.1:{port}/cam"
        self._player = None

    def play(self, video, *, loop=False):
        command = [program("ffmpeg"), "-nostdin", "-v", "quiet", "-re"]
        command += ["-stream_loop", "-1" if loop else "0", "-i", video, "-c", "copy", "-f", "rtsp"]
        target = f"rtsp://127.0.0.1:{self.port}/cam"
        self._player = subprocess.Popen([*command, "-rtsp_transport", "tcp", target])

    def kill(self):
        if self._player:
            self._player.kill()
            self._player.wait()
        super().kill()

    def leaks_in(self, text):
        return self.PASSWORD[:4] in text  # however the rest is escaped
