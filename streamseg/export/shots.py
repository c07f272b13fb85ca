"""A shot list as plain text: for people, programs and players."""

import json
import unicodedata
from collections.abc import Sequence
from pathlib import PurePath

from streamseg.events import Shot

_HEADINGS = "shot", "start", "end", "start_frame", "end_frame", "key_frame", "transition"
_CSV_HEADINGS = (
    "Scene Number,Start Frame,Start Timecode,Start Time (seconds),"
    "End Frame,End Timecode,End Time (seconds),"
    "Length (frames),Length (timecode),Length (seconds)"
)
_UNPRINTABLE = {"Cc", "Zl", "Zp"}
"""Unicode's categories for control characters, and for line and paragraph separators."""


def as_json(source: str, shots: Sequence[Shot]) -> str:
    listed = [shot.model_dump(mode="json") for shot in shots]
    return json.dumps({"source": source, "frames": shots[-1].end_frame, "shots": listed}, indent=2)


def as_table(shots: Sequence[Shot]) -> str:
    rows = [_HEADINGS, *(_row(number, shot) for number, shot in enumerate(shots, 1))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join([*map(str.rjust, row[:-1], widths), row[-1]]) for row in rows)


def as_csv(shots: Sequence[Shot]) -> str:
    """PySceneDetect's scene list, in which frames count from 1 and ends are inclusive."""
    lines = [_CSV_HEADINGS]
    for number, shot in enumerate(shots, 1):
        spans = (
            (shot.start_frame + 1, shot.start_s),
            (shot.end_frame, shot.end_s),
            (shot.end_frame - shot.start_frame, shot.end_s - shot.start_s),
        )
        cells = (f"{frame},{clock(s)},{_milliseconds(s) / 1000:.3f}" for frame, s in spans)
        lines.append(",".join([str(number), *cells]))
    return "\n".join(lines)


def as_vtt(shots: Sequence[Shot]) -> str:
    cues = (
        f"{number}\n{clock(shot.start_s)} --> {clock(shot.end_s)}\nShot {number}"
        for number, shot in enumerate(shots, 1)
    )
    return "\n\n".join(["WEBVTT", *cues])


def as_chapters(shots: Sequence[Shot]) -> str:
    """FFmpeg's metadata file. It has no title of its own, which would replace the video's."""
    chapters = (
        f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={_milliseconds(shot.start_s)}\n"
        f"END={_milliseconds(shot.end_s)}\ntitle=Shot {number}"
        for number, shot in enumerate(shots, 1)
    )
    return "\n\n".join([";FFMETADATA1", *chapters])


def title(source: str) -> str:
    """A video's name without its folders, on one line whatever it holds."""
    name = PurePath(source).name
    return "".join(" " if unicodedata.category(c) in _UNPRINTABLE else c for c in name)


def opening(shot: Shot) -> str:
    """The transition into a shot, with its frames if it is gradual; empty if there is none."""
    into = shot.transition
    if into is None:
        return ""
    return into.kind if into.kind == "cut" else f"{into.kind} {into.first_frame}-{into.last_frame}"


def clock(seconds: float) -> str:
    minutes, milliseconds = divmod(_milliseconds(seconds), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def _milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


def _row(number: int, shot: Shot) -> tuple[str, ...]:
    frames = map(str, (shot.start_frame, shot.end_frame, shot.key_frame))
    return str(number), clock(shot.start_s), clock(shot.end_s), *frames, opening(shot) or "-"
