"""Score the shot detector on edited clips, on footage with no boundary, and on spliced films.

python -m benchmarks.shot_accuracy DATA_FOLDER
"""

import argparse
import csv
import json
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import get_args

import cv2

from benchmarks.peers import peer_program
from benchmarks.splice import Film, load_take, splice
from streamseg.events import Shot, TransitionKind
from streamseg.shots.detector import ShotDetector
from streamseg.shots.settings import Distance, ShotSettings
from streamseg.video.frame import Frame
from streamseg.video.reader import VideoReader

TOLERANCE_FRAMES = 2
FIRST_SEED = 10_000
"""Past those that the weights were fitted on."""

UNEDITED = ("single-shots/*", "cameras/*", "tracks/*.avi", "masks/*/video.mp4")

Span = Sequence[int]
"""The first and the last frame of a transition."""


@dataclass
class Score:
    hits: int = 0
    false_alarms: int = 0
    misses: int = 0
    cuts: int = 0
    exact_cuts: int = 0
    frames: int = 0
    cpu_s: float = 0.0

    def __add__(self, other: "Score") -> "Score":
        return Score(
            *(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def row(self, name: str) -> str:
        decisions = 2 * self.hits + self.false_alarms + self.misses
        f1 = f"{2 * self.hits / decisions:.3f}" if self.hits + self.misses else "-"
        counts = f"{self.hits:6}{self.false_alarms:7}{self.misses:8}"
        exact = f"{self.exact_cuts}/{self.cuts}"
        cost = f"{1000 * self.cpu_s / self.frames:.3f}" if self.frames else "-"
        return f"{name:24}{counts}{f1:>7}{exact:>12}{cost:>10}"


def near(frame: int, span: Span) -> bool:
    return span[0] - TOLERANCE_FRAMES <= frame <= span[1] + TOLERANCE_FRAMES


def match(spans: Sequence[Span], found: Sequence[int]) -> dict[int, int]:
    """Pair each span's position with at most one found frame, closest and shortest first."""
    options = [
        (max(span[0] - frame, frame - span[1], 0), span[1] - span[0], position, frame)
        for position, span in enumerate(spans)
        for frame in found
        if near(frame, span)
    ]
    pairs: dict[int, int] = {}
    for _, _, position, frame in sorted(options):
        if position not in pairs and frame not in pairs.values():
            pairs[position] = frame
    return pairs


def run(frames: Iterable[Frame], settings: ShotSettings, labels: dict) -> tuple[Score, list[Shot]]:
    """Only the detector is timed: other stages share the decoding and the shrinking."""
    detector, ended, cpu_s, count = ShotDetector(settings), [], 0.0, 0
    for frame in frames:
        _ = frame.planes
        started = time.thread_time()
        ended += detector.process(frame)
        cpu_s += time.thread_time() - started
        count += 1
    shots = [e.shot for e in ended + detector.flush()]
    return judge([s.start_frame for s in shots[1:]], labels, count, cpu_s), shots


def judge(starts: Sequence[int], labels: dict, frames: int = 0, cpu_s: float = 0.0) -> Score:
    """`starts` are the first frames of every shot but the first."""
    cuts, ignored = labels.get("cuts", []), labels.get("ignore", [])
    spans = [(cut, cut) for cut in cuts] + labels.get("gradual", [])
    found = [start for start in starts if not any(near(start, span) for span in ignored)]
    hits, exact = len(match(spans, found)), len(set(cuts) & set(found))
    return Score(hits, len(found) - hits, len(spans) - hits, len(cuts), exact, frames, cpu_s)


def pyscenedetect(detector: str, video: Path) -> list[int]:
    with tempfile.TemporaryDirectory() as folder:
        command = [peer_program("scenedetect"), "--quiet", "-i", video, "-o", folder, detector]
        subprocess.run([*command, "list-scenes", "--skip-cuts", "-f", "list.csv"], check=True)
        with Path(folder, "list.csv").open() as file:
            return [int(row["Start Frame"]) - 1 for row in csv.DictReader(file)][1:]


def scdet(video: Path) -> list[int]:
    # Stamping each frame with its number makes the printed stamps frame numbers.
    filters = "scdet,setpts=N,metadata=print:key=lavfi.scd.time:file=-"
    command = ["ffmpeg", "-nostdin", "-v", "fatal", "-i", video, "-an", "-vf", filters]
    printed = subprocess.check_output([*command, "-f", "null", "-"], text=True)
    return [int(number) for number in re.findall(r"pts:(\d+)", printed)]


def report_peers(clips: Sequence[Path]) -> None:
    """With their defaults. Their speed is in `speed.py`."""
    peers = {
        "PySceneDetect content": partial(pyscenedetect, "detect-content"),
        "PySceneDetect adaptive": partial(pyscenedetect, "detect-adaptive"),
        "ffmpeg -vf scdet": scdet,
    }
    for name, detect in peers.items():
        total = Score()
        for path in clips:
            labels = json.loads(path.read_text())
            total += judge(detect(path.with_name(labels["video"])), labels)
        print(total.row(name))


def score_video(path: Path, settings: ShotSettings, labels: dict) -> Score:
    with VideoReader(path) as reader:
        return run(reader, settings, labels)[0]


def report_spliced(films: Iterable[Film], settings: ShotSettings) -> None:
    total = Score()
    counts: Counter[tuple[str, str]] = Counter()
    for film in films:
        spans = [(t.first_frame, t.last_frame) for t in film.transitions]
        labels = {
            "cuts": [t.first_frame for t in film.transitions if t.kind == "cut"],
            "gradual": [(t.first_frame, t.last_frame) for t in film.transitions if t.kind != "cut"],
        }
        score, shots = run(film.frames(), settings, labels)
        total += score
        found = {shot.start_frame: shot.transition for shot in shots[1:]}
        pairs = match(spans, list(found))
        for position, truth in enumerate(film.transitions):
            counts[truth.kind, "all"] += 1
            if position in pairs:
                ours = found[pairs[position]]
                counts[truth.kind, "found"] += 1
                counts[truth.kind, "named"] += ours.kind == truth.kind
                error = abs(ours.first_frame - truth.first_frame)
                counts[truth.kind, "error"] += error + abs(ours.last_frame - truth.last_frame)
    print(total.row("spliced"))
    print(f"\n{'spliced':10}{'count':>6}{'found':>7}{'right kind':>12}{'frames off, each end':>22}")
    for kind in get_args(TransitionKind):
        count, hits, named, error = (counts[kind, k] for k in ("all", "found", "named", "error"))
        print(f"{kind:10}{count:6}{hits:7}{named:12}{error / max(2 * hits, 1):22.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the shot detector.")
    parser.add_argument("data", type=Path, help="the folder with shots/ and single-shots/")
    parser.add_argument("--distance", choices=get_args(Distance), default="combined")
    parser.add_argument("--threshold", type=float)
    parser.add_argument("--films", type=int, default=150, help="how many to splice")
    parser.add_argument("--no-peers", action="store_true", help="score only streamseg")
    options = parser.parse_args()
    clips = sorted(options.data.glob("shots/*.json"))
    if not clips:
        parser.error(f"no labels in {options.data / 'shots'}")
    cv2.setNumThreads(1)
    settings = ShotSettings(distance=options.distance, threshold=options.threshold)
    takes = [load_take(path) for path in sorted(options.data.glob("single-shots/*"))]
    run(splice(takes, 0).frames(), settings, {})  # loads the kernels before anything is timed

    print(f"{'':24}{'hits':>6}{'false':>7}{'misses':>8}{'F1':>7}{'exact cuts':>12}{'ms/frame':>10}")
    total = Score()
    for path in clips:
        labels = json.loads(path.read_text())
        score = score_video(path.with_name(labels["video"]), settings, labels)
        total += score
        print(score.row(path.stem))
    print(total.row("all of shots/"))
    if not options.no_peers:
        report_peers(clips)
    for pattern in UNEDITED:
        scores = [score_video(path, settings, {}) for path in sorted(options.data.glob(pattern))]
        if scores:
            print(sum(scores, Score()).row(pattern))
    if options.films > 0:
        report_spliced((splice(takes, FIRST_SEED + i) for i in range(options.films)), settings)


if __name__ == "__main__":
    main()
