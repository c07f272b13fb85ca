"""Serving HTTP from a thread beside the roles."""

import errno
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from streamseg.errors import StreamsegError
from streamseg.service.runtime import Service
from streamseg.web.app import create_app
from streamseg.web.hosts import is_loopback

GRACE_S = 2
"""How long open requests get at a stop."""


def listen(host: str, port: int, *, or_any_port: bool = False) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if or_any_port and error.errno == errno.EADDRINUSE:
            return listen(host, 0)
        cause = str(error.strerror).partition(" (while")[0].lower()
        raise StreamsegError(
            f"cannot listen on {host} port {port}: {cause}; change --host or --port"
        ) from None
    # Connections inherit this. Without it each reply waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def serving(service: Service, listener: socket.socket) -> Iterator[str]:
    """Gives the address to open."""
    host, port = listener.getsockname()[:2]
    app = create_app(service, loopback=is_loopback(host))
    config = uvicorn.Config(
        app, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=GRACE_S
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="http", daemon=True)
    thread.start()
    try:
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    finally:
        server.should_exit = True
        thread.join(GRACE_S + 1)
