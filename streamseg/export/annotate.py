"""A copy of the video that shows what was found in it."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from streamseg.analyzer import Step
from streamseg.export.painter import Findings, Painter
from streamseg.export.sink import Sink
from streamseg.motion.settings import MotionSettings
from streamseg.video.writer import VideoWriter

HOLD_S, HOLD_BYTES = 3.0, 300_000_000
"""Frames wait this long, within this memory, for what is confirmed about them later."""


@contextmanager
def annotated_file(path: Path, fps: float, settings: MotionSettings) -> Iterator[Sink]:
    held: deque[Findings] = deque()
    painter = Painter(settings)

    def write_oldest() -> None:
        oldest = held.popleft()
        image = oldest.frame.picture.bgr(size=writer.size)
        painter.paint(image, oldest)
        writer.write(image, oldest.frame.offset_s)

    def waiting_for(frame: int) -> Findings:
        return held[min(max(frame - held[0].frame.index, 0), len(held) - 1)]

    def add(step: Step) -> None:
        if step.frame:
            held.append(Findings(step.frame, step.mask))
        for sighting in step.sightings:
            if sighting.frame >= held[0].frame.index:
                waiting_for(sighting.frame).sightings.append(sighting)
        for event in step.events:
            waiting_for(event.frame).events.append(event)
        if step.frame:
            frame_bytes = sum(plane.nbytes for plane in step.frame.picture.stored)
            while len(held) > max(min(HOLD_S * fps, HOLD_BYTES / frame_bytes), 1):
                write_oldest()

    with VideoWriter(path, fps) as writer:
        yield add
        while held:
            write_oldest()
