"""Files that are spoilt, too large, or lead elsewhere."""

import os
import socket
import subprocess
import sys

import av
import numpy as np
import pytest

from streamseg import VideoError, VideoReader
from tests.support.programs import ffmpeg
from tests.video.film import FAST_H264, FPS, FRAMES, joined


def read(path, threads=1):
    with VideoReader(path, threads=threads) as reader:
        return [frame.offset_s for frame in reader], reader.damage


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("h264.mp4", FAST_H264),
        ("h264.mkv", FAST_H264),
        ("h264.ts", FAST_H264),
        ("mpeg2.mpg", "-c:v mpeg2video -q:v 2"),
        ("mpeg4.avi", "-c:v mpeg4 -q:v 2"),
        ("mjpeg.mkv", "-c:v mjpeg -q:v 20"),
    ],
)
def test_damage_in_the_middle_is_mentioned(tmp_path, film, name, options):
    path = tmp_path / name
    ffmpeg("-i", film.path, *options.split(), path)
    assert read(path)[1] is None
    content = bytearray(path.read_bytes())
    middle = len(content) // 2
    content[middle : middle + 4000] = bytes(4000)
    path.write_bytes(content)
    for threads in (1, 2):
        offsets, damage = read(path, threads)
        assert len(offsets) > FRAMES / 3 and damage


def test_video_that_moves_to_another_pid_is_followed(tmp_path, film):
    offsets, damage = read(joined(film, tmp_path, "-streamid 0:300"))
    assert (len(offsets), damage) == (FRAMES - 1, "damaged packets were skipped: 1")


@pytest.mark.parametrize("change", ["-mpegts_service_id 7", "-c:v mpeg2video -q:v 2"])
def test_video_that_cannot_be_followed_is_mentioned(tmp_path, film, change):
    offsets, damage = read(joined(film, tmp_path, f"-streamid 0:300 {change}"))
    assert len(offsets) < FRAMES and damage


def test_one_wild_stamp_is_mended(tmp_path, film):
    with av.open(tmp_path / "wild.mkv", "w") as target:
        stream = target.add_stream("mjpeg", FPS, width=32, height=32, pix_fmt="yuvj420p")
        for index in range(6):
            (packet,) = stream.encode(av.VideoFrame(32, 32, "yuvj420p"))
            packet.dts, packet.pts = index, 600 if index == 3 else index
            target.mux(packet)
    offsets, damage = read(tmp_path / "wild.mkv")
    assert offsets == pytest.approx(np.arange(6) / FPS) and damage is None


PLAYLISTS = {
    "hls": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n",
    "concat": "ffconcat version 1.0\nfile {}\n",
    "dash": '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011"><Period><AdaptationSet '
    'mimeType="video/mp4"><Representation><BaseURL>{}</BaseURL></Representation>'
    "</AdaptationSet></Period></MPD>",
    "vobsub": "# VobSub index file, v7\n",
}


@pytest.mark.timeout(30, method="thread")
@pytest.mark.parametrize("kind", PLAYLISTS)
def test_a_playlist_opens_nothing_else(tmp_path, kind):
    """Opening a pipe that has no writer would hang."""
    for pipe in ("other.ts", "list.sub"):
        os.mkfifo(tmp_path / pipe)
    with socket.create_server(("127.0.0.1", 0)) as server:
        for target in ("other.ts", f"http://127.0.0.1:{server.getsockname()[1]}/other.ts"):
            for ending in ("m3u8", "mpd", "idx", "mp4"):
                (tmp_path / f"list.{ending}").write_text(PLAYLISTS[kind].format(target))
                with pytest.raises(VideoError, match="not a video"):
                    read(tmp_path / f"list.{ending}")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_picture_just_over_16k_is_refused(tmp_path):
    path = tmp_path / "wide.mkv"
    ffmpeg("-f", "lavfi", "-i", "color=size=16400x16:duration=0.04", "-c:v", "ffv1", path)
    with pytest.raises(VideoError, match="16400 x 16, is over 16K"):
        VideoReader(path)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak of memory from /proc")
@pytest.mark.parametrize("side", [16_000, 30_000])
def test_a_huge_picture_is_refused_before_it_is_allocated(tmp_path, side):
    path = tmp_path / "huge.avi"
    ffmpeg("-f", "lavfi", "-i", "color=size=336x208:duration=0.04", "-c:v", "ffv1", path)
    stated, huge = (np.array(size, "<u4").tobytes() for size in ((336, 208), (side, side)))
    path.write_bytes(path.read_bytes().replace(stated, huge))
    script = (
        "import streamseg, sys\n"
        "try: streamseg.VideoReader(sys.argv[1])\n"
        "except streamseg.VideoError as error: print(error, open('/proc/self/status').read())"
    )
    output = subprocess.check_output([sys.executable, "-c", script, path], text=True)
    assert "over 16K" in output
    assert int(output.split("VmHWM:")[1].split()[0]) < 250_000  # kB
