"""What is made from a second reading of a video, once its shots are known."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from streamseg.errors import SettingsError, VideoError
from streamseg.events import Shot
from streamseg.export.storyboard import Thumbnail
from streamseg.export.whole import whole_file
from streamseg.video.address import Address
from streamseg.video.excerpt import write_excerpt
from streamseg.video.frame import Frame
from streamseg.video.images import encode_jpeg
from streamseg.video.settings import VideoSettings
from streamseg.video.sound import sound_tracks

STEM_BYTES = 200
"""Of the video's name, which leaves room for the numbers in a file name of 255."""

log = logging.getLogger(__name__)


class ShotFiles:
    """Keyframes, thumbnails and a video for each shot, all from one pass."""

    def __init__(
        self, video: Address, shots: Sequence[Shot], keyframes: Path | None, split: Path | None
    ) -> None:
        """`keyframes` and `split` are folders that exist, or `None` for no such files."""
        self.thumbnails: dict[int, Thumbnail] = {}
        self._video, self._shots = video, shots
        name = os.fsencode(Path(video.secret).stem)[:STEM_BYTES].decode(errors="ignore")
        digits = max(len(str(len(shots))), 3)
        stems = [f"{name}-shot-{number:0{digits}}" for number in range(1, len(shots) + 1)]
        self._clips = [split / f"{stem}.mp4" for stem in stems] if split else []
        self._stills = {
            frame: keyframes and keyframes / f"{stem}-frame-{frame:06}.jpg"
            for stem, shot in zip(stems, shots, strict=True)
            for frame in shot.key_frames
        }
        source = Path(video.secret)
        for path in filter(None, [*self._clips, *self._stills.values()]):
            if path.exists() and source.exists() and path.samefile(source):
                raise SettingsError(f"writing {path} would overwrite {video}")

    def write(self, frames: Iterable[Frame], settings: VideoSettings, fps: float) -> None:
        """`frames` begin with the first shot."""
        last = self._shots[-1].end_frame - 1 if self._clips else max(self._stills)
        passing = self._saving_stills(frames, last)
        if self._clips:
            self._split(passing, settings, fps)
        for _ in passing:
            pass

    def _saving_stills(self, frames: Iterable[Frame], last: int) -> Iterator[Frame]:
        for frame in frames:
            if frame.index in self._stills:
                self.thumbnails[frame.index] = Thumbnail.of(frame.picture)
            if path := self._stills.get(frame.index):
                with whole_file(path) as partial:
                    partial.write_bytes(encode_jpeg(frame.picture.bgr()))
            yield frame
            if frame.index >= last:
                return
        raise VideoError(self._video.public, "it changed while it was being read")

    def _split(self, frames: Iterator[Frame], settings: VideoSettings, fps: float) -> None:
        with sound_tracks(self._video, settings, self._shots[0].start_s) as tracks:
            if tracks and settings.fps:
                log.warning("the sound is left out: it would not keep time at the rate given")
                tracks = []
            for shot, path in zip(self._shots, self._clips, strict=True):
                own = islice(frames, shot.end_frame - shot.start_frame)
                with whole_file(path) as partial:
                    write_excerpt(partial, own, shot.end_s, fps, tracks)
