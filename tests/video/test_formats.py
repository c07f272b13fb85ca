"""Copies of one film, in the forms that people have, give its shots, times and colours."""

from dataclasses import replace

import av
import cv2
import numpy as np
import pytest

from streamseg import VideoReader, detect_shots
from streamseg.video.picture import planes_to_bgr
from tests.support.programs import ffmpeg
from tests.video.film import CUTS, FAST_H264, FPS, FRAMES, SIZE, joined, shots_at

TELECINE = "setpts=N*1001/24000/TB,fps=24000/1001,telecine"
X265 = "-c:v libx265 -preset ultrafast -crf 14 -x265-params log-level=none"

COPIES = {
    "Café 100%: take 2.MOV": FAST_H264,
    "plain.mkv": FAST_H264,
    "xvid.avi": "-c:v mpeg4 -bf 2 -q:v 3",
    "raw.h264": FAST_H264,
    "hevc.mp4": f"{X265} -pix_fmt yuv420p10le",
    "av1.mkv": "-c:v libaom-av1 -usage realtime -cpu-used 8",
    "vp9.webm": "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -b:v 1M",
    "mpeg2.mxf": "-c:v mpeg2video -bf 2 -q:v 3",
    "mpeg2.mpg": "-c:v mpeg2video -bf 2 -q:v 3",
    "raw.m2v": "-bf 2 -q:v 3",
    "prores.mov": "-c:v prores",
    "ffv1.mkv": "-c:v ffv1 -pix_fmt yuva420p10le",
    "mjpeg.avi": "-c:v mjpeg -q:v 3",
    "tape.dv": "-s 720x576 -aspect 16:9 -pix_fmt yuv420p -sws_flags fast_bilinear",
    "rgb.mov": "-c:v qtrle",
    "rgb48.nut": "-c:v rawvideo -pix_fmt rgb48le",
    "packed.mov": "-c:v rawvideo -pix_fmt uyvy422",
    "palette.mov": "-c:v png -vf split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none",
    "full.mp4": f"{FAST_H264} -vf scale=out_range=pc -color_range pc",
    "odd.mkv": "-c:v ffv1 -s 321x181",
    "anamorphic.mkv": f"{FAST_H264} -s 240x180 -aspect 16:9",
    "late.mkv": f"{FAST_H264} -output_ts_offset 5000",
    "wrapping.ts": f"{FAST_H264} -output_ts_offset {2**33 / 90_000 - 2.5}",
    "interlaced.ts": "-c:v mpeg2video -q:v 3 -flags +ilme+ildct",
}


def error(picture, expected):
    return cv2.absdiff(cv2.resize(picture, SIZE, interpolation=cv2.INTER_AREA), expected).mean()


def pictures(frame):
    """The two ways in which a picture is made: a crop's, and a keyframe's."""
    return frame.picture.bgr(), planes_to_bgr(frame.planes, frame.picture.matrix)


def assert_same_film(path, film, tolerance=6):
    assert shots_at(path) == [0, *CUTS]
    with VideoReader(path) as reader:
        frames = list(reader)
    assert reader.damage is None
    assert [f.offset_s for f in frames] == pytest.approx(np.arange(FRAMES) / FPS, abs=1e-3)
    for index in (0, CUTS[0] - 1, CUTS[0], FRAMES - 1):
        width, height = frames[index].picture.size
        assert width / height == pytest.approx(16 / 9, abs=0.01)
        for picture in pictures(frames[index]):
            assert error(picture, film.images[index]) < tolerance


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_is_the_same_film(tmp_path, film, name):
    ffmpeg("-i", film.path, *COPIES[name].split(), tmp_path / name)
    assert_same_film(tmp_path / name, film)


def test_grey_has_the_same_shots(tmp_path, film):
    ffmpeg("-i", film.path, "-c:v", "ffv1", "-pix_fmt", "gray", tmp_path / "grey.mkv")
    assert shots_at(tmp_path / "grey.mkv") == [0, *CUTS]


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_hdr_keeps_its_colours(tmp_path, film, transfer):
    to_hdr = (
        "format=gbrp,setparams=range=pc:color_primaries=bt709:color_trc=bt709:colorspace=gbr,"
        f"zscale=t={transfer}:p=2020:m=2020_ncl:r=tv:npl=203,format=yuv420p10le"
    )
    ffmpeg("-i", film.path, "-vf", to_hdr, *X265.split(), tmp_path / "hdr.mp4")
    assert_same_film(tmp_path / "hdr.mp4", film, tolerance=12)  # white is dimmed for highlights


@pytest.mark.parametrize("container", ["mp4", "mkv"])
def test_cover_art_and_long_sound_tracks_come_first(tmp_path, film, container):
    cv2.imwrite(str(tmp_path / "cover.png"), film.images[0])
    inputs = "-f", "lavfi", "-i", "anullsrc=r=8000:d=9", "-i", tmp_path / "cover.png"
    streams = "-map 0 -map 0 -map 1 -map 2 -c:v copy -c:a aac -disposition:v:0 attached_pic"
    if container == "mkv":
        streams = f"-map 0 -map 0 -map 2 -c:v copy -c:a flac -attach {tmp_path / 'cover.png'}"
        streams += " -metadata:s:t mimetype=image/png"
    ffmpeg(*inputs, "-i", film.path, *streams.split(), tmp_path / f"all.{container}")
    assert_same_film(tmp_path / f"all.{container}", film)


