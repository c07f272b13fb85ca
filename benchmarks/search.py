"""How often an altered frame finds its shot, and how long a search among many shots takes.

python -m benchmarks.search DATA_FOLDER WORK_FOLDER [--shots 1000000]

WORK_FOLDER gets the catalogue, which is used again by a later run. A million shots take about 3 GB.
"""

import argparse
import json
import sqlite3
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import cv2
import httpx
import numpy as np

import streamseg
from streamseg.appearance.description import VIEWS, Description
from streamseg.arrays import Image
from streamseg.bus.entries import Attached
from streamseg.catalog.schema import FILE_NAME
from streamseg.catalog.store import Catalog
from streamseg.events import FileIndexed, ShotEnded, make_id
from streamseg.run import Moment, Run

COMMAND = sys.executable, "-m", "streamseg"
FOLDERS = "shots", "single-shots"
WIDTH, QUALITY = 320, 50
"""Of every query: pixels before cropping, and JPEG quality."""

BLANK_LEVELS = 2
"""A frame with a smaller standard deviation shows nothing. Such frames count, and are tallied."""

SHOTS_PER_FILE = 1000


class Try(NamedTuple):
    video: str
    frame: int
    alteration: str
    jpeg: bytes
    blank: bool


def crop(image: Image, left: float, top: float, width: float, height: float) -> Image:
    rows, columns = image.shape[:2]
    kept = image[round(top * rows) : round((top + height) * rows)]
    return kept[:, round(left * columns) : round((left + width) * columns)]


def boxed(image: Image, random: np.random.Generator) -> Image:
    down, across = random.permutation([0, random.integers(15, 60)]).tolist()
    return cv2.copyMakeBorder(image, down, down, across, across, cv2.BORDER_CONSTANT, value=0)


ALTERATIONS: dict[str, Callable[[Image, np.random.Generator], Image]] = {
    "a tenth, centred": lambda image, _: crop(image, 0.05, 0.05, 0.9, 0.9),
    "a tenth, to a corner": lambda image, r: crop(image, *r.choice([0, 0.1], 2), 0.9, 0.9),
    "a tenth, one side": lambda image, r: crop(image, r.choice([0, 0.1]), 0, 0.9, 1),
    "a tenth, anywhere": lambda image, r: crop(image, *r.uniform(0, 0.1, 2), 0.9, 0.9),
    "a tenth of each side": lambda image, _: crop(image, 0.1, 0.1, 0.8, 0.8),
    "black bars": boxed,
    "grey": lambda image, _: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
}


def tries(data: Path, step: int, seed: int) -> Iterator[Try]:
    """One frame in `step` on average, drawn from all of them, with an alteration drawn likewise."""
    random = np.random.default_rng(seed)
    for path in sorted(p for name in FOLDERS for p in (data / name).iterdir()):
        if path.suffix == ".json":
            continue
        with streamseg.VideoReader(path) as reader:
            for frame in (frame for frame in reader if random.integers(step) == 0):
                width, height = frame.picture.size
                image = frame.picture.bgr(size=(WIDTH, round(WIDTH * height / width)))
                name = str(random.choice(list(ALTERATIONS)))
                altered = ALTERATIONS[name](image, random)
                jpeg = cv2.imencode(".jpg", altered, (cv2.IMWRITE_JPEG_QUALITY, QUALITY))[1]
                yield Try(path.name, frame.index, name, jpeg.tobytes(), image.std() < BLANK_LEVELS)


