import threading
import time
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import islice, pairwise

import numpy as np
import pytest

from streamseg import VideoError, VideoReader
from streamseg.video import live
from streamseg.video.images import encode_jpeg
from streamseg.video.settings import VideoSettings
from tests.support.servers import eventually, free_port


def test_mjpeg_is_timed_by_arrival():
    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            for shade in range(12):
                jpeg = encode_jpeg(np.full((120, 160, 3), 10 * shade, np.uint8))
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg + b"\r\n")
                time.sleep(0.2)

    with HTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with VideoReader(f"http://127.0.0.1:{server.server_port}/video") as reader:
            offsets = [frame.offset_s for frame in islice(reader, 11)]
    assert np.median(np.diff(offsets)) == pytest.approx(0.2, abs=0.07)  # FFmpeg would say 0.04


def test_rtsp_frames_are_dated_and_a_frozen_server_times_out(rtsp_server, visits_video):
    def connect():
        with suppress(VideoError):
            return VideoReader(rtsp_server.url, VideoSettings(timeout_s=3))

    rtsp_server.play(visits_video, loop=True)
    with eventually(connect) as reader:
        frames = iter(reader)
        first = list(islice(frames, 15))
        assert np.diff([frame.offset_s for frame in first[1:]]) == pytest.approx(0.1, abs=0.01)
        assert first[-1].duration_s == pytest.approx(0.1, abs=0.02)
        assert all(a.time < b.time for a, b in pairwise(first))
        assert abs((datetime.now(UTC) - first[-1].time).total_seconds()) < 3
        rtsp_server.freeze()
        with pytest.raises(VideoError, match="timed out"):
            list(frames)


def test_no_failure_shows_the_password(rtsp_server):
    causes = {
        rtsp_server.url: "404",
        rtsp_server.url.replace("viewer", "nobody"): "401",
        rtsp_server.url.replace(str(rtsp_server.port), str(free_port())): "refused",
    }
    for url, cause in causes.items():
        with pytest.raises(VideoError, match=cause) as caught:
            VideoReader(url)
        assert caught.value.__context__ is None
        assert not rtsp_server.leaks_in("".join(traceback.format_exception(caught.value)))


def test_dates_follow_the_wall_clock_and_lag_shows_a_backlog(monkeypatch):
    now = 1e9
    monkeypatch.setattr(
        live, "time", type("Time", (), {"time": lambda: now, "monotonic": lambda: now})
    )
    clock = live.LiveClock()
    for offset_s in range(1000):
        now += 1.01  # the camera's clock is slow
        date = clock.date(offset_s, waited=True)
    assert (date.timestamp(), clock.lag_s) == (pytest.approx(now, abs=0.02), 0)
    now += 6
    late = clock.date(1000, waited=False)
    assert clock.lag_s == pytest.approx(5)
    assert (late - date).total_seconds() == pytest.approx(1, abs=0.06)
