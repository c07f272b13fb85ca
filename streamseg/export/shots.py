"""A shot list as text."""

import json
from collections.abc import Sequence

from streamseg.events import Shot

_HEADINGS = "shot", "start", "end", "start_frame", "end_frame", "key_frame", "transition"


def as_json(source: str, shots: Sequence[Shot]) -> str:
    listed = [shot.model_dump(mode="json") for shot in shots]
    return json.dumps({"source": source, "frames": shots[-1].end_frame, "shots": listed}, indent=2)


def as_table(shots: Sequence[Shot]) -> str:
    rows = [_HEADINGS, *(_row(number, shot) for number, shot in enumerate(shots, 1))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join([*map(str.rjust, row[:-1], widths), row[-1]]) for row in rows)


def _row(number: int, shot: Shot) -> tuple[str, ...]:
    into = shot.transition
    transition: str = "-" if into is None else into.kind
    if into and into.kind != "cut":
        transition += f" {into.first_frame}-{into.last_frame}"
    frames = map(str, (shot.start_frame, shot.end_frame, shot.key_frame))
    return str(number), _clock(shot.start_s), _clock(shot.end_s), *frames, transition


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
