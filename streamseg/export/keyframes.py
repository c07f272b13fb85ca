"""Each shot's keyframes from the video's own pictures: as thumbnails, and as full-size files."""

import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path

from streamseg.analyzer import Step
from streamseg.arrays import Planes
from streamseg.events import ShotEnded
from streamseg.export.shot_files import shot_path
from streamseg.export.storyboard import Thumbnail
from streamseg.export.whole import whole_file
from streamseg.video.frame import Frame
from streamseg.video.images import encode_jpeg
from streamseg.video.picture import Picture


class Keyframes:
    """A sink. It keeps a frame's picture for as long as the detector keeps the frame's planes.

    So it holds only the few candidates, and seldom needs the video to be decoded again.
    """

    def __init__(self, video: Path, folder: Path | None) -> None:
        """Without a `folder` it makes only thumbnails."""
        self.thumbnails: dict[int, Thumbnail] = {}
        self.missing: dict[int, int] = {}
        """The keyframes of which no picture was kept, each with the number of its shot."""
        self._video, self._folder = video, folder
        self._candidates: dict[int, tuple[weakref.ref[Planes], Picture]] = {}
        self._shots = 0

    def __call__(self, step: Step) -> None:
        if frame := step.frame:
            self._candidates[frame.index] = weakref.ref(frame.planes), frame.picture
        for event in step.events:
            if isinstance(event, ShotEnded):
                self._shots += 1
                self.missing.update(dict.fromkeys(event.key_frames, self._shots))
                for index in self._candidates.keys() & event.key_frames:
                    self._save(index, self._candidates[index][1])
        self._candidates = {i: c for i, c in self._candidates.items() if c[0]() is not None}

    def completed_from(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """Passes a second reading of the video on, and takes what is `missing` from it."""
        for frame in frames:
            if frame.index in self.missing:
                self._save(frame.index, frame.picture)
            yield frame

    def _save(self, index: int, picture: Picture) -> None:
        number = self.missing.pop(index)
        self.thumbnails[index] = Thumbnail.of(picture)
        if self._folder:
            path = shot_path(self._video, self._folder, number, f"-frame-{index:06}.jpg")
            with whole_file(path) as partial:
                partial.write_bytes(encode_jpeg(picture.bgr()))
