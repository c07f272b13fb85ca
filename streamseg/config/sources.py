"""The sources named on a command line, as settings."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from streamseg.config.model import Camera, Config, Folder
from streamseg.errors import VideoError
from streamseg.events import make_id
from streamseg.video.address import Address


def add_sources(config: Config, sources: Iterable[str]) -> tuple[Config, list[Folder]]:
    """The settings with each URL or device as a camera, and the files and folders apart."""
    cameras, paths = dict(config.cameras), []
    for address in dict.fromkeys(map(Address.parse, sources)):
        if address.kind == "file":
            try:
                mode = Path(address.secret).stat().st_mode
            except OSError as error:
                raise VideoError(address.public, str(error.strerror).lower()) from None
            if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
                raise VideoError(address.public, "is not a file or a folder")
            path = Path(os.path.abspath(address.secret))  # noqa: PTH100 - keeps a link's name
            paths.append(Folder(path=path, **dict(config.defaults)))
            continue
        name = address.public.rpartition("/")[2]
        if address.kind == "url":
            # A recorder's channels share a host, and their paths may hold secrets.
            name += "-" + make_id(address.secret.rpartition("@")[2])[:6]
        cameras[name] = Camera(url=address, **dict(config.defaults))
    return config.model_copy(update={"cameras": cameras}), _outermost(paths)


def _outermost(folders: list[Folder]) -> list[Folder]:
    """Without those named twice, or inside another: each file must have one job."""
    real = {folder.path.resolve(): folder for folder in reversed(folders)}
    return [f for path, f in reversed(real.items()) if real.keys().isdisjoint(path.parents)]
