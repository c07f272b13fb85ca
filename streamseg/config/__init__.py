"""The settings file: its model, and how it is read."""

from streamseg.config.loading import load_config
from streamseg.config.model import Camera, Config, Folder

__all__ = ["Camera", "Config", "Folder", "load_config"]
