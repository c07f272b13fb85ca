import os
import shutil
import signal
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import typer

from streamseg import api
from streamseg.errors import StreamsegError
from streamseg.export import shot_files
from streamseg.export.keyframes import Keyframes
from streamseg.export.whole import whole_file
from tests.export.reel import EDGES, images_in, number_of
from tests.support.programs import ffmpeg


def test_every_distance_peaks_at_the_cuts(shots, reel):
    shots(reel, "--stats", "stats.csv", "--plot", "plot.PNG", "--start", 0.2)
    rows = np.genfromtxt("stats.csv", delimiter=",", names=True)
    assert rows["frame"].tolist() == list(range(5, EDGES[-1]))
    assert rows["offset_s"] == pytest.approx(rows["frame"] / 25)
    for name in ("frame", "histogram", "block", "edge"):
        assert sorted(rows["frame"][rows[f"{name}_distance"].argsort()[-2:]]) == EDGES[1:-1]
    assert cv2.imread("plot.PNG").std() > 10


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("v.mp4 --start 1:75", "seconds or hh:mm:ss"),
        ("v.mp4 --start -1", "seconds or hh:mm:ss"),
        ("v.mp4 --end nan", "seconds or hh:mm:ss"),
        ("v.mp4 --start 2 --end 1", "after --start"),
        ("v.mp4 --end 0", "after --start"),
        ("v.mp4 --stats ./v.mp4", "overwrite"),
        ("v.mp4 --stats link.csv", "overwrite"),
        ("v.mp4 --stats a.png --plot a.png", "named twice"),
        ("v.mp4 --stats no/a.csv", "does not exist"),
        ("v.mp4 --stats .", "not a regular file"),
        ("v.mp4 --stats pipe", "not a regular file"),
        ("v.mp4 --split v.mp4", "not a folder"),
        ("v.mp4 --plot a.txt", ".png"),
        ("v.mp4 --plot a.png", r"extra: .*\[plot\]"),
        ("v.mp4 --format otio", r"extra: .*\[editing\]"),
        ("pipe --keyframes keys", "--keyframes needs a file"),
    ],
)
def test_a_mistake_is_found_before_the_work(shots, reel, monkeypatch, arguments, words):
    shutil.copy(reel, "v.mp4")
    Path("link.csv").symlink_to("v.mp4")
    os.mkfifo("pipe")
    monkeypatch.delattr(api, "steps")
    if words.startswith("extra"):
        monkeypatch.setitem(sys.modules, "matplotlib", None)
        monkeypatch.setitem(sys.modules, "opentimelineio", None)
    with pytest.raises((StreamsegError, typer.BadParameter), match=words):
        shots(*arguments.split())
    assert sorted(path.name for path in Path().iterdir()) == ["link.csv", "pipe", "v.mp4"]
    assert Path("v.mp4").read_bytes() == reel.read_bytes()


def test_keyframes_need_no_second_reading(shots, reel, monkeypatch):
    monkeypatch.delattr(Keyframes, "completed_from")
    shots(reel, "--keyframes", "keys")
    assert len(list(Path("keys").iterdir())) == 3


def test_a_blank_shot_gets_its_own_keyframe_too(shots, reel):
    ffmpeg("-i", reel, "-vf", "drawbox=h=80:c=black:t=fill", "blank.mp4")
    shots("blank.mp4", "--keyframes", "keys", "--start", 1)
    (path,) = Path("keys").iterdir()
    assert number_of(images_in(path)[0]) == int(path.stem[-6:])


def test_a_range_past_the_end(shots, reel):
    with pytest.raises(StreamsegError, match="no frame"):
        shots(reel, "--start", 60)


def test_a_part_does_not_replace_the_video(shots, reel):
    Path("v.mp4").symlink_to(shutil.copy(reel, "v-shot-0002.mp4"))
    with pytest.raises(StreamsegError, match="overwrite"):
        shots("v.mp4", "--split", ".")
    assert Path("v.mp4").read_bytes() == reel.read_bytes()


def test_ctrl_c_leaves_only_whole_parts(shots, reel, monkeypatch):
    write_excerpt = shot_files.write_excerpt

    def interrupted_in_the_second(path, frames, *others):
        def passing():
            for frame in frames:
                if frame.index == 40:
                    signal.raise_signal(signal.SIGINT)
                yield frame

        write_excerpt(path, passing(), *others)

    monkeypatch.setattr(shot_files, "write_excerpt", interrupted_in_the_second)
    assert shots(reel, "--split", "parts", code=130) == ""
    assert [path.name for path in Path("parts").iterdir()] == ["reel-shot-0001.mp4"]


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("old")
    with pytest.raises(StreamsegError, match=r"a\.csv: cannot be written"), whole_file(path) as new:
        new.write_text("ne")
        raise OSError(28, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