def pad(work: Path, shots: int) -> None:
    """Add made-up files. Each shot is a real one with the signs of its dimensions drawn afresh.

    That keeps the size of descriptions, but spreads them more evenly than real footage would.
    """
    with closing(sqlite3.connect(work / FILE_NAME)) as db:
        query = "SELECT content FROM descriptions WHERE space = ? AND event IN"
        made_up = "SELECT count(*) FROM files WHERE source LIKE 'made-up/%'"
        real = f"{query} (SELECT id FROM events WHERE source NOT LIKE 'made-up/%')"
        models = [np.frombuffer(c, VIEWS.record) for (c,) in db.execute(real, (VIEWS.name,))]
        (files,) = db.execute(made_up).fetchone()
    print(f"{len(models)} real shots, {np.mean([len(m) for m in models]):.1f} views each")
    with closing(Catalog(work)) as catalog:
        for number in range(files, shots // SHOTS_PER_FILE):
            random = np.random.default_rng(number)
            run = Run(make_id(number), f"made-up/{number}.mp4")
            signs = random.choice(np.int8([-1, 1]), (SHOTS_PER_FILE, VIEWS.dimensions))
            batch = []
            for n, model in enumerate(random.integers(len(models), size=SHOTS_PER_FILE)):
                records = models[model].copy()
                records["vector"] *= signs[n]
                span = {"start_frame": n, "end_frame": n + 1, "start_s": n, "end_s": n + 1}
                keys = {"key_frame": n, "key_frames": [n], "transition": None}
                event = run.event(ShotEnded, Moment(n + 1, n + 1, None), **span, **keys)
                batch.append((event, Attached((), Description(VIEWS, records.tobytes()))))
            end = Moment(SHOTS_PER_FILE, SHOTS_PER_FILE, None)
            done = run.event(FileIndexed, end, job=run.id, frames=SHOTS_PER_FILE, damage=None)
            catalog.add_events([*batch, (done, None)])


def is_found(attempt: Try, matches: list[dict]) -> bool:
    return any(
        best["kind"] == "shot"
        and Path(best["path"]).name == attempt.video
        and best["start_frame"] <= attempt.frame < best["end_frame"]
        for best in matches[:1]
    )


def ask_server(work: Path, attempts: list[Try], *, verbose: bool) -> None:
    command = [*COMMAND, "run", "--data", work, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            found, times = defaultdict(list), []
            with httpx.Client(base_url=address, timeout=600) as client:
                for attempt in attempts:
                    reply = client.post("/api/search", content=attempt.jpeg).raise_for_status()
                    times.append(1000 * reply.elapsed.total_seconds())
                    matches = reply.json()["matches"]
                    hit = is_found(attempt, matches)
                    rows = [attempt.alteration, "all"] + ["all but blank"] * (not attempt.blank)
                    for row in rows:
                        found[row].append(hit)
                    if verbose and not hit and not attempt.blank:
                        best = [matches[0][k] for k in ("kind", "path", "start_frame", "score")]
                        print("missed", *attempt[:3], "for", *best)
                resident = client.get("/metrics").text.split("\nprocess_resident_memory_bytes ")[1]
        finally:
            server.terminate()
    for row in (*ALTERATIONS, "all", "all but blank"):
        print(f"{row:24}{len(found[row]):6} tries{np.mean(found[row]):8.1%} first")
    median, slow = np.percentile(times[1:], [50, 95])
    print(f"request: first {times[0]:.0f} ms, median {median:.1f} ms, 95th centile {slow:.1f} ms")
    print(f"server: {float(resident.split()[0]) / 1e6:.0f} MB resident")


def time_commands(work: Path, attempt: Try) -> None:
    picture = work / "query.jpg"
    picture.write_bytes(attempt.jpeg)
    for arguments in ("search", picture), ("duplicates",):
        started = time.perf_counter()
        command = [*COMMAND, *arguments, "--data", work, "--format", "json"]
        [listed] = json.loads(subprocess.check_output(command)).values()
        print(
            f"{arguments[0]} command: {time.perf_counter() - started:.2f} s, {len(listed)} listed"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--shots", type=int, default=0, help="made-up shots to add")
    parser.add_argument("--step", type=int, default=6, help="try one frame in so many")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="list the misses")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    for name in FOLDERS:
        index = "index", arguments.data / name, "--data", arguments.work, "--threads", "1"
        subprocess.run([*COMMAND, *index], check=True, stdout=subprocess.DEVNULL)
    pad(arguments.work, arguments.shots)
    attempts = list(tries(arguments.data, arguments.step, arguments.seed))
    ask_server(arguments.work, attempts, verbose=arguments.verbose)
    time_commands(arguments.work, attempts[-1])


if __name__ == "__main__":
    main()
