"""False alarms in 30 minutes of an empty scene, with noise, changes of light and a reconnect.

    python -m benchmarks.empty_scene

The footage is rendered and encoded as H.264. Each backdrop is one run.
"""

import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

import streamseg
from streamseg.demo.encode import write_video
from streamseg.demo.scene import Scene

MINUTES = 30
NOISE = {"street": 4.0, "night": 8.0}
"""Grey levels, by backdrop."""


def weather(seconds: float, seed: int) -> tuple[tuple[float, float], ...]:
    """Every 5 to 40 s the light changes: at once, over a second, or slowly."""
    random = np.random.default_rng(seed)
    waypoints = [(0.0, 1.0)]
    while waypoints[-1][0] < seconds:
        start_s = waypoints[-1][0] + random.uniform(5, 40)
        end_s = start_s + random.choice([0, 1, 20])
        waypoints += [(start_s, waypoints[-1][1]), (end_s, random.uniform(0.35, 1.3))]
    return tuple(waypoints)


def main() -> None:
    seconds = MINUTES * 60 / 2
    print(f"{'':10}light changes   tracks   motion   tampered   boundaries")
    for backdrop, noise in NOISE.items():
        counts: Counter[str] = Counter()
        for connection in range(2):  # as in a worker, a new connection starts a new analysis
            light = weather(seconds, connection)
            counts["light"] += sum(time_s < seconds for time_s, _ in light[1::2])
            scene = Scene(backdrop, duration_s=seconds, noise=noise, light=light, seed=connection)
            with tempfile.TemporaryDirectory() as folder:
                write_video(scene, path := Path(folder, "empty.mp4"))
                counts.update(event.type for event in streamseg.analyze(path))
        print(
            f"{backdrop:10}{counts['light']:13}{counts['track.started']:9}"
            f"{counts['motion.started']:9}{counts['source.tampered']:11}{counts['shot.boundary']:13}"
        )


if __name__ == "__main__":
    main()
