"""Opening a file, URL or device, and saying plainly why one cannot be opened."""

import errno
import stat
from functools import cache
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from streamseg.errors import VideoError
from streamseg.video.address import Address
from streamseg.video.sequence import DECODERS
from streamseg.video.settings import VideoSettings

MAX_SIDE = 16_384
"""Pixels. A larger picture is refused before it is decoded."""

MAX_PIXELS = MAX_SIDE * 9216
"""16K at 16:9. Decoders take a limit only on the area, and apply it before they allocate."""

DECODER_LIMITS = {"max_pixels": str(MAX_PIXELS)}

_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg draws text files as ANSI art
# These open other files or URLs as soon as they read their header.
_REFERRING_FORMATS = {
    *("hls", "dash", "concat", "imf", "sdp", "rtsp", "rtp", "sap", "webm_dash_manifest"),
    *("avisynth", "vapoursynth", "lavfi", "vobsub", "mlv", "dvdvideo", "image2"),
}
# Old files have titles that are not UTF-8. PyAV 18 must be told to bear them; 19 does anyway.
_LENIENT_TAGS: dict[str, Any] = (
    {"metadata_errors": "replace"} if av.__version__[:3] == "18." else {}
)
_NETWORK_PROTOCOLS = "rtsp,rtsps,rtp,udp,tcp,tls,http,https,httpproxy,crypto,rtmp,rtmps"


def open_video(address: Address, settings: VideoSettings) -> tuple[InputContainer, VideoStream]:
    """The container and its main video stream. Raises `VideoError`."""
    try:
        container = _open_container(address, settings)
    except (av.FFmpegError, OSError) as error:
        cause = describe(error, address)
    else:
        try:
            return container, _main_stream(container, address)
        except VideoError:
            container.close()
            raise
    # Raised out here because PyAV's exception, which would be the context, holds the password.
    raise VideoError(address.public, cause)


def open_file(path: str, options: dict[str, str] | None = None) -> InputContainer:
    """Open this one file and no other, whatever it holds. Raises PyAV's errors."""
    # FFmpeg checks the format against the list after recognising it and before reading it.
    allowed = {"protocol_whitelist": "file", "format_whitelist": _self_contained_formats()}
    container: InputContainer = av.open(
        f"file:{path}",  # the prefix keeps a colon in the name from being read as a protocol
        "r",
        options=DECODER_LIMITS | allowed | (options or {}),
        **_LENIENT_TAGS,
    )
    return container


def check_size(width: int, height: int, address: Address) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        limit = f"{MAX_SIDE} x {MAX_PIXELS // MAX_SIDE}"
        raise VideoError(address.public, f"its picture, {width} x {height}, is over 16K ({limit})")


def describe(error: av.FFmpegError | OSError, address: Address) -> str:
    """The cause of a failure in a few words. Only `strerror` is free of the URL."""
    if isinstance(error, av.ExitError) or error.errno == errno.ETIMEDOUT:
        return "timed out"
    if isinstance(error, av.InvalidDataError | av.EOFError):
        if address.kind == "file":
            return "not a video, or too damaged to open"
        return "timed out, or sent something that is not video"
    cause = error.strerror or type(error).__name__
    return cause[0].lower() + cause[1:]


@cache
def _self_contained_formats() -> str:
    return ",".join(sorted(av.formats_available - _REFERRING_FORMATS))


def _open_container(address: Address, settings: VideoSettings) -> InputContainer:
    if address.kind == "file":
        return _open_recording(address)
    options = {"analyzeduration": "500000"}  # microseconds; the default doubles the first wait
    if address.kind == "url":
        options["protocol_whitelist"] = _NETWORK_PROTOCOLS
    if address.secret.startswith("rtsp"):
        options |= {"rtsp_transport": settings.rtsp_transport, "allowed_media_types": "video"}
    container: InputContainer = av.open(
        address.secret,
        "r",
        format="v4l2" if address.kind == "device" else None,
        container_options=options,
        timeout=(settings.timeout_s, settings.timeout_s / 2),  # a read waits for it twice
        **_LENIENT_TAGS,
    )
    return container


def _open_recording(address: Address) -> InputContainer:
    path = Path(address.secret)
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise VideoError(address.public, "is a folder, not a video")
    if stat.S_ISREG(status.st_mode) and not status.st_size:
        raise VideoError(address.public, "the file is empty")
    try:
        container = open_file(address.secret)
    except av.ArgumentError:  # how FFmpeg refuses a format that is not on the list
        still = path.suffix.lower() in DECODERS
        kind = "a still picture" if still else "a playlist, or too damaged to open"
        raise VideoError(address.public, f"not a video: it is {kind}") from None
    if not stat.S_ISREG(status.st_mode):  # a pipe cannot be opened again
        return container
    if container.format.name == "mpegts":
        # Follows the video to a new PID. PyAV 19 warns if another format is given this option.
        container.close()
        return open_file(address.secret, {"merge_pmt_versions": "1"})
    if any(s.codec_context and not s.codec_context.width for s in container.streams.video[:1]):
        # A decoder wipes a size that is over its limit. With none allowed, the stated one stays.
        container.close()
        return open_file(address.secret, {"codec_whitelist": "none"})
    return container


def _main_stream(container: InputContainer, address: Address) -> VideoStream:
    name = container.format.name
    streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    is_picture = name.endswith("_pipe")
    if name in _TEXT_FORMATS:
        cause = "not a video: it holds text"
    elif is_picture and address.kind == "file" and ".mjp" not in address.secret[-6:].lower():
        cause = "not a video: it is a still picture"
    elif not streams:
        cause = "not a video: it has no video stream"
    elif streams[0].codec_context is None:
        cause = "there is no decoder for its video"
    else:
        check_size(streams[0].codec_context.width, streams[0].codec_context.height, address)
        return streams[0]
    raise VideoError(address.public, cause)
