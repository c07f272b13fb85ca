"""`streamseg analyze`."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer

from streamseg.cli import options
from streamseg.cli.outputs import prepare_outputs
from streamseg.cli.terminal import Interrupt
from streamseg.errors import SettingsError


def analyze(
    video: options.Video,
    masks: Annotated[
        Path | None, typer.Option(metavar="OUT.mkv", help="Write the foreground masks.")
    ] = None,
    tracks: Annotated[
        Path | None, typer.Option(metavar="OUT.txt", help="Write the tracks as MOTChallenge text.")
    ] = None,
    annotate: Annotated[
        Path | None, typer.Option(metavar="OUT.mp4", help="Write a copy that shows what was found.")
    ] = None,
    camera: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use this camera's settings from --config.")
    ] = None,
    fps: options.Fps = None,
    config: options.ConfigFile = None,
    threads: options.Threads = None,
) -> None:
    """Print the events of one video as JSON Lines."""
    from streamseg import api
    from streamseg.cli.watching import watched
    from streamseg.export.annotate import annotated_file
    from streamseg.export.masks import masks_file
    from streamseg.export.tracks import tracks_file
    from streamseg.video.reader import VideoReader

    loaded = options.load(config, threads=threads)
    if camera is not None and camera not in loaded.cameras:
        known = ", ".join(loaded.cameras) or "none"
        raise SettingsError(f"--camera: the settings have no camera {camera}; they have {known}")
    settings = options.with_fps(loaded.cameras[camera] if camera else loaded.defaults, fps)
    if (masks or tracks) and not settings.motion.enabled:
        raise SettingsError("--masks and --tracks need motion, which the settings switch off")

    with ExitStack() as stack:
        reader = stack.enter_context(
            VideoReader(
                video, settings.video, threads=loaded.threads or 0, rough=settings.motion.enabled
            )
        )
        prepare_outputs([Path(video), config], [masks, tracks, annotate])
        files = (
            masks and masks_file(masks, reader.fps),
            annotate and annotated_file(annotate, reader.fps, settings.motion),
            tracks and tracks_file(tracks),
        )
        sinks = [stack.enter_context(file) for file in files if file]
        frames = stack.enter_context(closing(watched(reader, Interrupt(), reader.address.public)))
        for step in api.steps(reader, settings, frames):
            for event in step.events:
                print(event.model_dump_json(), flush=True)
            for sink in sinks:
                sink(step)
