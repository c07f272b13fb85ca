"""A shot list as one HTML page that needs no other file."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

from streamseg.arrays import Size
from streamseg.events import Shot
from streamseg.export.shots import clock, opening, title
from streamseg.video.images import encode_jpeg
from streamseg.video.picture import Picture

THUMBNAIL_SIDE = 400
"""Pixels, at most: enough to know a face, and a feature film's page still opens at once."""

_STYLE = """
:root { color-scheme: light dark; font: 14px/1.4 system-ui, sans-serif }
body { margin: 24px }
h1 { margin: 0; font-size: 22px; overflow-wrap: anywhere }
main { display: grid; gap: 20px 16px; grid-template-columns: repeat(auto-fill, minmax(260px, 1fr)) }
figure { margin: 0; break-inside: avoid }
figure div { display: grid; gap: 3px; grid-template-columns: repeat(3, 1fr) }
img { width: 100%; height: auto; border-radius: 3px }
img:first-child { grid-column: 1 / -1 }
figcaption { margin-top: 6px; font-variant-numeric: tabular-nums }
figcaption span { float: right }
p, small, span { opacity: .75 }
small { display: block; font-size: 12px }
"""


class Thumbnail(NamedTuple):
    jpeg: bytes
    size: Size

    @classmethod
    def of(cls, picture: Picture) -> "Thumbnail":
        scale = min(THUMBNAIL_SIDE / max(picture.size), 1)
        width, height = (max(round(side * scale), 1) for side in picture.size)
        return cls(encode_jpeg(picture.bgr(size=(width, height))), (width, height))


def as_html(source: str, shots: Sequence[Shot], thumbnails: Mapping[int, Thumbnail]) -> str:
    """`thumbnails` has every keyframe, by its frame number. The page is ASCII."""
    name = escape(title(source)).encode("ascii", "xmlcharrefreplace").decode()
    count = f"{len(shots)} shot{'s' * (len(shots) > 1)}"
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{name}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n<h1>{name}</h1>",
            f"<p>{count}, {clock(shots[0].start_s)} to {clock(shots[-1].end_s)}</p>\n<main>",
            *(_figure(number, shot, thumbnails) for number, shot in enumerate(shots, 1)),
            "</main>\n</body>\n</html>",
        ]
    )


def _figure(number: int, shot: Shot, thumbnails: Mapping[int, Thumbnail]) -> str:
    main_first = sorted(shot.key_frames, key=lambda frame: frame != shot.key_frame)
    images = "".join(_image(frame, thumbnails[frame]) for frame in main_first)
    return (
        f'<figure id="shot-{number}"><div>{images}</div><figcaption>'
        f"<b>Shot {number}</b> <span>{opening(shot)}</span>"
        f"<small>{clock(shot.start_s)} to {clock(shot.end_s)}, "
        f"{shot.end_s - shot.start_s:.2f} s</small>"
        f"<small>frames {shot.start_frame} to {shot.end_frame - 1}</small></figcaption></figure>"
    )


def _image(frame: int, thumbnail: Thumbnail) -> str:
    width, height = thumbnail.size
    return (
        f'<img alt="Frame {frame}" title="Frame {frame}" width="{width}" height="{height}" '
        f'src="data:image/jpeg;base64,{b64encode(thumbnail.jpeg).decode()}">'
    )
