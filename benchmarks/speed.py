"""Whole commands beside their peers and beside bare decoding, in one run.

    python -m benchmarks.speed CLIPS

CLIPS holds camera.mp4 and film.mp4. Every tool runs with its defaults, as a fresh process.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.peers import peer_program

BARE_DECODING = """
import sys, av
with av.open(sys.argv[1]) as container:
    container.streams.video[0].thread_count = 1
    for frame in container.decode(video=0):
        pass
"""


def contests(clips: Path) -> dict[Path, dict[str, list[str | Path]]]:
    streamseg = Path(sys.executable).with_name("streamseg")
    camera, film = clips / "camera.mp4", clips / "film.mp4"
    scdet = ["-an", "-vf", "scdet", "-f", "null", "-"]
    return {
        camera: {
            "bare decoding": [sys.executable, "-c", BARE_DECODING, camera],
            "streamseg analyze": [streamseg, "analyze", camera],
            "DVR-Scan": [peer_program("dvr-scan"), "-i", camera, "--scan-only", "--quiet"],
        },
        film: {
            "bare decoding": [sys.executable, "-c", BARE_DECODING, film],
            "streamseg shots": [streamseg, "shots", film],
            "PySceneDetect": [peer_program("scenedetect"), "-q", "-i", film, "detect-content"],
            "ffmpeg scdet": ["ffmpeg", "-nostdin", "-v", "error", "-i", film, *scdet],
        },
    }


def measure(command: list[str | Path], folder: str) -> tuple[float, float]:
    """CPU seconds of all threads, user and system; and wall seconds."""
    # As after an ordinary install, modules are loaded from their compiled bytecode.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, cwd=folder, env=environment)
    after, wall_s = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - started
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, wall_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clips", type=Path)
    parser.add_argument("--rounds", type=int, default=3, help="the median is printed")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for clip, commands in contests(arguments.clips.resolve()).items():
            bare, ours, *_ = commands
            measure(commands[ours], folder)  # compiles the kernels
            rounds = [
                {name: measure(command, folder) for name, command in commands.items()}
                for _ in range(arguments.rounds)
            ]
            cpu, wall = (
                {name: statistics.median(r[name][i] for r in rounds) for name in commands}
                for i in (0, 1)
            )
            print(f"\n{clip.name:20}   CPU s  / decoding  / streamseg   wall s  / streamseg")
            for name in commands:
                print(
                    f"{name:20}{cpu[name]:8.2f}{cpu[name] / cpu[bare]:12.2f}"
                    f"{cpu[name] / cpu[ours]:13.2f}{wall[name]:9.2f}{wall[name] / wall[ours]:13.2f}"
                )


if __name__ == "__main__":
    main()
