"""Rendered footage as video files."""

from pathlib import Path

from streamseg.demo.film import Film
from streamseg.demo.scene import Scene
from streamseg.export.whole import whole_file
from streamseg.video.writer import VideoWriter

KEYFRAME_INTERVAL_S = 2
"""What surveillance cameras commonly use."""


def write_video(footage: Scene | Film, path: Path) -> None:
    """Write H.264 in MP4. The file appears under its name only when whole.

    A scene is encoded as a camera would: no B-frames, and keyframes by the clock alone.
    Failures raise `StreamsegError`.
    """
    options = {}
    if isinstance(footage, Scene):
        interval = max(1, round(KEYFRAME_INTERVAL_S * footage.fps))
        options = {"bf": "0", "g": str(interval), "sc_threshold": "0"}
    with whole_file(path) as partial, VideoWriter(partial, footage.fps, options=options) as writer:
        for frame in footage.frames():
            writer.write(frame.image, frame.offset_s)
