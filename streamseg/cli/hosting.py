"""Running roles in the foreground until they are done or interrupted."""

import logging
import time
from collections.abc import Callable, Collection, Sequence

import typer

from streamseg.cli import options
from streamseg.cli.terminal import FAILED, Interrupt, progress_bars
from streamseg.config import Config
from streamseg.config.sources import add_sources
from streamseg.errors import SettingsError
from streamseg.service.runtime import Role, Service
from streamseg.web.server import listen, serving

TICK_S = 0.1

log = logging.getLogger(__name__)


def host_roles(
    config: Config,
    roles: Collection[Role],
    sources: Sequence[str] = (),
    *,
    fps: float | None = None,
    exit_when_done: bool = False,
    usual_port: int | None = None,
) -> None:
    """`usual_port` replaces the settings' port, and gives way to any free one if it is taken."""
    interrupt = Interrupt()
    if fps is not None and not sources:
        raise SettingsError("--fps is for sources on the command line; others take video.fps")
    config = config.model_copy(update={"defaults": options.with_fps(config.defaults, fps)})
    config, paths = add_sources(config, sources)
    if exit_when_done and not (paths or config.folders):
        raise SettingsError("--exit-when-done needs a file or a folder")
    # A batch that nobody will look at need not fail for want of the default port.
    or_any_port = bool(usual_port) or (exit_when_done and "port" not in config.model_fields_set)
    service = Service(config, roles, paths)
    listener = listen(config.host, usual_port or config.port, or_any_port=or_any_port)

    with service, serving(service, listener) as address, progress_bars() as show:

        def wait_for(is_done: Callable[[], bool]) -> None:
            while service.healthy and not interrupt and not is_done():
                show(service.progress())
                time.sleep(TICK_S)

        if service.catalog:
            print(f"streamseg is serving at {address}", flush=True)
        else:
            log.info("metrics are at %s/metrics", address)
        wait_for(service.files_done if exit_when_done else lambda: False)
        service.stop_sources()
        wait_for(service.is_drained)
        failed = not service.healthy or (exit_when_done and service.files_failed())
    if exit_when_done and interrupt:
        raise typer.Exit(interrupt.exit_code)
    if failed:
        raise typer.Exit(FAILED)
