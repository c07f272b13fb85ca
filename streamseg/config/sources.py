"""The sources named on a command line, as settings."""

import os
from collections.abc import Iterable
from pathlib import Path

from streamseg.config.model import Camera, Config
from streamseg.errors import VideoError
from streamseg.video.address import Address


def add_sources(config: Config, sources: Iterable[str]) -> tuple[Config, list[Path]]:
    """The settings with each URL or device as a camera, and the files and folders apart."""
    cameras, paths = dict(config.cameras), []
    for address in dict.fromkeys(map(Address.parse, sources)):
        if address.kind == "file":
            try:
                Path(address.secret).stat()
            except OSError as error:
                raise VideoError(address.public, str(error.strerror).lower()) from None
            paths.append(Path(os.path.abspath(address.secret)))  # noqa: PTH100 - keeps a link's name
            continue
        name = stem = address.public.rpartition("/")[2]
        number = 1
        while name in cameras:
            name = f"{stem}-{(number := number + 1)}"
        cameras[name] = Camera(url=address, **dict(config.defaults))
    return config.model_copy(update={"cameras": cameras}), paths
