from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import opentimelineio as otio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamseg.events import Shot, Transition
from streamseg.export.editing import as_edl
from streamseg.video.timecode import Timecode, standard_rate
from tests.export.reel import SPANS, write_reel


def spans_in(timeline, start=0):
    ranges = [clip.source_range for clip in timeline.find_clips()]
    return [(r.start_time.value - start, r.end_time_exclusive().value - start) for r in ranges]


def read_edl(text, rate):
    return otio.adapters.read_from_string(text, "cmx_3600", rate=rate)


def shots_between(*times):
    into = Transition.of("dissolve", 0, 0, 1)
    fields = {"start_frame": 0, "end_frame": 1, "key_frame": 0, "key_frames": [0]}
    return [
        Shot(start_s=start_s, end_s=end_s, transition=into, **fields)
        for start_s, end_s in pairwise(times)
    ]


@pytest.mark.parametrize(
    ("name", "rate", "label", "second_shot"),
    [
        ("a.mov", "24000/1001", "00:59:59:00", "01:00:00:01"),
        ("a.mxf", "25", "10:00:00:00", "10:00:01:00"),
        ("a.mov", "30000/1001", "01:00:59;05", "01:01:00;02"),
        ("a.mp4", "30000/1001", "01:00:59:05", "01:01:00:00"),
        ("a.mov", "60000/1001", "00:08:59;35", "00:09:00;04"),
        ("a.mkv", "60000/1001", "00:09:59;35", "00:10:00;00"),
        ("a.ts", "30000/1001", None, "00:00:00;25"),
    ],
)
def test_edits_follow_the_files_timecode(shots, tmp_path, name, rate, label, second_shot):
    video = write_reel(tmp_path / name, *(["-timecode", label] if label else []), rate=rate)
    fps = float(Fraction(rate))
    start = otio.opentime.from_timecode(label, fps).value if label else 0

    edl = shots(video, "--format", "edl")
    assert f"002  AX       V     C        {second_shot} " in edl
    assert ("FCM: DROP FRAME" in edl) == (";" in second_shot)
    assert spans_in(read_edl(edl, fps), start) == SPANS

    timeline = otio.adapters.read_from_string(shots(video, "--format", "otio"))
    assert spans_in(timeline, start) == SPANS
    available = timeline.find_clips()[0].available_range()
    assert available.start_time == otio.opentime.RationalTime(start, fps)
    assert available.duration.value == SPANS[-1][1]


def test_a_variable_rate_is_cut_by_the_clock(shots, tmp_path):
    pause = "setpts='(N+50*gte(N,30))/25/TB'"
    video = write_reel(tmp_path / "a.mkv", "-vf", pause, "-vsync", "vfr")
    assert spans_in(read_edl(shots(video, "--format", "edl"), 25)) == [(0, 25), (25, 97), (97, 130)]


@given(st.integers(0, 2_000_000), st.sampled_from([24, 30, 60]), st.booleans())
def test_labels_agree_with_opentimelineio(count, base, drop_frame):
    rate, drop_frame = Fraction(base * 1000, 1001), drop_frame and base > 24
    label = Timecode(rate, drop_frame).label(count)
    time = otio.opentime.RationalTime(count, float(rate))
    assert label == otio.opentime.to_timecode(time, float(rate), drop_frame)
    assert Timecode.parse(label, float(rate)) == Timecode(rate, drop_frame, count)


@pytest.mark.parametrize(
    ("fps", "rate"), [(23.98, "24000/1001"), (24, 24), (29.7, "30000/1001"), (12.5, 13), (0.2, 1)]
)
def test_standard_rate(fps, rate):
    assert standard_rate(fps) == Fraction(rate)


def test_the_record_side_does_not_pass_midnight():
    edl = as_edl(Path("a.mov"), shots_between(0, 0.5, 2), Timecode.parse("23:59:59:00", 24))
    assert "23:59:59:12 00:00:01:00 00:00:00:12 00:00:02:00" in edl


def test_no_event_is_empty_and_too_many_get_a_warning(caplog):
    brief = shots_between(*(number / 100 for number in range(1001)))
    edl = as_edl(Path("a.mov"), brief, Timecode.parse("", 25))
    assert spans_in(read_edl(edl, 25)) == [(number, number + 1) for number in range(1000)]
    assert "999" in caplog.text
