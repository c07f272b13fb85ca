"""A camera's recording in several files: the frames on either side of one of them."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from streamseg.errors import VideoError
from streamseg.video.frame import Frame
from streamseg.video.reader import VideoReader
from streamseg.video.settings import VideoSettings

LEAD_IN_S = 10.0
"""Of the file before: enough to learn the background and to take up the tracks in progress."""

MAX_GAP_S = 5.0
"""Dated files further apart than this are not consecutive. Names are often a second or two off."""


def dated(frames: Iterable[Frame], start: datetime | None) -> Iterator[Frame]:
    for frame in frames:
        yield replace(frame, time=start + timedelta(seconds=frame.offset_s)) if start else frame


def lead_in(
    path: Path, start: datetime | None, settings: VideoSettings, first: Frame
) -> Iterator[Frame]:
    """The end of the file before `first`, at negative indexes and offsets."""
    with suppress(VideoError):  # that file's own job reports it
        with VideoReader(path, settings) as reader:
            tail = reader.between(max((reader.duration_s or 0) - 1, 0), None)
            ends = deque(dated(tail, start), maxlen=1)
        if not (ends and _follows(ends[0], first)):
            return
        last = ends[0]
        end_s = last.offset_s + last.duration_s
        with VideoReader(path, settings) as reader:
            for frame in reader.between(max(end_s - LEAD_IN_S, 0), None):
                yield _moved(frame, -last.index - 1, -end_s, first)


def lead_out(
    path: Path, start: datetime | None, settings: VideoSettings, last: Frame
) -> Iterator[Frame]:
    """The file after `last`, counted on from it."""
    with suppress(VideoError), VideoReader(path, settings) as reader:
        for frame in dated(reader, start):
            if frame.index == 0 and not _follows(last, frame):
                return
            yield _moved(frame, last.index + 1, last.offset_s + last.duration_s, last)


def _follows(last: Frame, first: Frame) -> bool:
    return (
        not (last.time and first.time) or abs((first.time - last.time).total_seconds()) <= MAX_GAP_S
    )


def _moved(frame: Frame, frames: int, seconds: float, own: Frame) -> Frame:
    offset_s = frame.offset_s + seconds
    time = own.time and own.time + timedelta(seconds=offset_s - own.offset_s)
    return replace(frame, index=frame.index + frames, offset_s=offset_s, time=time)
