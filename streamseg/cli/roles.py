"""`streamseg run`, `serve`, `worker stream` and `worker cluster`."""

from typing import Annotated

import typer

from streamseg.cli import options

STREAM_PORT, CLUSTER_PORT = 8081, 8082

ExitWhenDone = Annotated[
    bool, typer.Option("--exit-when-done", help="Exit once every file is clustered and stored.")
]


def run(
    sources: options.Sources = None,
    exit_when_done: ExitWhenDone = False,
    fps: options.Fps = None,
    config: options.ConfigFile = None,
    data: options.Data = None,
    redis: options.Redis = None,
    host: options.Host = None,
    port: options.Port = None,
    threads: options.Threads = None,
) -> None:
    """Run every role in one process. Without --redis the queues are in the data folder."""
    from streamseg.cli.hosting import host_roles, with_sources
    from streamseg.service.runtime import ALL_ROLES

    loaded = options.load(config, data=data, redis=redis, host=host, port=port, threads=threads)
    loaded, paths = with_sources(loaded, sources, fps)
    host_roles(loaded, ALL_ROLES, paths, exit_when_done=exit_when_done)


def serve(
    config: options.ConfigFile = None,
    data: options.Data = None,
    redis: options.Redis = None,
    host: options.Host = None,
    port: options.Port = None,
) -> None:
    """Store events from Redis, scan the folders, and serve the API."""
    from streamseg.cli.hosting import host_roles

    host_roles(options.load(config, data=data, redis=redis, host=host, port=port), ["serve"])


def stream(
    sources: options.Sources = None,
    fps: options.Fps = None,
    config: options.ConfigFile = None,
    data: options.Data = None,
    redis: options.Redis = None,
    host: options.Host = None,
    port: options.Port = None,
    threads: options.Threads = None,
) -> None:
    """Analyse cameras and files, and publish their events and crops."""
    from streamseg.cli.hosting import host_roles, with_sources

    loaded = options.load(config, data=data, redis=redis, host=host, port=port, threads=threads)
    usual_port = STREAM_PORT if port is None else None
    loaded, paths = with_sources(loaded, sources, fps)
    host_roles(loaded, ["stream"], paths, usual_port=usual_port)


def cluster(
    config: options.ConfigFile = None,
    data: options.Data = None,
    redis: options.Redis = None,
    host: options.Host = None,
    port: options.Port = None,
) -> None:
    """Group the tracks that look alike."""
    from streamseg.cli.hosting import host_roles

    loaded = options.load(config, data=data, redis=redis, host=host, port=port)
    host_roles(loaded, ["cluster"], usual_port=CLUSTER_PORT if port is None else None)
