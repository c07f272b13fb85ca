import pytest

from streamseg import VideoReader
from streamseg.video.decoded import PictureMaker
from streamseg.video.settings import VideoSettings
from tests.support.programs import ffmpeg
from tests.video.film import FAST_H264, joined

H264 = f"{FAST_H264} -g 10"


def summary(frames):
    return [(f.index, f.offset_s, f.time, hash(f.planes.tobytes())) for f in frames]


def check_ranges(path, monkeypatch, settings=None):
    """Returns how many frames were decoded for the last range, which is near the end."""
    with VideoReader(path, settings) as reader:
        whole = summary(reader)
    made, make = [], PictureMaker.make
    monkeypatch.setattr(PictureMaker, "make", lambda *args: made.append(1) or make(*args))
    for start_s, end_s in (
        (0, 0.2),
        (99, None),
        (whole[19][1], whole[31][1]),
        (whole[-5][1], None),
    ):
        made.clear()
        with VideoReader(path, settings) as reader:
            part = summary(reader.between(start_s, end_s))
        assert part == [frame for frame in whole if start_s <= frame[1] < (end_s or 1e9)]
        assert reader.damage is None
    return len(made)


@pytest.mark.parametrize(
    ("name", "options", "skips"),
    [
        ("dated.mp4", f"{H264} -metadata creation_time=2026-05-01T10:00:00Z", True),
        ("open-gop.mkv", f"{H264} -x264-params open-gop=1:b-adapt=0", True),
        ("open-gop.ts", "-c:v mpeg2video -bf 2 -g 9", True),
        ("variable.mkv", f"{H264} -vf select=mod(n\\,7) -vsync vfr", True),
        ("intra.avi", "-c:v mjpeg", True),
        ("refresh.mkv", f"{H264} -x264-params intra-refresh=1", None),
        ("shuffled.avi", H264, False),
        ("raw.h264", H264, False),
    ],
)
def test_a_range_is_a_slice_of_the_whole(tmp_path, film, monkeypatch, name, options, skips):
    ffmpeg("-i", film.path, *options.split(), tmp_path / name)
    decoded = check_ranges(tmp_path / name, monkeypatch)
    assert skips is None or (decoded < 20) == skips


def test_after_an_edit_list(tmp_path, film, monkeypatch):
    ffmpeg("-i", film.path, *H264.split(), tmp_path / "whole.mp4")
    ffmpeg("-ss", "0.2", "-i", tmp_path / "whole.mp4", "-c", "copy", tmp_path / "trimmed.mp4")
    assert check_ranges(tmp_path / "trimmed.mp4", monkeypatch) < 20


def test_after_a_restart_of_the_clock(tmp_path, film, monkeypatch):
    check_ranges(joined(film, tmp_path, "-g 10"), monkeypatch)


def test_of_pictures_at_a_given_rate(film, monkeypatch):
    assert check_ranges(film.folder, monkeypatch, VideoSettings(fps=5)) < 20
