import json
import os
import pty
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

import streamseg as library
from streamseg.demo.samples import FILM
from streamseg.events import parse_event
from tests.support.footage import VISITS, iou
from tests.support.processes import STREAMSEG, environment, streamseg
from tests.support.programs import ffmpeg


def test_analyze_prints_events_and_writes_masks_tracks_and_a_picture(tmp_path, visits_video):
    outputs = "--masks", "m.mkv", "--tracks", "t.txt", "--annotate", "a.mp4"
    result = streamseg("analyze", visits_video, *outputs, cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert list(map(parse_event, result.stdout.splitlines())) == list(library.analyze(visits_video))

    ffmpeg("-i", tmp_path / "m.mkv", "-f", "rawvideo", tmp_path / "m.raw")
    masks = np.fromfile(tmp_path / "m.raw", np.uint8).reshape(VISITS.frame_count, 360, 640)
    truth = list(VISITS.frames())
    true_masks = np.array([frame.mask for frame in truth])
    assert np.unique(masks[::7]).tolist() == [0, 255]
    assert (
        2
        * np.count_nonzero(masks & true_masks)
        / (np.count_nonzero(masks) + np.count_nonzero(true_masks))
        > 0.8
    )

    rows = np.loadtxt(tmp_path / "t.txt", int, delimiter=",")
    assert (np.diff(rows[:, 0]) >= 0).all()
    overlaps = [
        iou(row[2:6], truth[row[0] - 1].boxes.get(row[1] - 1, (0, 0, 0, 0))) for row in rows
    ]
    assert np.mean(np.array(overlaps) > 0.5) > 0.9

    with library.VideoReader(tmp_path / "a.mp4") as reader:
        annotated = [frame.picture.bgr() for frame in reader]
    assert len(annotated) == VISITS.frame_count
    frame, _, left, top, _, height = rows[15, :6]
    drawn = np.abs(annotated[frame - 1].astype(int) - truth[frame - 1].image).max(axis=2)
    assert np.median(drawn[top : top + height, left]) > 30 > np.median(drawn)


def test_shots_as_json_as_a_table_and_in_python(film_video):
    listed = json.loads(streamseg("shots", film_video, "--format", "json").stdout)
    assert (listed["source"], listed["frames"]) == (str(film_video), FILM.frame_count)
    assert listed["shots"] == [
        shot.model_dump(mode="json") for shot in library.detect_shots(film_video)
    ]
    assert set(listed["shots"][0]) == {
        "start_frame",
        "end_frame",
        "start_s",
        "end_s",
        "key_frame",
        "key_frames",
        "transition",
    }
    rows = [line.split() for line in streamseg("shots", film_video).stdout.splitlines()]
    assert len(rows) == 1 + len(listed["shots"])
    assert rows[2][:5] == ["2", "00:00:03.000", "00:00:05.500", "72", "132"]


def test_fps_sets_the_times(film_video):
    listed = json.loads(streamseg("shots", film_video, "--format", "json", "--fps", 12).stdout)
    assert listed["shots"][-1]["end_s"] == FILM.frame_count / 12


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("analyze gone.mp4", 1, "gone.mp4: no such file"),
        ("shots empty.mp4", 1, "empty.mp4: the file is empty"),
        ("shots s.yaml", 1, "s.yaml: not a video"),
        ("run gone.mp4", 1, "gone.mp4: no such file"),
        ("run v.mp4 --redis unix:///nonexistent/redis.sock", 1, "Redis: "),
        ("run v.mp4 --redis localhost", 2, "redis://"),
        ("run --exit-when-done", 2, "needs a file or a folder"),
        ("analyze v.mp4 rtsp://u:hunter@cam/x", 2, "extra argument"),
        ("rtsp://u:hunter@cam/x", 2, "No such command"),
        ("serve --redis redis://:p@hunter#1@127.0.0.1:1/0", 2, "percent-encoded"),
        ("serve --redis redis://127.0.0.1:1/0?nonsense=5", 2, "options"),
        ("run /dev/null", 1, "not a file or a folder"),
        ("run --fps 5", 2, "video.fps"),
        ("run --data v.mp4", 1, "v.mp4"),
        ("analyze v.mp4 --config s.yaml", 2, "s.yaml: prot: unknown key; did you mean port?"),
        ("analyze v.mp4 --config gone.yaml", 2, "gone.yaml: No such file"),
        ("analyze v.mp4 --camera door", 2, "no camera door"),
        ("analyze v.mp4 --fps 0", 2, "--fps: must be greater"),
        ("shots v.mp4 --distance egde", 2, "did you mean edge?"),
        ("analyze v.mp4 --annotate ./v.mp4", 2, "overwrite"),
        ("analyze v.mp4 --tracks no/t.txt", 1, "no/t.txt: its folder does not exist"),
        ("analyze v.mp4 --annotate a.nonsense", 1, "a.nonsense: cannot be written"),
        ("analyze v.mp4 --masks m.nonsense", 1, "masks need .mkv"),
    ],
)
def test_a_mistake_gets_one_line_and_loses_nothing(tmp_path, visits_video, arguments, code, words):
    shutil.copy(visits_video, tmp_path / "v.mp4")
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "s.yaml").write_text("prot: 1\n")
    result = streamseg(*arguments.split(), cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (code, "", 1)
    assert words in result.stderr
    assert "hunter" not in result.stderr
    assert (tmp_path / "v.mp4").read_bytes() == visits_video.read_bytes()


def test_a_name_cannot_forge_a_line(tmp_path):
    assert streamseg("shots", "a\nb\x1b.mp4", cwd=tmp_path).stderr.startswith(
        r"streamseg: a\nb\x1b.mp4: "
    )


def test_ctrl_c_leaves_a_file_unfinished(tmp_path, visits_video):
    ffmpeg("-stream_loop", "99", "-i", visits_video, "-c", "copy", tmp_path / "long.mp4")
    command = [STREAMSEG, "analyze", tmp_path / "long.mp4"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
    assert (process.returncode, errors, b"shot.ended" in output) == (130, b"", False)


def test_a_terminal_gets_a_progress_bar_and_stdout_stays_clean(film_video):
    ours, theirs = pty.openpty()
    command = [STREAMSEG, "shots", film_video, "--format", "json"]
    env = environment({"TERM": "xterm"})
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=env) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
        assert json.load(process.stdout)["frames"] == FILM.frame_count
    os.close(ours)
    assert b"film.mp4" in shown
    assert b"%" in shown


def test_help_loads_no_heavy_library():
    code = "import sys, streamseg.cli; print({'numpy', 'av', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_every_public_name_resolves():
    assert all(getattr(library, name) for name in library.__all__)


def test_two_files_of_one_name_share_no_ids(tmp_path, monkeypatch, visits_video):
    monkeypatch.chdir(tmp_path)
    ids = []
    for seconds in ("8", "9"):
        ffmpeg("-i", visits_video, "-t", seconds, "-c", "copy", "clip.mp4")
        ids.append({event.id for event in library.analyze("clip.mp4")})
    assert ids[0]
    assert not ids[0] & ids[1]
