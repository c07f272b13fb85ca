"""Laying out the demo: its footage, and a settings file that names it."""

from collections.abc import Callable
from pathlib import Path

from streamseg.demo.encode import write_video
from streamseg.demo.film import Film
from streamseg.demo.samples import CAMERAS, FILM
from streamseg.demo.scene import Scene

SETTINGS = """\
# The demo's settings. A camera whose url is a file plays it in real time, in a loop.
cameras:
  street:
    url: street.mp4
    motion:
      lines:
        middle: {start: [0.5, 0.4], end: [0.5, 1]}
  car-park:
    url: car-park.mp4
    motion:
      zones:
        east: {polygon: [[0.6, 0.5], [0.95, 0.5], [0.95, 1], [0.6, 1]], dwell_s: 1}
folders:
  films:
    path: films
"""


def prepare(data: Path, on_progress: Callable[[float], None]) -> Path:
    """Write what is missing under `data`, and return the settings file."""
    folder = data / "demo"
    footage: dict[str, Scene | Film] = {**CAMERAS, "films/film": FILM}
    for done, (name, content) in enumerate(footage.items()):
        on_progress(done / len(footage))
        path = folder / f"{name}.mp4"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_video(content, path)
    settings = folder / "streamseg.yaml"
    if not settings.exists():
        settings.write_text(SETTINGS)
    return settings
