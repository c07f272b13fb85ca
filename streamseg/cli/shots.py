"""`streamseg shots`."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from streamseg.cli import options
from streamseg.cli.outputs import prepare_outputs
from streamseg.cli.terminal import Interrupt
from streamseg.errors import SettingsError, StreamsegError, VideoError

if TYPE_CHECKING:
    from streamseg.events import Shot
    from streamseg.export.stats import Stats
    from streamseg.video.address import Address
    from streamseg.video.frame import Frame
    from streamseg.video.reader import VideoReader
    from streamseg.video.settings import VideoSettings

PLOT_KINDS = ("png", "svg", "pdf")

_TIME = re.compile(r"(?:(?:(\d{1,6}):)?([0-5]?\d):(?=[0-5]?\d(?:\.|$)))?(\d{1,9}\.?\d*|\.\d+)")


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    EDL = "edl"
    OTIO = "otio"
    VTT = "vtt"
    CHAPTERS = "chapters"
    HTML = "html"


def _seconds(text: str) -> float:
    if not (found := _TIME.fullmatch(text)):
        raise typer.BadParameter("give seconds or hh:mm:ss.mmm")
    hours, minutes, seconds = map(float, found.groups("0"))
    return 3600 * hours + 60 * minutes + seconds


def shots(
    video: options.Video,
    format: Annotated[
        Format,
        typer.Option(case_sensitive=False, metavar="NAME", help=f"{', '.join(Format)}."),
    ] = Format.TABLE,
    keyframes: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each keyframe as a full-size JPEG.")
    ] = None,
    split: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each shot as an MP4, with its sound.")
    ] = None,
    stats: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each frame's four distances as CSV.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the distances: .png, .svg or .pdf.")
    ] = None,
    start: Annotated[
        float | None,
        typer.Option(parser=_seconds, metavar="TIME", help="Begin here: seconds or hh:mm:ss.mmm."),
    ] = None,
    end: Annotated[
        float | None, typer.Option(parser=_seconds, metavar="TIME", help="Stop before this time.")
    ] = None,
    distance: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="combined, frame, histogram, block or edge."),
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="A fixed threshold from 0 to 1, not the adaptive one.")
    ] = None,
    fps: options.Fps = None,
    config: options.ConfigFile = None,
    threads: options.Threads = None,
) -> None:
    """Print the shots of one video."""
    _check_choices(format, plot, start, end)

    from streamseg import api
    from streamseg.cli.watching import watched
    from streamseg.export.keyframes import Keyframes
    from streamseg.export.shot_files import split_video
    from streamseg.export.stats import Stats
    from streamseg.export.storyboard import as_html
    from streamseg.video.address import Address
    from streamseg.video.reader import VideoReader

    loaded = options.load(config, threads=threads)
    chosen = options.override(loaded.defaults.shots, distance=distance, threshold=threshold)
    settings = options.with_fps(loaded.defaults, fps).model_copy(update={"shots": chosen})
    address = Address.parse(video)
    needs_pictures = keyframes or format is Format.HTML
    if needs_pictures or split or format in (Format.EDL, Format.OTIO):
        _check_is_file(
            address, "--keyframes" if keyframes else "--split" if split else f"--format {format}"
        )

    interrupt, found = Interrupt(), []
    distances, pictures = Stats(), Keyframes(Path(video), keyframes)
    with VideoReader(address, settings.video, threads=loaded.threads or 0) as reader:
        prepare_outputs([Path(video), config], [stats, plot], [keyframes, split])
        with closing(watched(reader, interrupt, address.public, start, end)) as frames:
            for step in api.steps(reader, api.shots_only(settings), frames):
                found += api.shots_in(step.events)
                if stats or plot:
                    distances(step)
                if needs_pictures:
                    pictures(step)
    if not found and address.kind != "file":
        return
    if not found:
        raise StreamsegError(f"{address}: it has no frame in that range")

    _write_distances(distances, stats, plot, address.public, found)
    if split or pictures.missing:
        last = found[-1].end_frame - 1 if split else max(pictures.missing)
        label = "splitting" if split else "keyframes"
        with (
            VideoReader(address, settings.video, threads=loaded.threads or 0) as reader,
            closing(watched(reader, interrupt, label, start, end)) as frames,
        ):
            shown = (frame.hiding(settings.privacy) for frame in _until(last, frames, address))
            again = pictures.completed_from(shown)
            if split:
                split_video(address, again, found, split, settings.video, reader.fps)
            deque(again, maxlen=0)
    if format is Format.HTML:
        print(as_html(address.public, found, pictures.thumbnails))
    else:
        print(_listing(format, found, reader, settings.video))


def _check_choices(
    format: Format, plot: Path | None, start: float | None, end: float | None
) -> None:
    if end is not None and end <= (start or 0):
        raise SettingsError("--end must come after --start")
    if plot and plot.suffix[1:].lower() not in PLOT_KINDS:
        raise SettingsError(f"--plot: the name must end in .{' or .'.join(PLOT_KINDS)}")
    if plot and not find_spec("matplotlib"):
        raise SettingsError("--plot needs an extra: in the clone, pip install '.[plot]'")
    if format is Format.OTIO and not find_spec("opentimelineio"):
        raise SettingsError("--format otio needs an extra: in the clone, pip install '.[editing]'")


def _check_is_file(address: "Address", wanted: str) -> None:
    path = Path(address.secret)
    if address.kind != "file" or path.is_fifo() or path.is_char_device():
        raise SettingsError(f"{wanted} needs a file: a camera or a pipe cannot be read twice")


def _until(last: int, frames: Iterator["Frame"], address: "Address") -> Iterator["Frame"]:
    for frame in frames:
        yield frame
        if frame.index >= last:
            return
    raise VideoError(address.public, "it changed while it was being read")


def _write_distances(
    distances: "Stats", stats: Path | None, plot: Path | None, source: str, found: Sequence["Shot"]
) -> None:
    from streamseg.export.whole import whole_file

    if stats:
        with whole_file(stats) as partial:
            distances.write(partial)
    if plot:
        from streamseg.export.plot import write_plot

        with whole_file(plot) as partial:
            write_plot(partial, plot.suffix[1:].lower(), source, distances, found)


def _listing(
    format: Format, found: Sequence["Shot"], reader: "VideoReader", settings: "VideoSettings"
) -> str:
    from streamseg.export import editing
    from streamseg.export import shots as text
    from streamseg.video.timecode import read_timecode

    if format is Format.JSON:
        return text.as_json(reader.address.public, found)
    if format in (Format.EDL, Format.OTIO):
        video = Path(reader.address.secret)
        timecode = read_timecode(reader.address, settings, reader.fps)
        if format is Format.EDL:
            return editing.as_edl(video, found, timecode)
        return editing.as_otio(video, found, timecode, reader.duration_s or 0)
    writers = {
        Format.TABLE: text.as_table,
        Format.CSV: text.as_csv,
        Format.VTT: text.as_vtt,
        Format.CHAPTERS: text.as_chapters,
    }
    return writers[format](found)
