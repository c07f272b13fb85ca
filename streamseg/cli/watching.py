"""Going through one video for a command: with a progress bar, and stopping at Ctrl-C."""

from collections.abc import Generator

import typer

from streamseg.cli.terminal import Interrupt, progress_bars
from streamseg.video.frame import Frame
from streamseg.video.reader import VideoReader

PRINTED_S = 0.000501
"""Times are printed to the millisecond. This slack lets one be typed back to mean its frame."""


def watched(
    reader: VideoReader,
    interrupt: Interrupt,
    label: str,
    start: float | None = None,
    end: float | None = None,
) -> Generator[Frame, None, None]:
    """Interrupted, a camera's frames end as usual. A file is left unfinished, and the command
    exits: closing its open tracks and shot would report ends that are not in the video."""
    start = start or 0.0
    length_s = min(filter(None, (end, reader.duration_s)), default=start) - start
    with progress_bars() as show:
        show({label: None})
        for frame in reader.between(start - PRINTED_S, end and end - PRINTED_S):
            if interrupt and reader.address.kind == "file":
                raise typer.Exit(interrupt.exit_code)
            if interrupt:
                return
            show({label: (frame.offset_s - start) / length_s if length_s > 0 else None})
            yield frame
