import json
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from scipy.signal import correlate

from tests.export.reel import (
    HEIGHT,
    SAMPLE_RATE,
    SPANS,
    WIDTH,
    images_in,
    noise,
    number_of,
    picture,
    probe,
    sound_in,
    write_reel,
)
from tests.support.programs import ffmpeg


def parts():
    return sorted(Path("parts").iterdir())


def numbers_in(path):
    return [number_of(image) for image in images_in(path)]


def place_s(sound):
    """Where in the reel's sound this begins."""
    return (correlate(noise(), sound).argmax() - len(sound) + 1) / SAMPLE_RATE


@pytest.mark.parametrize(
    ("name", "rate", "sound_at_s", "options"),
    [
        ("a.mp4", "24000/1001", 0, ""),
        ("a.mkv", "30000/1001", 0.3, "-c:a flac -ar 44100"),
        ("a.ts", "25", 0, "-c:v libx264 -c:a ac3 -ac 6 -output_ts_offset 5000"),
        ("a.mxf", "25", 0, "-ac 2"),
        ("a.mp4", "25", 0, "-c:a libopus -strict experimental"),
    ],
)
def test_parts_have_their_own_frames_and_sound(shots, tmp_path, name, rate, sound_at_s, options):
    video = write_reel(tmp_path / name, *options.split(), rate=rate, sound_at_s=sound_at_s)
    shots(video, "--split", "parts")
    for part, (first, end) in zip(parts(), SPANS, strict=True):
        assert numbers_in(part) == list(range(first, end))
        start_s, length_s = (float(n / Fraction(rate)) for n in (first, end - first))
        assert place_s(sound_in(part)) == pytest.approx(start_s - sound_at_s, abs=0.002)
        streams = probe(part, "-show_streams")["streams"]
        assert [float(s["duration"]) for s in streams] == pytest.approx([length_s] * 2, abs=0.002)
        assert streams[0]["r_frame_rate"] == rate + "/1" * ("/" not in rate)


def test_a_range_with_two_sound_tracks(shots, reel):
    tags = "-metadata:s:a:1", "language=fra"
    ffmpeg("-i", reel, "-map", "0:a", "-map", "0", "-c", "copy", *tags, "two.mp4")
    shots("two.mp4", "--split", "parts", "--start", 2.4, "--end", 3)
    (part,) = parts()
    assert numbers_in(part) == list(range(60, 75))
    assert [place_s(sound_in(part, track)) for track in (0, 1)] == pytest.approx([2.4, 2.4])
    assert probe(part, "-show_streams")["streams"][2]["tags"]["language"] == "fra"


def test_a_variable_rate_and_a_gap_in_the_sound_keep_their_times(shots, tmp_path):
    filters = "-vf", "setpts='(N+10*gte(N,30))/25/TB'", "-af", "aselect='not(between(t,0.5,1.5))'"
    options = *filters, "-vsync", "vfr", "-c:a", "pcm_s16le"
    shots(write_reel(tmp_path / "a.mkv", *options, sound_at_s=0), "--split", "parts")
    _, second, third = parts()
    times = [
        float(f["pts_time"])
        for f in probe(second, "-show_frames", "-select_streams", "v")["frames"]
    ]
    assert times == pytest.approx([(n + 10 * (n >= 5)) / 25 for n in range(22)])
    assert abs(sound_in(second)[: SAMPLE_RATE // 3]).max() < 0.01
    assert [place_s(sound_in(p)) for p in (second, third)] == pytest.approx([1, 2.28], abs=0.002)


def test_keyframes_and_parts_are_upright_and_in_their_colours(shots, tmp_path):
    stored = write_reel(tmp_path / "stored.mp4", "-vf", "transpose=clock")
    with av.open(stored) as source, av.open("turned.mp4", "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        stream.set_display_rotation(90)
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                target.mux(packet)
    arguments = "--format", "json", "--keyframes", "keys", "--split", "parts"
    listed = json.loads(shots("turned.mp4", *arguments))["shots"]
    for number, shot in enumerate(listed, 1):
        frame = shot["key_frame"]
        (image,) = images_in(f"keys/turned-shot-{number:04}-frame-{frame:06}.jpg")
        assert number_of(image) == frame
        for shown in (image, images_in(parts()[number - 1])[frame - shot["start_frame"]]):
            assert abs(shown.astype(int) - picture(frame)).mean() < 8


def test_odd_sides_are_made_even(shots, tmp_path):
    options = "-vf", f"scale={WIDTH - 1}:{HEIGHT - 1},setsar=1", "-c:v", "ffv1"
    shots(write_reel(tmp_path / "a.avi", *options), "--split", "parts")
    assert numbers_in(parts()[1]) == list(range(*SPANS[1]))


def test_numbered_pictures(shots, reel):
    ffmpeg("-i", reel, "%03d.png")
    assert "00:00:01:22" in shots("%03d.png", "--format", "edl", "--split", "parts")
    assert numbers_in(parts()[1]) == list(range(*SPANS[1]))


def test_private_areas_stay_black(shots, reel):
    Path("s.yaml").write_text("defaults: {privacy: [[[0, 0], [0.3, 0], [0.3, 0.3], [0, 0.3]]]}")
    shots(reel, "--config", "s.yaml", "--keyframes", "parts", "--split", "parts")
    assert len(parts()) == 6
    assert all(np.max(images_in(part)[:, :16, :32]) < 16 for part in parts())


def test_an_imposed_rate_drops_the_sound_and_says_so(shots, reel, caplog):
    shots(reel, "--fps", 10, "--split", "parts")
    assert [s["duration"] for s in probe(parts()[0], "-show_streams")["streams"]] == ["2.500000"]
    assert "sound is left out" in caplog.text
