"""Foreground masks as lossless video."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from streamseg.analyzer import Step
from streamseg.arrays import Mask, Size
from streamseg.export.sink import Sink
from streamseg.video.writer import VideoWriter


@contextmanager
def masks_file(path: Path, fps: float) -> Iterator[Sink]:
    """One grey frame of 0 and 255 for each of the video's, at the video's size."""
    with VideoWriter(path, fps, masks=True) as writer:

        def add(step: Step) -> None:
            if step.frame and step.mask is not None:
                size = writer.size or step.frame.picture.size
                writer.write(enlarge_mask(step.mask, size), step.frame.offset_s)

        yield add


def enlarge_mask(mask: Mask, size: Size) -> Mask:
    smooth = cv2.resize(mask, size, interpolation=cv2.INTER_LINEAR)
    return cv2.threshold(smooth, 127, 255, cv2.THRESH_BINARY)[1]
