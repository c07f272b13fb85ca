"""F-measure of the foreground masks and CPU per frame, beside OpenCV's MOG2 and KNN.

    python -m benchmarks.mask_accuracy DATA [--copies 1080p dark] [--models adaptive mog2]

Every model gets the same shrunk picture, on one thread, and is timed with its clean-up. Masks are
enlarged to the video's size before they are scored.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.altered import COPIES, Labelled
from streamseg.arrays import Image, Mask, Plane, Planes
from streamseg.motion.foreground.detector import ForegroundDetector
from streamseg.motion.foreground.settings import ForegroundSettings
from streamseg.video.picture import planes_to_bgr
from streamseg.video.reader import VideoReader
from streamseg.video.settings import VideoSettings

Subtractor = Callable[[Planes, Image, float], Mask]
"""Takes a frame both as planes and in colour, so that no model pays for a conversion."""


def ours(model: str) -> Subtractor:
    detector = ForegroundDetector(ForegroundSettings(model=model))
    return lambda planes, _, offset_s: detector.process(planes, offset_s).mask


def opencv(create: Callable[[], cv2.BackgroundSubtractor]) -> Subtractor:
    model, opening, closing = create(), np.ones((3, 3), np.uint8), np.ones((7, 7), np.uint8)

    def subtract(_: Planes, image: Image, __: float) -> Mask:
        mask = cv2.threshold(model.apply(image), 127, 255, cv2.THRESH_BINARY)[1]  # 127 is shadow
        mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, opening)
        return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, closing)

    return subtract


MODELS: dict[str, Callable[[], Subtractor]] = {
    "adaptive": partial(ours, "adaptive"),
    "average": partial(ours, "average"),
    "mog2": partial(opencv, cv2.createBackgroundSubtractorMOG2),
    "knn": partial(opencv, cv2.createBackgroundSubtractorKNN),
}

BATCH_FRAMES = 25
"""Each model takes this many frames in a row, so that it does not run in a cache that the others
and the scoring have just emptied."""


@dataclass
class Tally:
    hits: int = 0
    errors: int = 0
    frames: int = 0
    cpu_s: float = 0.0

    def score(self, mask: Mask, truth: Plane) -> None:
        """Truth is 255 for foreground, 0 for background and 128 where nothing is scored."""
        found = cv2.resize(mask, truth.shape[::-1], interpolation=cv2.INTER_LINEAR) > 127
        hits = np.count_nonzero(found & (truth == 255))
        self.hits += hits
        self.errors += np.count_nonzero(truth == 255) - hits
        self.errors += np.count_nonzero(found & (truth == 0))
        self.frames += 1

    @property
    def f_measure(self) -> float:
        return 2 * self.hits / max(2 * self.hits + self.errors, 1)


def read(folder: Path) -> Labelled:
    with VideoReader(folder / "video.mp4") as reader, av.open(folder / "truth.mkv") as labels:
        for frame, truth in zip(reader, labels.decode(video=0), strict=True):
            yield frame.picture, truth.to_ndarray(format="gray"), frame.offset_s


def measure(frames: Labelled, names: list[str]) -> list[Tally]:
    models, tallies = [MODELS[name]() for name in names], [Tally() for _ in names]
    pixels = VideoSettings().analysis_pixels
    shrunk = ((picture.shrunk(pixels), truth, offset_s) for picture, truth, offset_s in frames)
    while batch := list(islice(shrunk, BATCH_FRAMES)):
        inputs = [(planes, planes_to_bgr(planes), offset_s) for planes, _, offset_s in batch]
        for subtract, tally in zip(models, tallies, strict=True):
            start_s = time.process_time()
            masks = [subtract(*frame) for frame in inputs]
            tally.cpu_s += time.process_time() - start_s
            for mask, (_, truth, _) in zip(masks, batch, strict=True):
                tally.score(mask, truth)
    return tallies


def report(copy: str, folders: list[Path], names: list[str]) -> None:
    def row(label: str, cells: list[str]) -> None:
        print(f"{label:14}" + "".join(f"{cell:>10}" for cell in cells), flush=True)

    row(copy, names)
    table = []
    for folder in folders:
        table.append(measure(COPIES[copy](read(folder)), names))
        row(folder.name, [f"{tally.f_measure:.3f}" for tally in table[-1]])
    columns = list(zip(*table, strict=True))
    row("mean F", [f"{np.mean([t.f_measure for t in column]):.3f}" for column in columns])
    seconds = [sum(t.cpu_s for t in column) / sum(t.frames for t in column) for column in columns]
    row("CPU ms/frame", [f"{1000 * each:.3f}" for each in seconds])
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="a folder with masks/NAME/{video.mp4,truth.mkv}")
    parser.add_argument("--copies", nargs="+", choices=[*COPIES, "all"], default=["original"])
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    options = parser.parse_args()
    folders = sorted(path.parent for path in options.data.glob("masks/*/truth.mkv"))
    if not folders:
        parser.error(f"no masks/*/truth.mkv in {options.data}")
    cv2.setNumThreads(1)
    for folder in folders:  # loads every kernel before the clock runs
        measure(islice(read(folder), 2 * BATCH_FRAMES), options.models)
    for copy in COPIES if "all" in options.copies else options.copies:
        report(copy, folders, options.models)


if __name__ == "__main__":
    main()
