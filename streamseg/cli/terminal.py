"""Exit codes, logs, progress bars and signals."""

import logging
import os
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from types import FrameType

FAILED, BAD_USAGE = 1, 2

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")

Shares = Mapping[str, float | None]
"""For each piece of work in hand, how much is done, if that is known."""


def plain(text: str) -> str:
    """With control characters spelt out: a file's name can neither break a line nor fake one."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        record.msg, record.args = plain(record.getMessage().strip()), None
        with suppress(OSError):  # a closed pipe or a full log disk must not stop the work
            print(self.format(record), file=sys.stderr)  # looked up now: a progress bar replaces it


def set_up_logging() -> None:
    layout = "%(asctime)s %(levelname)s %(message)s"
    logging.basicConfig(format=layout, datefmt="%Y-%m-%d %H:%M:%S", handlers=[_Handler()])
    logging.getLogger("streamseg").setLevel(logging.INFO)


class Interrupt:
    """Notes Ctrl-C or SIGTERM so that work can stop at a safe point. A second one kills."""

    def __init__(self) -> None:
        self.exit_code, self._at = 0, 0.0
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._note)

    def __bool__(self) -> bool:
        return bool(self.exit_code)

    def _note(self, number: int, _: FrameType | None) -> None:
        # `make` and `uv run` pass on a signal that the terminal has already sent to us.
        if self and time.monotonic() - self._at > 1:
            os._exit(self.exit_code)
        self.exit_code, self._at = 128 + number, time.monotonic()


@contextmanager
def progress_bars() -> Iterator[Callable[[Shares], None]]:
    """Gives a function that shows a bar for each name. Only a terminal gets them."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        refresh_per_second=5,
    )
    tasks: dict[str, progress.TaskID] = {}

    def show(shares: Shares) -> None:
        for name in tasks.keys() - shares.keys():
            bars.remove_task(tasks.pop(name))
        for name, share in shares.items():
            if name not in tasks:
                tasks[name] = bars.add_task(plain(name.rpartition("/")[2]), total=None)
            if share is not None:
                bars.update(tasks[name], total=1, completed=share)

    with bars:
        yield show
