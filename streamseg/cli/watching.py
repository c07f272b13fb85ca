"""Going through one video for a command: with a progress bar, and stopping at Ctrl-C."""

from collections.abc import Generator

import typer

from streamseg.cli.terminal import Interrupt, progress_bars
from streamseg.video.frame import Frame
from streamseg.video.reader import VideoReader


def watched(reader: VideoReader) -> Generator[Frame, None, None]:
    """Interrupted, a camera's frames end as usual. A file is left unfinished, and the command
    exits: closing its open tracks and shot would report ends that are not in the video."""
    interrupt = Interrupt()
    name, duration_s = reader.address.public, reader.duration_s
    with progress_bars() as show:
        for frame in reader:
            if interrupt and reader.address.kind == "file":
                raise typer.Exit(interrupt.exit_code)
            if interrupt:
                return
            show({name: duration_s and frame.offset_s / duration_s})
            yield frame
