"""A shot list for an editing program: CMX 3600 EDL and OpenTimelineIO.

Every edit is a cut. A dissolve is already in the picture, and an editor would add a second one.
"""

import logging
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path

from streamseg.events import Shot
from streamseg.export.shots import opening, title
from streamseg.video.address import printable
from streamseg.video.timecode import Timecode

EDL_EVENTS, EDL_TITLE_CHARACTERS = 999, 70
"""The limits of CMX 3600."""

log = logging.getLogger(__name__)


def as_edl(video: Path, shots: Sequence[Shot], timecode: Timecode) -> str:
    if len(shots) > EDL_EVENTS:
        log.warning("some editors read only %d events of an EDL; use --format otio", EDL_EVENTS)
    name, spans = title(printable(video)), _spans(shots, timecode)
    # The record side repeats the source's timecode, except that it may not pass midnight.
    shift = spans[0][0] if spans[-1][1] >= timecode.day else 0
    lines = [
        f"TITLE: {name[:EDL_TITLE_CHARACTERS]}",
        f"FCM: {'DROP FRAME' if timecode.drop_frame else 'NON-DROP FRAME'}",
    ]
    for number, (shot, (first, end)) in enumerate(zip(shots, spans, strict=True), 1):
        labels = " ".join(map(timecode.label, (first, end, first - shift, end - shift)))
        lines += ["", f"{number:03}  AX       V     C        {labels}", f"* FROM CLIP NAME: {name}"]
        if shot.transition and shot.transition.kind != "cut":
            lines.append(f"* COMMENT: {opening(shot).upper()}")
    return "\n".join(lines)


def as_otio(video: Path, shots: Sequence[Shot], timecode: Timecode, duration_s: float) -> str:
    """`duration_s` is the whole video's, or 0 if it is unknown. Needs the `editing` extra."""
    import opentimelineio as otio

    def time(count: int) -> otio.opentime.RationalTime:
        return otio.opentime.RationalTime(count, float(timecode.rate))

    name, spans, url = title(printable(video)), _spans(shots, timecode), video.resolve().as_uri()
    length = max(round(duration_s * timecode.rate), spans[-1][1] - timecode.start)
    available = otio.opentime.TimeRange(time(timecode.start), time(length))
    track = otio.schema.Track(name="Shots")
    for number, (shot, (first, end)) in enumerate(zip(shots, spans, strict=True), 1):
        clip = otio.schema.Clip(
            name=f"Shot {number}",
            media_reference=otio.schema.ExternalReference(url, available),
            source_range=otio.opentime.TimeRange(time(first), time(end - first)),
            metadata={"streamseg": shot.model_dump(mode="json")},
        )
        track.append(clip)
    timeline = otio.schema.Timeline(name, [track], global_start_time=time(spans[0][0]))
    return str(timeline.to_json_string())


def _spans(shots: Sequence[Shot], timecode: Timecode) -> list[tuple[int, int]]:
    """Each shot's first frame and end, counted from midnight.

    They come from the times, since an editor conforms a variable frame rate to a steady one.
    """
    times = [shots[0].start_s, *(shot.end_s for shot in shots)]
    counts = (timecode.start + round(seconds * timecode.rate) for seconds in times)
    return list(pairwise(accumulate(counts, lambda last, count: max(count, last + 1))))
