import shutil
from datetime import UTC, datetime

import av
import cv2
import numpy as np
import pytest

from streamseg import VideoError, VideoReader
from streamseg.video.settings import VideoSettings
from tests.support.programs import ffmpeg

PATTERN = "-f", "lavfi", "-i", "smptebars=size=320x180:rate=25:duration=1"


def read(path, **settings):
    with VideoReader(path, VideoSettings(**settings)) as reader:
        return list(reader)


def as_ffmpeg_shows_it(path, size):
    ffmpeg("-i", path, "-frames:v", "1", "-s", "{}x{}".format(*size), path.with_suffix(".png"))
    return cv2.imread(str(path.with_suffix(".png")))


def typical_error(first, second):
    return np.percentile(cv2.absdiff(first, second), 85)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("plain.mp4", "-pix_fmt yuv420p"),
        ("bt709.mp4", "-vf scale=out_color_matrix=bt709 -colorspace bt709"),
        ("full.avi", "-c:v mjpeg -pix_fmt yuvj422p -q:v 2"),
        ("deep.mkv", "-c:v ffv1 -pix_fmt yuv422p10le"),
        ("deep-full.mkv", "-c:v ffv1 -vf scale=out_range=pc -color_range pc -pix_fmt yuv420p10le"),
        ("rgb.mkv", "-c:v ffv1 -pix_fmt bgr0"),
        ("palette.mov", "-c:v png -vf split[a][b];[a]palettegen[p];[b][p]paletteuse"),
        ("grey.mkv", "-c:v ffv1 -pix_fmt gray"),
        ("packed.avi", "-c:v rawvideo -pix_fmt yuyv422"),
        ("odd.mkv", "-c:v ffv1 -s 321x181 -aspect 321:181"),
        ("shuffled.avi", "-c:v libx264 -bf 3"),
        ("late.ts", "-c:v mpeg2video -q:v 2 -output_ts_offset 500"),
        ("raw.h264", "-c:v libx264"),
    ],
)
def test_every_format_gives_the_same_colours_and_times(tmp_path, name, options):
    ffmpeg(*PATTERN, *options.split(), tmp_path / name)
    frames = read(tmp_path / name)
    assert [frame.offset_s for frame in frames] == pytest.approx(np.arange(25) / 25)
    picture = frames[0].picture
    expected = as_ffmpeg_shows_it(tmp_path / name, picture.size)
    assert typical_error(picture.bgr(), expected) <= 4
    limited_luma = cv2.cvtColor(expected, cv2.COLOR_BGR2GRAY).mean() * 219 / 255 + 16
    assert frames[0].planes[0].mean() == pytest.approx(limited_luma, abs=3)


@pytest.mark.parametrize(
    ("degrees", "size"), [(90, (180, 640)), (180, (640, 180)), (270, (180, 640))]
)
def test_pictures_are_upright_and_in_shape(tmp_path, degrees, size):
    ffmpeg(*PATTERN, "-vf", "setsar=2", tmp_path / "wide.mp4")
    path = tmp_path / "turned.mp4"
    with av.open(tmp_path / "wide.mp4") as source, av.open(path, "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        stream.set_display_rotation(degrees)
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                target.mux(packet)
    frame = read(path)[0]
    assert frame.picture.size == size == frame.planes.shape[:0:-1]
    expected = as_ffmpeg_shows_it(path, size)
    assert typical_error(frame.picture.bgr(), expected) <= 4
    assert typical_error(frame.picture.bgr((20, 10, 120, 150)), expected[10:160, 20:140]) <= 4


def test_two_recordings_joined_keep_counting(tmp_path):
    ffmpeg(*PATTERN, "-c:v", "libx264", tmp_path / "part.ts")
    (tmp_path / "both.ts").write_bytes(2 * (tmp_path / "part.ts").read_bytes())
    assert [f.offset_s for f in read(tmp_path / "both.ts")] == pytest.approx(np.arange(50) / 25)


def test_fps_replaces_the_timestamps(tmp_path):
    ffmpeg(*PATTERN, tmp_path / "raw.h264")
    assert [f.offset_s for f in read(tmp_path / "raw.h264", fps=5)] == pytest.approx(
        np.arange(25) / 5
    )


def test_a_recording_is_dated_by_its_container(tmp_path, film_video):
    ffmpeg(*PATTERN, "-metadata", "creation_time=2026-05-01T10:00:00Z", tmp_path / "dated.mp4")
    assert read(tmp_path / "dated.mp4")[5].time == datetime(2026, 5, 1, 10, 0, 0, 200_000, UTC)
    assert read(film_video)[0].time is None


@pytest.mark.parametrize("name", ["a: b.mp4", "100%d é.MP4", "me:you@home.mp4", "\udcff.mp4"])
def test_awkward_names(tmp_path, monkeypatch, visits_video, name):
    monkeypatch.chdir(tmp_path)
    shutil.copy(visits_video, name)
    assert len(read(name)) == 170


@pytest.mark.parametrize("container", ["mkv", "mp4", "avi"])
def test_a_truncated_file_gives_what_it_has_and_says_so(tmp_path, visits_video, container):
    path = tmp_path / f"cut.{container}"
    ffmpeg("-i", visits_video, "-c:v", "mpeg4", "-q:v", "2", "-movflags", "faststart", path)
    with VideoReader(path) as reader:
        assert (len(list(reader)), reader.damage) == (170, None)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with VideoReader(path) as reader:
        assert 20 < len(list(reader)) < 120
        assert reader.damage.endswith("of 17.0 s")


def test_what_is_not_a_video_is_named_with_the_cause(tmp_path, visits_video):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.txt").write_text("Dear diary,\n" * 500)
    (tmp_path / "noise.mp4").write_bytes(np.random.default_rng(0).bytes(5000))
    shutil.copy(visits_video, tmp_path / "other.mp4")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    ffmpeg("-f", "lavfi", "-i", "sine=duration=1", tmp_path / "song.wav")
    ffmpeg(*PATTERN, "-frames:v", "1", tmp_path / "photo.jpg")
    causes = {
        "missing.mp4": "no such file",
        "empty.mp4": "empty",
        ".": "folder",
        "notes.txt": "not a video",
        "noise.mp4": "not a video",
        "list.mp4": "playlist",
        "song.wav": "no video stream",
        "photo.jpg": "still picture",
    }
    for name, cause in causes.items():
        with pytest.raises(VideoError) as caught:
            read(tmp_path / name)
        assert caught.value.source == str(tmp_path / name)
        assert cause in caught.value.cause


def test_a_missing_device_is_named():
    with pytest.raises(VideoError, match="/dev/video99: no such file"):
        read("/dev/video99")


def test_a_title_that_is_not_utf_8_does_no_harm(tmp_path):
    title = b"title=caf\xe9"
    ffmpeg(*PATTERN, "-metadata", title, "-metadata:s:v", title, tmp_path / "old.avi")
    assert len(read(tmp_path / "old.avi")) == 25
