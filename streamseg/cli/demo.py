"""`streamseg demo`."""

from pathlib import Path
from typing import Annotated

import typer

from streamseg.cli import options, roles
from streamseg.cli.terminal import progress_bars

DEMO_FOLDER = Path("streamseg-demo")


def demo(
    render_only: Annotated[
        bool, typer.Option("--render-only", help="Write the footage and its settings, and exit.")
    ] = False,
    exit_when_done: roles.ExitWhenDone = False,
    data: options.Data = None,
    redis: options.Redis = None,
    host: options.Host = None,
    port: options.Port = None,
    threads: options.Threads = None,
) -> None:
    """Render two cameras and a short film, and run everything on them."""
    from streamseg.demo.setup import prepare

    data = data or DEMO_FOLDER
    with progress_bars() as show:
        config = prepare(data, lambda share: show({"rendering the footage": share}))
    if render_only:
        print(config)
    else:
        roles.run(None, exit_when_done, None, config, data, redis, host, port, threads)
