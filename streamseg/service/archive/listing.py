"""What a folder holds that is worth indexing."""

import os
import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from streamseg.config import Folder

VIDEO_SUFFIX = re.compile(
    r"\.(h?26[45]|3gp|asf|avi|dav|divx|dv|f4v|flv|hevc|m2ts?|m[124]v|mjpe?g|mkv|mod|mov|mp4|mpe?g"
    r"|m?ts|mxf|ogv|vob|webm|wmv|y4m)",
    re.IGNORECASE,
)

_CLUTTER = (
    ".",
    "@eadir",
    "@recycle",
    "#recycle",
    "#snapshot",
    "$recycle.bin",
    "lost+found",
    "system volume information",
)

_MOST_CODE_BYTES = 100_000
"""Larger files are not read during a scan."""


@dataclass(slots=True)
class Listing:
    videos: list[Path] = field(default_factory=list)
    """In the order of their names, with numbers by value."""
    skipped: int = 0
    """Files that are not video or are excluded, and folders of clutter."""
    errors: list[OSError] = field(default_factory=list)


def list_videos(folder: Folder) -> Listing:
    if folder.path.is_file():
        return Listing([folder.path])
    listing = Listing()
    for parent, children, names in os.walk(folder.path, onerror=listing.errors.append):
        inside = Path(parent).relative_to(folder.path)
        kept = [name for name in children if not _is_excluded(inside / name, folder)]
        paths = (Path(parent, name) for name in names if _is_wanted(inside / name, folder))
        videos = [path for path in paths if path.is_file() and not _is_source_code(path)]
        listing.videos += videos
        listing.skipped += len(children) - len(kept) + len(names) - len(videos)
        children[:] = kept
    listing.videos.sort(key=_natural)
    return listing


def _is_wanted(place: Path, folder: Folder) -> bool:
    if _is_excluded(place, folder):
        return False
    if folder.include:
        return _matches(place, folder.include)
    return bool(VIDEO_SUFFIX.fullmatch(place.suffix))


def _is_source_code(path: Path) -> bool:
    """TypeScript and Go have taken these extensions from transport streams and camcorders."""
    if path.suffix.lower() not in (".ts", ".mts", ".mod"):
        return False
    try:
        return 0 < path.stat().st_size < _MOST_CODE_BYTES and b"\0" not in path.read_bytes()
    except OSError:
        return False


def _is_excluded(place: Path, folder: Folder) -> bool:
    return place.name.lower().startswith(_CLUTTER) or _matches(place, folder.exclude)


def _matches(place: Path, patterns: tuple[str, ...]) -> bool:
    forms = place.name.lower(), place.as_posix().lower()
    return any(fnmatchcase(form, p.lower().rstrip("/")) for p in patterns for form in forms)


def _natural(path: Path) -> str:
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), path.as_posix())
