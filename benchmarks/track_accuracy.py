"""MOTA and IDF1 at IoU 0.5 on PETS 2009 S2L1, beside MOG2 with Norfair.

    python -m benchmarks.track_accuracy DATA

The altered copies show whether a change holds beyond the clip as it is.
"""

import argparse
import itertools
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import motmetrics
import numpy as np

from benchmarks.peers import peer_program
from streamseg import Analyzer, Frame, VideoReader

WIDTH, FPS = 768, 10

Alteration = Callable[[np.ndarray], np.ndarray]


def score(truth: np.ndarray, found: np.ndarray) -> str:
    """Rows are frame, identity, left, top, width and height."""
    total = motmetrics.MOTAccumulator(auto_id=True)
    for frame in np.union1d(truth[:, 0], found[:, 0]):
        true, ours = truth[truth[:, 0] == frame], found[found[:, 0] == frame]
        cost = 1 - motmetrics.distances.boxiou(true[:, None, 2:6], ours[None, :, 2:6])
        cost[cost > 0.5] = np.nan
        total.update(true[:, 1].astype(int), ours[:, 1].astype(int), cost)
    names = ["mota", "idf1", "num_misses", "num_false_positives", "num_switches"]
    mota, idf1, *counts = motmetrics.metrics.create().compute(total, metrics=names).iloc[0]
    counts.append(len(np.unique(found[:, 1])))
    return f"{mota:7.3f}{idf1:7.3f}" + "".join(f"{count:9.0f}" for count in counts)


def track(video: Path, alter: Alteration | None = None, every: int = 1) -> np.ndarray:
    def frames() -> Iterator[Frame]:
        with VideoReader(video) as reader:
            for frame in reader:
                if frame.index % every:
                    continue
                if alter:
                    frame = Frame.from_bgr(alter(frame.picture.bgr()), index=frame.index, fps=FPS)
                yield frame

    analyzer = Analyzer()
    steps = map(analyzer.process, frames())
    rows = [(s.frame + 1, s.number, *s.box) for step in steps for s in step.sightings]
    return np.array(rows, float)


def copies(video: Path) -> Iterator[tuple[str, np.ndarray]]:
    flipped = track(video, lambda image: cv2.flip(image, 1))
    flipped[:, 2] = WIDTH - flipped[:, 2] - flipped[:, 4]
    yield "flipped", flipped
    yield "half as bright", track(video, lambda image: image // 2)
    noise = np.random.default_rng(0).normal(0, 8, (17, 576, WIDTH, 3)).astype(np.int16)
    layers = itertools.cycle(noise)
    yield "noise of 8 levels", track(video, lambda i: cv2.add(i, next(layers), dtype=cv2.CV_8U))
    smaller = track(
        video, lambda image: cv2.resize(image, (576, 432), interpolation=cv2.INTER_AREA)
    )
    yield "three quarters size", smaller * [1, 1, *4 * [4 / 3]]
    yield "every other frame", track(video, every=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "tracks"
    video, truth = folder / "pets.avi", np.loadtxt(folder / "pets.txt", delimiter=",")
    peer = [peer_program("norfair", "python"), Path(__file__).with_name("norfair_tracks.py"), video]
    theirs = np.loadtxt(subprocess.check_output(peer, text=True).splitlines())
    print(f"{'':22}   MOTA   IDF1   misses    false switches   tracks")
    print(f"{'MOG2 with Norfair':22}{score(truth, theirs)}")
    print(f"{'streamseg':22}{score(truth, track(video))}")
    for name, found in copies(video):
        print(f"  {name:20}{score(truth, found)}")


if __name__ == "__main__":
    main()
