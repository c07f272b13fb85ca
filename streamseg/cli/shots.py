"""`streamseg shots`."""

from enum import StrEnum
from typing import Annotated

import typer

from streamseg.cli import options


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"


def shots(
    video: options.Video,
    format: Annotated[
        Format, typer.Option(case_sensitive=False, help="How to print them.")
    ] = Format.TABLE,
    distance: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="combined, frame, histogram, block or edge."),
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="A fixed threshold from 0 to 1, not the adaptive one.")
    ] = None,
    fps: options.Fps = None,
    config: options.ConfigFile = None,
    threads: options.Threads = None,
) -> None:
    """Print the shots of one video."""
    from streamseg import api
    from streamseg.cli.watching import watched
    from streamseg.export.shots import as_json, as_table
    from streamseg.video.reader import VideoReader

    loaded = options.load(config, threads=threads)
    chosen = options.override(loaded.defaults.shots, distance=distance, threshold=threshold)
    settings = options.with_fps(loaded.defaults, fps).model_copy(update={"shots": chosen})
    reader = VideoReader(video, settings.video, threads=loaded.threads or 0)
    steps = api.steps(reader, api.shots_only(settings), watched(reader))
    if found := api.shots_in(event for step in steps for event in step.events):
        print(as_json(reader.address.public, found) if format is Format.JSON else as_table(found))
