"""Peak memory on a three-hour file against a ten-minute one.

    python -m benchmarks.long_file

The footage is rendered small and looped without encoding, so that hours of it are analysed in
minutes. It has both cuts and walkers, since memory could grow with shots or with tracks.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STREAMSEG = Path(sys.executable).with_name("streamseg")
WARM_UP_MINUTES = 1.0
"""A first run compiles the kernels, which takes more memory than any analysis."""

# In a process of its own: a child's peak counts what its parent held when it was started.
RENDER = """
import sys
from pathlib import Path
from streamseg.demo.encode import write_video
from streamseg.demo.film import Clip, Film
from streamseg.demo.scene import Scene, crossing

walks = {"street": "red-coat", "beach": "yellow-jacket", "car-park": "green-hiker"}
clips = [
    Clip(Scene(backdrop, duration_s=10, actors=(crossing(look, 3, 6, y=0.9, height=0.35),)))
    for backdrop, look in walks.items()
]
write_video(Film(clips, size=(256, 144), fps=float(sys.argv[2])), Path(sys.argv[1]))
"""


def looped(footage: Path, minutes: float) -> Path:
    path = footage.with_name(f"{minutes:g}-minutes{footage.suffix}")
    source = ["-stream_loop", "-1", "-i", footage, "-t", str(60 * minutes)]
    subprocess.run(
        ["ffmpeg", "-nostdin", "-v", "error", "-y", *source, "-c", "copy", path], check=True
    )
    return path


def measure(command: str, video: Path) -> tuple[float, float]:
    """Peak resident megabytes, and wall seconds."""
    options = ["--exit-when-done"] if command == "run" else []
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        arguments = [STREAMSEG, command, video, *options]
        process = subprocess.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read().decode())
    unit_bytes = 1 if sys.platform == "darwin" else 1024
    return usage.ru_maxrss * unit_bytes / 1e6, time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--minutes", type=float, nargs=2, default=(10, 180), metavar=("SHORT", "LONG")
    )
    parser.add_argument("--fps", type=float, default=25)
    parser.add_argument("--commands", nargs="+", choices=("shots", "run"), default=("shots", "run"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        footage = Path(folder, "footage.mp4")
        subprocess.run([sys.executable, "-c", RENDER, footage, str(options.fps)], check=True)
        warm_up, *videos = (looped(footage, m) for m in (WARM_UP_MINUTES, *options.minutes))
        print(f"{'':8}{'minutes':>8}{'peak MB':>9}{'/ short':>9}{'wall s':>8}")
        for command in options.commands:
            measure(command, warm_up)
            results = [measure(command, video) for video in videos]
            for minutes, (peak_mb, wall_s) in zip(options.minutes, results, strict=True):
                ratio = peak_mb / results[0][0]
                print(f"{command:8}{minutes:8g}{peak_mb:9.1f}{ratio:9.3f}{wall_s:8.1f}", flush=True)


if __name__ == "__main__":
    main()
