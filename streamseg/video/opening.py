"""Opening a file, URL or device, and saying plainly why one cannot be opened."""

import errno
import stat
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from streamseg.errors import VideoError
from streamseg.video.address import Address
from streamseg.video.settings import VideoSettings

MAX_SIDE = 16_384
"""Pixels. A larger picture is refused before it is decoded."""

_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg draws text files as ANSI art
_PLAYLIST_FORMATS = {"hls", "dash", "concat"}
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


def _open_container(address: Address, settings: VideoSettings) -> InputContainer:
    if address.kind == "file":
        path = Path(address.secret)
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise VideoError(address.public, "is a folder, not a video")
        if stat.S_ISREG(status.st_mode) and not status.st_size:
            raise VideoError(address.public, "the file is empty")
        # The prefix keeps a colon in the name from being read as a protocol.
        name, demuxer, timeout = f"file:{path}", None, None
        options = {"protocol_whitelist": "file"}
    else:
        name, demuxer = address.secret, "v4l2" if address.kind == "device" else None
        timeout = (settings.timeout_s, settings.timeout_s / 2)  # a read waits for it twice
        options = {
            "protocol_whitelist": _NETWORK_PROTOCOLS,
            "rtsp_transport": settings.rtsp_transport,
            "allowed_media_types": "video",
            "analyzeduration": "500000",  # microseconds; the default doubles the first wait
        }
    container: InputContainer = av.open(
        name, "r", format=demuxer, container_options=options, timeout=timeout, **_LENIENT_TAGS
    )
    return container


def _main_stream(container: InputContainer, address: Address) -> VideoStream:
    name = container.format.name
    streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    is_picture = name == "image2" or name.endswith("_pipe")
    if name in _TEXT_FORMATS:
        cause = "not a video: it holds text"
    elif address.kind == "file" and name in _PLAYLIST_FORMATS:
        cause = "not a video: it is a playlist"
    elif is_picture and address.kind == "file" and ".mjp" not in address.secret[-6:].lower():
        cause = "not a video: it is a still picture"
    elif not streams:
        cause = "not a video: it has no video stream"
    elif streams[0].codec_context is None:
        cause = "there is no decoder for its video"
    elif max(streams[0].codec_context.width, streams[0].codec_context.height) > MAX_SIDE:
        cause = f"its picture is over {MAX_SIDE} pixels wide or high"
    else:
        return streams[0]
    raise VideoError(address.public, cause)
