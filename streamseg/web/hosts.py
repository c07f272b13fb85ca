"""Keeping a service on loopback out of the reach of web pages."""

from ipaddress import ip_address

from fastapi import HTTPException, Request


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


async def only_local_names(request: Request) -> None:
    """A page can point its own name at 127.0.0.1, but cannot change the Host that it sends."""
    if not is_loopback(request.url.hostname or ""):
        raise HTTPException(400, "on loopback the Host header must be localhost or its address")
