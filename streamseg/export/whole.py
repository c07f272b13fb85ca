"""Files that appear under their names only when they are complete."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from streamseg.errors import StreamsegError


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Gives a path to write, which replaces `path` unless the block raises."""
    with _staged(path) as partial:
        yield partial
        partial.replace(path.resolve())


def check_writable(path: Path) -> None:
    """Raises what `whole_file` would, before the work that fills the file is done."""
    with _staged(path):
        pass


@contextmanager
def _staged(path: Path) -> Iterator[Path]:
    try:
        # A rename would replace a device or a pipe, not write to it.
        if path.exists() and not path.is_file():
            raise StreamsegError(f"{path}: cannot be written: it is not a regular file")
        # Beside the target, because a rename is atomic only within one file system.
        with TemporaryDirectory(prefix=".writing-", dir=path.resolve().parent) as folder:
            yield Path(folder, f"partial{path.suffix}")  # writers go by the suffix
    except OSError as error:
        raise StreamsegError(f"{path}: cannot be written: {error.strerror}") from None
