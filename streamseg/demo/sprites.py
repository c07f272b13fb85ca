"""One actor in one frame: its cut-out picture, its silhouette and its shadow."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from streamseg.arrays import Box, Image, Mask, Plane, Size
from streamseg.demo.actors import Actor, Pose
from streamseg.demo.figures import draw_car, draw_walker
from streamseg.demo.looks import bodywork, outfit
from streamseg.demo.pen import OVERSAMPLING, Pen

SHADOW_DARKNESS = 0.35
"""The share of the light that a full shadow takes away, in every channel alike."""

_SHADOW_RIGHT, _SHADOW_DOWN = 0.5, 0.17  # where the top's shadow falls, in heights from the foot
_UNDERSIDE = 1.2, 0.11  # radii of the shade beneath a car, in heights
_PENUMBRA = 0.025  # heights to either side of a shadow's edge
_OVERHANG = 0.04  # heights that a stroke may stray above the head or below the sole


@dataclass(frozen=True)
class Sprite:
    """`colour` is already multiplied by `cover`. Positions are in the picture's pixels."""

    colour: Image
    cover: Plane
    left: int
    top: int
    foot_y: float
    height: float
    on_wheels: bool

    @classmethod
    def of(cls, actor: Actor, pose: Pose, size: Size) -> "Sprite":
        x, y, height = pose.x * size[0], pose.y * size[1], pose.height * size[1]
        left, top = math.floor(x - actor.reach * height), math.floor(y - (1 + _OVERHANG) * height)
        columns = math.ceil(x + actor.reach * height) - left
        rows = math.ceil(y + _OVERHANG * height) - top
        canvas = np.zeros((rows * OVERSAMPLING, columns * OVERSAMPLING, 4), np.uint8)
        unit = height * OVERSAMPLING
        foot = (x - left) * OVERSAMPLING, (y - top) * OVERSAMPLING
        pen = Pen(canvas, (-unit if pose.leftward else unit, unit), foot)
        if actor.kind == "car":
            draw_car(pen, bodywork(actor.identity), pose.travelled)
        else:
            draw_walker(pen, outfit(actor.identity), pose.travelled, moving=pose.moving)
        small = cv2.resize(canvas, (columns, rows), interpolation=cv2.INTER_AREA)
        colour = cv2.cvtColor(small, cv2.COLOR_BGRA2BGR)
        return cls(colour, cv2.extractChannel(small, 3), left, top, y, height, actor.kind == "car")

    def cast_shadow(self, image: Image) -> None:
        """Darken the ground under the silhouette, laid flat away from the sun."""
        blur = math.ceil(_PENUMBRA * self.height)
        pad, foot = blur + math.ceil(_UNDERSIDE[1] * self.height) + 1, self.foot_y - self.top
        flatten = np.array(
            [
                [1, -_SHADOW_RIGHT, pad + _SHADOW_RIGHT * foot],
                [0, -_SHADOW_DOWN, pad + _SHADOW_DOWN * foot + self.foot_y % 1 - 1],
            ]
        )
        columns = self.cover.shape[1] + math.ceil(_SHADOW_RIGHT * foot) + 2 * pad
        rows = math.ceil(_SHADOW_DOWN * foot) + 2 * pad
        flat = cv2.warpAffine(self.cover, flatten, (columns, rows))
        if self.on_wheels:  # the gap under the body would otherwise make the car seem to hover
            ground = Pen(flat, (self.height, self.height), (pad + self.cover.shape[1] / 2, pad))
            ground.oval(0xFFFFFF, 0, 0, *_UNDERSIDE)
        soft = cv2.GaussianBlur(flat, (2 * blur + 1, 2 * blur + 1), 0)
        shadow = cv2.convertScaleAbs(soft, alpha=SHADOW_DARKNESS)
        if windows := _overlap(image, shadow, self.left - pad, math.floor(self.foot_y) - pad):
            there, here = windows
            image[there] = _dimmed(image[there], shadow[here])

    def paint(self, image: Image, mask: Mask) -> Box | None:
        """Add the figure to `image` and `mask`. Returns its box, or None if it is out of sight."""
        windows = _overlap(image, self.cover, self.left, self.top)
        if windows is None:
            return None
        there, here = windows
        image[there] = cv2.add(_dimmed(image[there], self.cover[here]), self.colour[here])
        _, silhouette = cv2.threshold(self.cover[here], 127, 255, cv2.THRESH_BINARY)
        mask[there] = cv2.max(mask[there], silhouette)
        left, top, width, height = cv2.boundingRect(silhouette)
        return (there[1].start + left, there[0].start + top, width, height) if width else None


def _dimmed(image: Image, amount: Plane) -> Image:
    """image * (1 - amount / 255)"""
    kept = cv2.cvtColor(cv2.bitwise_not(amount), cv2.COLOR_GRAY2BGR)
    return cv2.multiply(image, kept, scale=1 / 255)


def _overlap(
    image: Image, patch: Plane, left: int, top: int
) -> tuple[tuple[slice, slice], tuple[slice, slice]] | None:
    """Where a patch placed at (left, top) meets the image: as an index into each, in that order."""
    x0, x1 = max(left, 0), min(left + patch.shape[1], image.shape[1])
    y0, y1 = max(top, 0), min(top + patch.shape[0], image.shape[0])
    if x0 >= x1 or y0 >= y1:
        return None
    return (slice(y0, y1), slice(x0, x1)), (slice(y0 - top, y1 - top), slice(x0 - left, x1 - left))
