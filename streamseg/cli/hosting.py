"""Running roles in the foreground until they are done or interrupted."""

import logging
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack

import typer

from streamseg.cli import options
from streamseg.cli.terminal import FAILED, Interrupt, progress_bars
from streamseg.config import Config, Folder
from streamseg.config.sources import add_sources
from streamseg.errors import SettingsError
from streamseg.service.runtime import Role, Service
from streamseg.web.server import listen, serving

TICK_S = 0.1

log = logging.getLogger(__name__)


def with_sources(
    config: Config, sources: Sequence[str] | None, fps: float | None
) -> tuple[Config, list[Folder]]:
    if fps is not None and not sources:
        raise SettingsError("--fps is for sources on the command line; others take video.fps")
    config = config.model_copy(update={"defaults": options.with_fps(config.defaults, fps)})
    return add_sources(config, sources or ())


def host_roles(
    config: Config,
    roles: Collection[Role],
    paths: Sequence[Folder] = (),
    *,
    exit_when_done: bool = False,
    usual_port: int | None = None,
    http: bool = True,
) -> None:
    """`usual_port` replaces the settings' port, and gives way to any free one if it is taken."""
    interrupt = Interrupt()
    if exit_when_done and not (paths or config.folders):
        raise SettingsError("indexing needs a file or a folder")
    service = Service(config, roles, paths)
    with ExitStack() as stack:
        if http:
            # A batch that nobody will look at need not fail for want of the default port.
            is_batch = exit_when_done and "port" not in config.model_fields_set
            listener = listen(
                config.host, usual_port or config.port, or_any_port=bool(usual_port) or is_batch
            )
            stack.enter_context(service)
            address = stack.enter_context(serving(service, listener))
            if service.catalog:
                print(f"streamseg is serving at {address}", flush=True)
            else:
                log.info("metrics are at %s/metrics", address)
        else:
            stack.enter_context(service)
        show = stack.enter_context(progress_bars())

        def wait_for(is_done: Callable[[], bool]) -> None:
            while service.healthy and not interrupt and not is_done():
                show(service.progress())
                time.sleep(TICK_S)

        wait_for(service.files_done if exit_when_done else lambda: False)
        service.stop_sources()
        wait_for(service.is_drained)
    if exit_when_done and interrupt:
        raise typer.Exit(interrupt.exit_code)
    counts = service.file_counts
    if exit_when_done:
        log.info(
            "files: %s",
            ", ".join(f"{n} {state}" for state, n in sorted(counts.items()) if n) or "none",
        )
    if not service.healthy or (exit_when_done and counts["failed"]):
        raise typer.Exit(FAILED)
