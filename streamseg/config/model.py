"""Every part's settings, composed."""

import os
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    SecretStr,
    ValidationInfo,
    model_validator,
)

from streamseg.analyzer import AnalysisSettings
from streamseg.cluster.settings import ClusterSettings
from streamseg.config.dating import compile_pattern
from streamseg.errors import SettingsError
from streamseg.settings import Name, Settings
from streamseg.video.address import Address


def _anchored(path: Path, info: ValidationInfo) -> Path:
    """A relative path starts at the settings file, wherever the command is run."""
    base: Path = info.context or Path()
    return base / os.path.expanduser(path)  # noqa: PTH111 - Path's raises for an unknown user


def _not_blank(value: object) -> object:
    if value == "":
        raise ValueError("is empty")  # as a path, that would be the settings file's own folder
    return value


_Place = Annotated[Path, BeforeValidator(_not_blank), AfterValidator(_anchored)]


_Patterns = Annotated[tuple[str, ...], BeforeValidator(lambda v: (v,) if isinstance(v, str) else v)]


def _time_pattern(pattern: str) -> str:
    compile_pattern(pattern)
    return pattern


def _address(value: object, info: ValidationInfo) -> Address:
    if isinstance(value, Address):
        return value
    if not isinstance(value, str) or not value:
        raise ValueError("expected a URL, a device or a file")
    try:
        address = Address.parse(value)
    except SettingsError as error:
        raise ValueError(str(error)) from None
    return Address.parse(_anchored(Path(value), info)) if address.kind == "file" else address


class Camera(AnalysisSettings):
    url: Annotated[Address, PlainValidator(_address)]
    """A URL or a V4L2 device. A file is played in real time, in a loop."""
    enabled: bool = True


class Folder(AnalysisSettings):
    path: _Place
    include: _Patterns = ()
    """If given, only files that match are indexed, whatever their extension."""
    exclude: _Patterns = ()
    time_pattern: Annotated[str, AfterValidator(_time_pattern)] | None = None
    """Where a recording's name has its start, such as `%Y%m%d_%H%M%S`."""
    timezone: ZoneInfo | None = None
    """Of those names; by default this machine's."""
    one_camera: bool = False
    """The files are consecutive segments of one recording."""


class Config(Settings):
    data: _Place = Path("streamseg-data")
    redis: SecretStr | None = None
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=8080, ge=0, le=65535)
    """Of `serve`, `run` and `demo`. A worker shares the file, so it takes only `--port`."""
    threads: int | None = Field(default=None, ge=1, le=256)
    """How many cores to spend on files."""

    defaults: AnalysisSettings = Field(default_factory=AnalysisSettings)
    cameras: dict[Name, Camera] = Field(default_factory=dict)
    folders: dict[Name, Folder] = Field(default_factory=dict)
    cluster: ClusterSettings = Field(default_factory=ClusterSettings)

    @model_validator(mode="before")
    @classmethod
    def _inherit_defaults(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not isinstance(data.get("defaults"), dict):
            return data
        return data | {
            section: {name: _merged(data["defaults"], own) for name, own in data[section].items()}
            for section in ("cameras", "folders")
            if isinstance(data.get(section), dict)
        }


def _merged(base: Any, own: Any) -> Any:
    """Mappings merge key by key; anything else, lists included, is replaced."""
    if isinstance(base, dict) and own is None:
        return base
    if isinstance(base, dict) and isinstance(own, dict):
        return base | {key: _merged(base.get(key), value) for key, value in own.items()}
    return own
