"""Altered copies of labelled video, which show whether a result holds beyond the clip as it is."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import cv2
import numpy as np

from streamseg.arrays import Plane, Size
from streamseg.video.picture import Picture

Labelled = Iterator[tuple[Picture, Plane, float]]
"""Each frame's picture, truth and offset in seconds."""

DARK_GAIN = 0.4
NOISE_LEVELS = 5.0, 2.5, 2.5
"""Standard deviations in Y, U and V."""

KEPT_SHARE = 1 / 3


def _with(picture: Picture, planes: Iterator[Plane]) -> Picture:
    y, u, v = planes
    return replace(picture, stored=(y, u, v))


def flipped(frames: Labelled) -> Labelled:
    for picture, truth, offset_s in frames:
        planes = (cv2.flip(plane, -1) for plane in picture.stored)
        yield _with(picture, planes), cv2.flip(truth, -1), offset_s


def dark(frames: Labelled) -> Labelled:
    for picture, truth, offset_s in frames:
        zeros = 0 if picture.full_range else 16, 128, 128
        planes = (
            cv2.convertScaleAbs(plane, alpha=DARK_GAIN, beta=(1 - DARK_GAIN) * zero)
            for plane, zero in zip(picture.stored, zeros, strict=True)
        )
        yield _with(picture, planes), truth, offset_s


def noisy(frames: Labelled) -> Labelled:
    chance = np.random.default_rng(0)
    for picture, truth, offset_s in frames:
        planes = (
            cv2.add(
                plane, levels * chance.standard_normal(plane.shape, np.float32), dtype=cv2.CV_8U
            )
            for plane, levels in zip(picture.stored, NOISE_LEVELS, strict=True)
        )
        yield _with(picture, planes), truth, offset_s


def grey(frames: Labelled) -> Labelled:
    for picture, truth, offset_s in frames:
        y, u, v = picture.stored
        yield (
            replace(picture, stored=(y, np.full_like(u, 128), np.full_like(v, 128))),
            truth,
            offset_s,
        )


def dropped(frames: Labelled) -> Labelled:
    chance = np.random.default_rng(0)
    return (frame for frame in frames if chance.random() < KEPT_SHARE)


def _resized(size: Size) -> Callable[[Labelled], Labelled]:
    half = size[0] // 2, size[1] // 2

    def alter(frames: Labelled) -> Labelled:
        for picture, truth, offset_s in frames:
            method = cv2.INTER_AREA if size[0] < picture.size[0] else cv2.INTER_CUBIC
            planes = (
                cv2.resize(plane, target, interpolation=method)
                for plane, target in zip(picture.stored, (size, half, half), strict=True)
            )
            truth = cv2.resize(truth, size, interpolation=cv2.INTER_NEAREST_EXACT)
            yield replace(_with(picture, planes), size=size), truth, offset_s

    return alter


COPIES: dict[str, Callable[[Labelled], Labelled]] = {
    "original": iter,
    "flipped": flipped,
    "dark": dark,
    "noisy": noisy,
    "grey": grey,
    "dropped": dropped,
    "small": _resized((240, 180)),
    "1080p": _resized((1920, 1080)),
}
