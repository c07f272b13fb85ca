"""`streamseg search` and `streamseg duplicates`."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from streamseg.cli import options
from streamseg.cli.terminal import plain

if TYPE_CHECKING:
    from streamseg.catalog.search import model

_HEADINGS = "kind", "start", "start_frame", "end_frame", "path"


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"


class Kind(StrEnum):
    SHOT = "shot"
    OBJECT = "object"


_Format = Annotated[Format, typer.Option(case_sensitive=False, help="How to print them.")]
_Source = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only this camera, file or folder.")
]


def search(
    image: Annotated[Path, typer.Argument(metavar="IMAGE", help="A PNG or JPEG picture.")],
    format: _Format = Format.TABLE,
    source: _Source = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Such as 2027-01-31T09:00; UTC unless it has an offset."),
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Only before this.")] = None,
    kind: Annotated[
        Kind | None, typer.Option(case_sensitive=False, help="Only shots, or only objects.")
    ] = None,
    limit: Annotated[int, typer.Option(help="The most matches to print.")] = 10,
    data: options.Data = None,
    config: options.ConfigFile = None,
) -> None:
    """Find the shot or object that a picture shows."""
    from streamseg import api
    from streamseg.catalog.search.model import Matches

    matches = api.search(
        image,
        data=options.load(config, data=data).data,
        source=source,
        since=since,
        until=until,
        kind=cast("model.Kind | None", kind and kind.value),
        limit=limit,
    )
    if format is Format.JSON:
        print(Matches(matches=matches).model_dump_json(indent=2))
    else:
        _print_table("score", [(f"{match.score:.3f}", match) for match in matches])


def duplicates(
    format: _Format = Format.TABLE,
    source: _Source = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="The most shots to list; all unless set.")
    ] = None,
    data: options.Data = None,
    config: options.ConfigFile = None,
) -> None:
    """List the shots that appear in several indexed files."""
    from streamseg import api
    from streamseg.catalog.search.model import Duplicates

    folder = options.load(config, data=data).data
    found = api.find_duplicates(data=folder, source=source, limit=limit)
    if format is Format.JSON:
        print(Duplicates(duplicates=found).model_dump_json(indent=2))
    else:
        _print_table("group", [(str(n), s) for n, one in enumerate(found, 1) for s in one.shots])


def _print_table(heading: str, places: Sequence[tuple[str, "model.Place"]]) -> None:
    from streamseg.export.shots import clock

    rows: list[tuple[str, ...]] = [(heading, *_HEADINGS)]
    for label, place in places:
        start = f"{place.time:%Y-%m-%d %H:%M:%S}Z " if place.time else ""
        path = plain(place.path) + (" (missing)" if place.missing else "")
        frames = map(str, (place.start_frame, place.end_frame))
        rows.append((label, place.kind, start + clock(place.start_s), *frames, path))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join([*map(str.rjust, row[:-1], widths), row[-1]]))
