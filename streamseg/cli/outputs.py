"""Checking a command's outputs before its long work starts."""

import os
from collections.abc import Sequence
from pathlib import Path

from streamseg.errors import SettingsError, StreamsegError
from streamseg.export.whole import check_writable


def prepare_outputs(
    inputs: Sequence[Path | None], files: Sequence[Path | None], folders: Sequence[Path | None] = ()
) -> None:
    """Make the folders, and refuse a file that is named twice or cannot be written."""
    for folder in filter(None, folders):
        if folder.exists() and not folder.is_dir():
            raise SettingsError(f"{folder} is a file, not a folder")
        folder.mkdir(parents=True, exist_ok=True)
        check_writable(folder / "shot")
    used = [path for path in inputs if path]
    for output in filter(None, files):
        if not output.parent.is_dir():
            raise StreamsegError(f"{output}: its folder does not exist")
        for other in used:
            both_exist = output.exists() and os.path.exists(other)  # noqa: PTH110 - it may be a URL
            if output.samefile(other) if both_exist else output.resolve() == other.resolve():
                raise SettingsError(f"{output} is named twice: writing it would overwrite {other}")
        if not output.is_char_device():
            check_writable(output)
        used.append(output)
