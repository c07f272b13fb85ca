"""Streaming video analysis: motion, tracks, shots and clusters."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from streamseg import cluster
    from streamseg.analyzer import AnalysisSettings, Analyzer
    from streamseg.api import analyze, detect_shots, find_duplicates, search
    from streamseg.config import load_config
    from streamseg.errors import SettingsError, StreamsegError, VideoError
    from streamseg.video.frame import Frame
    from streamseg.video.reader import VideoReader

__all__ = [
    "AnalysisSettings",
    "Analyzer",
    "Frame",
    "SettingsError",
    "StreamsegError",
    "VideoError",
    "VideoReader",
    "analyze",
    "cluster",
    "detect_shots",
    "find_duplicates",
    "load_config",
    "search",
]

# Imported on first use: the libraries behind them take most of a second to load.
_HOMES = {
    "AnalysisSettings": "analyzer",
    "Analyzer": "analyzer",
    "Frame": "video.frame",
    "SettingsError": "errors",
    "StreamsegError": "errors",
    "VideoError": "errors",
    "VideoReader": "video.reader",
    "analyze": "api",
    "detect_shots": "api",
    "find_duplicates": "api",
    "load_config": "config",
    "search": "api",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"streamseg.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"streamseg.{name}")
    raise AttributeError(f"module 'streamseg' has no attribute {name!r}")
