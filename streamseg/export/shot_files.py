"""A file for each shot: its name, and the shot as a video."""

import logging
import os
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from streamseg.errors import SettingsError
from streamseg.events import Shot
from streamseg.export.whole import whole_file
from streamseg.video.address import Address, printable
from streamseg.video.excerpt import write_excerpt
from streamseg.video.frame import Frame
from streamseg.video.settings import VideoSettings
from streamseg.video.sound import sound_tracks

STEM_BYTES = 200
"""Of the video's name, which leaves room for the numbers in a file name of 255."""

log = logging.getLogger(__name__)


def shot_path(video: Path, folder: Path, number: int, ending: str) -> Path:
    """Raises `SettingsError` if a link makes it the video itself."""
    stem = os.fsencode(video.absolute().stem)[:STEM_BYTES].decode(errors="ignore")
    path = folder / f"{stem}-shot-{number:04}{ending}"
    if path.exists() and video.exists() and path.samefile(video):
        raise SettingsError(f"writing {printable(path)} would overwrite {printable(video)}")
    return path


def split_video(
    video: Address,
    frames: Iterator[Frame],
    shots: Sequence[Shot],
    folder: Path,
    settings: VideoSettings,
    fps: float,
) -> None:
    """`frames` are those of all the shots."""
    paths = [shot_path(Path(video.secret), folder, n + 1, ".mp4") for n in range(len(shots))]
    with sound_tracks(video, settings, shots[0].start_s) as tracks:
        if tracks and settings.fps:
            log.warning("the sound is left out: it would not keep time at the rate given")
            tracks = []
        for shot, path in zip(shots, paths, strict=True):
            own = islice(frames, shot.end_frame - shot.start_frame)
            with whole_file(path) as partial:
                write_excerpt(partial, own, shot.end_s, fps, tracks)
