"""Scanning as soon as a local folder changes."""

import logging
import threading
from collections.abc import Sequence
from pathlib import Path

from watchfiles import watch

from streamseg.service.archive.scanner import RESCAN_S, Scanner

REST = 4
"""After a change, wait this many times as long as a scan takes: a recorder writes without end."""

log = logging.getLogger(__name__)


def hurry_on_changes(paths: Sequence[Path], scanner: Scanner, stopping: threading.Event) -> None:
    """A step. Where a folder cannot be watched, the regular scans still find everything."""
    try:
        for _ in watch(*paths, watch_filter=None, stop_event=stopping, raise_interrupt=False):
            scanner.hurry()
            stopping.wait(REST * scanner.scan_s)
    except (OSError, RuntimeError) as error:
        log.debug("not watching for changes: %s", error)
        stopping.wait(RESCAN_S)
