"""`streamseg index`."""

from typing import Annotated

import typer

from streamseg.cli import options
from streamseg.errors import SettingsError


def index(
    folders: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FOLDER]...", help="By default, the folders of the settings."),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Keep following changes.")] = False,
    include: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Index only files that match.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Skip files and folders that match.")
    ] = None,
    time_pattern: Annotated[
        str | None, typer.Option(help="Where a name has the start time: %Y%m%d_%H%M%S, say.")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(help="Of those names, such as Asia/Tokyo.")
    ] = None,
    one_camera: Annotated[
        bool, typer.Option("--one-camera", help="The files are segments of one recording.")
    ] = False,
    fps: options.Fps = None,
    config: options.ConfigFile = None,
    data: options.Data = None,
    redis: options.Redis = None,
    host: options.Host = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Also serve HTTP here.")
    ] = None,
    threads: options.Threads = None,
) -> None:
    """Index the videos in a folder, for `search` and the API."""
    from streamseg.cli.hosting import host_roles, with_sources
    from streamseg.service.runtime import ALL_ROLES

    loaded = options.load(config, data=data, redis=redis, host=host, port=port, threads=threads)
    loaded, paths = with_sources(loaded.model_copy(update={"cameras": {}}), folders, fps)
    if loaded.cameras or not (paths or loaded.folders):
        raise SettingsError("index needs a folder or a file; `streamseg run` takes cameras")
    given = {
        "include": include or None,
        "exclude": exclude or None,
        "time_pattern": time_pattern,
        "timezone": timezone,
        "one_camera": one_camera or None,
    }
    # A folder that the settings name keeps its name and its settings.
    wanted = {folder.path.resolve() for folder in paths}
    named = {n: f for n, f in loaded.folders.items() if not paths or f.path.resolve() in wanted}
    known = {folder.path.resolve() for folder in named.values()}
    loose = [options.override(f, **given) for f in paths if f.path.resolve() not in known]
    named = {name: options.override(folder, **given) for name, folder in named.items()}
    loaded = loaded.model_copy(update={"folders": named})
    host_roles(loaded, ALL_ROLES, loose, exit_when_done=not watch, http=port is not None)
