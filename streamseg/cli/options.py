"""The options that commands share, and how they override the settings file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from streamseg.errors import SettingsError

if TYPE_CHECKING:
    from streamseg.analyzer import AnalysisSettings
    from streamseg.config import Config
    from streamseg.settings import Settings

_Settings = TypeVar("_Settings", bound="Settings")
_Analysis = TypeVar("_Analysis", bound="AnalysisSettings")

ConfigFile = Annotated[
    Path | None,
    typer.Option("--config", envvar="STREAMSEG_CONFIG", metavar="FILE", help="A settings file."),
]
Data = Annotated[
    Path | None,
    typer.Option(
        envvar="STREAMSEG_DATA",
        metavar="FOLDER",
        help="Where events, pictures and queues are kept.",
    ),
]
Redis = Annotated[
    str | None,
    typer.Option(envvar="STREAMSEG_REDIS", metavar="URL", help="Such as redis://localhost:6379/0."),
]
Host = Annotated[
    str | None,
    typer.Option(envvar="STREAMSEG_HOST", help="The address to listen on; loopback unless set."),
]
Port = Annotated[
    int | None,
    typer.Option(envvar="STREAMSEG_PORT", min=0, max=65535, help="The HTTP port; 0 for any."),
]
Threads = Annotated[
    int | None,
    typer.Option(envvar="STREAMSEG_THREADS", min=1, max=256, help="Cores to spend on files."),
]
Fps = Annotated[
    float | None,
    typer.Option(help="Count frames at this rate and ignore timestamps: for raw streams."),
]
Video = Annotated[
    str,
    typer.Argument(metavar="VIDEO", help="A file, a camera's URL, a device, or numbered pictures."),
]
Sources = Annotated[
    list[str] | None,
    typer.Argument(metavar="[SOURCE]...", help="Cameras' URLs, devices, files or folders."),
]


def load(file: Path | None, **options: object) -> "Config":
    """The settings file, if there is one, with the options that were given over it."""
    from streamseg.config import Config, load_config

    return override(load_config(file) if file else Config(), **options)


def override(settings: _Settings, **options: object) -> _Settings:
    from pydantic import ValidationError

    from streamseg.config.messages import explain

    given = {name: value for name, value in options.items() if value is not None}
    try:
        checked = type(settings).model_validate(dict(settings) | given)
    except ValidationError as error:
        key, _, cause = explain(error, type(settings)).partition(": ")
        raise SettingsError(f"--{key.replace('_', '-')}: {cause}") from None
    return settings.model_copy(update={name: getattr(checked, name) for name in given})


def with_fps(settings: _Analysis, fps: float | None) -> _Analysis:
    return settings.model_copy(update={"video": override(settings.video, fps=fps)})
