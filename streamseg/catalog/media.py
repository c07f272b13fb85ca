"""Where pictures lie in the media folder."""

import os
import re
from pathlib import Path

from streamseg.events import Event, TrackEnded, make_id

_NAME_CHARACTERS = 40
"""Of a source's name in its folder's: at four bytes each, well under any file system's limit."""


def crop_path(event: TrackEnded, number: int, suffix: str) -> str:
    return f"crops/{_folder(event.source)}/{event.track}/{number}{suffix}"


def keyframe_path(event: Event, number: int) -> str:
    return f"keyframes/{_folder(event.source)}/{event.run}-{event.frame}-{number}.jpg"


def write(path: Path, content: bytes) -> None:
    """A reader sees the whole picture or none, and it is on disk before its row is."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.part")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def _folder(source: str) -> str:
    """Recognisable, distinct for each source, and unable to leave the media folder."""
    readable = re.sub(r"[^\w-]", "_", source.rpartition("/")[2])[:_NAME_CHARACTERS]
    return f"{readable}-{make_id(source)[:8]}"
