"""The errors that streamseg raises on purpose. Each message is one line, fit to show a user."""

import re


class StreamsegError(Exception):
    """An input or a service failed."""


class SettingsError(StreamsegError):
    """The settings or the arguments are wrong."""


class VideoError(StreamsegError):
    """A file or camera cannot be read, or a video cannot be written."""

    def __init__(self, source: str, cause: str) -> None:
        super().__init__(source, cause)
        self.source = source
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"


class BusError(StreamsegError):
    """The queues cannot be reached, or refuse a write."""


class LeaseLostError(StreamsegError):
    """Another worker now holds what this one held."""


class CatalogError(StreamsegError):
    """The data folder cannot be opened or written."""


class InUseError(StreamsegError):
    """Another process has the data folder."""


def without_urls(text: str) -> str:
    """For a message that quotes what a user typed in the wrong place, which may be a password."""
    return re.sub(r"\S*://\S+|\S*@\S+", "<a URL>", text)
