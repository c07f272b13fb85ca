"""Numbered pictures as the packets of a video.

FFmpeg's own reader of these stops at a gap in the numbers, and cannot be given a folder.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import av

from streamseg.errors import VideoError
from streamseg.video.address import Address, printable
from streamseg.video.damage import Damage
from streamseg.video.header import Header

DECODERS = {
    **dict.fromkeys((".jpg", ".jpeg"), "mjpeg"),
    **dict.fromkeys((".tif", ".tiff"), "tiff"),
    **dict.fromkeys((".jp2", ".j2k"), "jpeg2000"),
    **{f".{name}": name for name in ("png", "bmp", "dpx", "webp", "ppm", "pgm")},
    ".tga": "targa",
}
"""FFmpeg's decoder for each ending of a picture's name."""

_PLACEHOLDER = re.compile(r"%\d*d")
_LAST_NUMBER = re.compile(r"(.*?)(\d+)(\D*)", re.DOTALL)


def find_sequence(address: Address) -> list[Path] | None:
    """The pictures that a folder or a pattern names, in order; None for any other source.

    Raises `VideoError`.
    """
    if address.kind != "file":
        return None
    path = Path(address.secret)
    try:
        if path.is_dir():
            return _in_folder(path, address)
        if _is_picture(path) and _PLACEHOLDER.search(path.name) and not os.path.lexists(path):
            return _matching(path, address)
    except OSError as error:
        raise VideoError(address.public, str(error.strerror).lower()) from None
    return None


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in DECODERS and not path.name.startswith(".")


def _in_folder(folder: Path, address: Address) -> list[Path]:
    series: dict[str, list[tuple[int, Path]]] = defaultdict(list)
    for path in filter(_is_picture, folder.iterdir()):
        if parts := _LAST_NUMBER.fullmatch(path.stem):
            series[f"{parts[1]}%d{parts[3]}{path.suffix}"].append((int(parts[2]), path))
    patterns = sorted(pattern for pattern, pictures in series.items() if len(pictures) > 1)
    if not patterns:
        raise VideoError(address.public, "is a folder, not a video, and has no numbered pictures")
    if len(patterns) > 1:
        example = printable(folder / patterns[0])
        raise VideoError(
            address.public, f"holds several series of pictures: name one, as {example}"
        )
    return [path for _, path in sorted(series[patterns[0]])]


def _matching(pattern: Path, address: Address) -> list[Path]:
    ends = (re.escape(end.replace("%%", "%")) for end in _PLACEHOLDER.split(pattern.name, 1))
    name = re.compile(r"(\d+)".join(ends))
    matches = ((name.fullmatch(path.name), path) for path in pattern.parent.iterdir())
    numbered = sorted((int(match[1]), path) for match, path in matches if match)
    if not numbered:
        raise VideoError(address.public, "no such file, and no picture fits it as a pattern")
    return [path for _, path in numbered]


class Sequence:
    """Read like a `Demuxer`."""

    waited_s = 0.0

    def __init__(self, pictures: list[Path], fps: float) -> None:
        self._pictures = pictures
        decoder = av.CodecContext.create(DECODERS[pictures[0].suffix.lower()], "r")
        self.codec = cast(av.VideoCodecContext, decoder)
        self.header = Header(tick_s=1 / fps, fps=fps, duration_s=len(pictures) / fps)
        self.damage = Damage(self.header)

    def close(self) -> None:
        pass

    def __iter__(self) -> Iterator["av.Packet[Any]"]:
        for number, path in enumerate(self._pictures):
            try:
                content = path.read_bytes() if path.is_file() else b""
            except OSError:
                content = b""
            if not content:
                self.damage.skipped += 1
                continue
            # Sized first, so that FFmpeg adds the padding that its decoders read into.
            packet: av.Packet[Any] = av.Packet(len(content))
            packet.update(content)
            packet.pts, packet.is_keyframe = number, True
            yield packet
