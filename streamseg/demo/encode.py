"""Rendered footage as video files."""

from pathlib import Path
from tempfile import TemporaryDirectory

from streamseg.demo.film import Film
from streamseg.demo.scene import Scene
from streamseg.errors import VideoError
from streamseg.video.writer import VideoWriter

KEYFRAME_INTERVAL_S = 2
"""What surveillance cameras commonly use."""


def write_video(footage: Scene | Film, path: Path) -> None:
    """Write H.264 in MP4. The file appears under its name only when whole.

    A scene is encoded as a camera would: no B-frames, and keyframes by the clock alone.
    Failures raise `VideoError`.
    """
    options = {}
    if isinstance(footage, Scene):
        interval = max(1, round(KEYFRAME_INTERVAL_S * footage.fps))
        options = {"bf": "0", "g": str(interval), "sc_threshold": "0"}
    try:
        # Beside the target, because a rename is atomic only within one file system.
        with TemporaryDirectory(prefix=".rendering-", dir=path.parent) as folder:
            partial = Path(folder, "partial.mp4")
            with VideoWriter(partial, footage.fps, options=options) as writer:
                for frame in footage.frames():
                    writer.write(frame.image, frame.offset_s)
            partial.replace(path)
    except OSError as error:
        raise VideoError(str(path), f"cannot be written: {error.strerror}") from None