def test_a_variable_rate_keeps_the_times(tmp_path, film):
    thinned = f"select='lt(n,{CUTS[0]})+gte(n,{CUTS[1]})+not(mod(n-{CUTS[0]},2))'"
    path = tmp_path / "vfr.mkv"
    ffmpeg("-i", film.path, "-vf", thinned, "-vsync", "vfr", *FAST_H264.split(), path)
    assert [shot.start_s * FPS for shot in detect_shots(path)] == pytest.approx([0, *CUTS])
    with VideoReader(path) as reader:
        assert len(list(reader)) < FRAMES and reader.damage is None


@pytest.mark.parametrize("second", ["-s 640x360", "-s 240x180 -aspect 16:9"])
def test_a_change_of_size_or_aspect_midway(tmp_path, film, second):
    path = joined(film, tmp_path, second)
    assert_same_film(path, film)
    with VideoReader(path, threads=2) as reader:
        assert {round(f.picture.size[0] / f.picture.size[1], 2) for f in reader} == {1.78}


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_display_matrix_is_applied(tmp_path, film, turns, mirrored):
    path = tmp_path / "turned.mp4"
    with av.open(film.path) as source, av.open(path, "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        stream.set_display_rotation(90 * turns, hflip=mirrored)
        packet = next(source.demux())
        packet.stream = stream
        target.mux(packet)
    expected = np.rot90(film.images[0], turns)[:, :: -1 if mirrored else 1]
    with VideoReader(path) as reader:
        (frame,) = reader
    for picture in pictures(frame):
        assert np.abs(picture.astype(int) - expected).mean() < 4
    crop = frame.picture.bgr((20, 10, 120, 150))
    assert np.abs(crop.astype(int) - expected[10:160, 20:140]).mean() < 4


def combing(image):
    """The most that rows stand out, in turn, from both of their neighbours."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32)
    return np.abs(cv2.filter2D(grey, -1, np.tile([[1], [-1]], (4, 2)) / 8)).max()


@pytest.mark.parametrize("marked", ["-flags +ilme+ildct", ""], ids=["marked", "unmarked"])
def test_hard_telecine_has_the_cuts_and_no_combing(tmp_path, film, marked):
    path = tmp_path / "telecine.mkv"
    options = f"-vf {TELECINE}{'' if marked else ',setfield=prog'} {FAST_H264} {marked}"
    ffmpeg("-i", film.path, *options.split(), path)
    shots = detect_shots(path)
    starts = np.array([0, *CUTS]) * 1001 / 24_000
    assert [shot.start_s for shot in shots] == pytest.approx(starts, abs=1 / 30)
    assert {shot.transition.kind for shot in shots[1:]} == {"cut"}
    with VideoReader(path) as reader:
        worst = max(combing(picture) for frame in reader for picture in pictures(frame))
    with av.open(path) as woven:
        assert worst < max(combing(f.to_ndarray(format="bgr24")) for f in woven.decode()) / 2


def test_soft_telecine_has_the_frames_of_the_film(tmp_path, film):
    ffmpeg("-r", "30000/1001", "-i", film.path, "-q:v", "3", tmp_path / "film.m2v")
    content, frame = bytearray((tmp_path / "film.m2v").read_bytes()), 0
    at = 0
    while (at := content.find(b"\0\0\1\xb5", at) + 4) > 3:
        if content[at] >> 4 == 1:  # the sequence extension: clear progressive_sequence
            content[at + 1] &= ~0x08
        elif content[at] >> 4 == 8:  # a picture's: top_field_first and repeat_first_field
            content[at + 3] = content[at + 3] & ~0x82 | (0x82, 0x00, 0x02, 0x80)[frame % 4]
            frame += 1
    (tmp_path / "film.m2v").write_bytes(content)
    ffmpeg("-fflags", "genpts", "-i", tmp_path / "film.m2v", "-c", "copy", tmp_path / "dvd.vob")
    for name in ("dvd.vob", "film.m2v"):
        shots = detect_shots(tmp_path / name)
        assert [shot.start_frame for shot in shots] == [0, *CUTS]
        starts = np.array([0, *CUTS]) * 1001 / 24_000
        assert [shot.start_s for shot in shots] == pytest.approx(starts, abs=0.01)


def test_hidden_areas_of_a_deep_picture_are_black(tmp_path, film):
    options = "-frames:v 1 -c:v ffv1 -pix_fmt yuv420p10le -color_trc smpte2084"
    ffmpeg("-i", film.path, *options.split(), tmp_path / "deep.mkv")
    with VideoReader(tmp_path / "deep.mkv") as reader:
        (frame,) = reader
    hidden = replace(frame.picture, hidden=(((0, 0), (1, 0), (1, 1), (0, 1)),))
    assert not hidden.bgr().any()
