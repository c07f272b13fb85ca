"""Walkers and cars, seen from the side and facing right.

A figure is drawn in units of its own height: it stands on (0, 0) and its top is at y = -1.
"""

import math

from streamseg.demo.looks import Bodywork, Outfit
from streamseg.demo.pen import Pen, Point, shade

WALKER_REACH, CAR_REACH = 0.34, 1.3
"""Heights that a figure extends to either side of its foot point, at most."""

_STRIDE = 0.95  # heights covered by two steps, such that the feet do not slide
_SWING_RAD = 0.45  # of a thigh, either way
_LIMB = 0.225  # heights from hip to knee, and from knee to ankle
_FAR_SIDE_LIGHT = 0.78  # tells the far arm and leg from the near ones
_WHEEL_RADIUS = 0.21
_RUBBER, _GLASS, _GLINT = 0x18181C, 0x24384A, 0x6C94B0


def draw_walker(pen: Pen, outfit: Outfit, travelled: float, *, moving: bool) -> None:
    """`travelled` is in heights, and sets the phase of the step."""
    phase = 2 * math.pi * travelled / _STRIDE
    swing = _SWING_RAD * math.sin(phase) if moving else 0.08
    lift = math.cos(phase) if moving else 0.0
    body = pen.at(0, 2 * _LIMB * (1 - math.cos(swing)))  # spread legs lower the hips
    _arm(body, outfit, swing, _FAR_SIDE_LIGHT)
    _leg(body, outfit, -swing, max(0.0, -lift), _FAR_SIDE_LIGHT)
    _leg(body, outfit, swing, max(0.0, lift), 1.0)
    _torso(body, outfit)
    _head(body, outfit)
    _arm(body, outfit, -swing, 0.86)


def _joint(start: Point, length: float, angle: float) -> Point:
    """The end of a limb that hangs from `start`, turned forward by `angle` radians."""
    return start[0] + length * math.sin(angle), start[1] + length * math.cos(angle)


def _leg(pen: Pen, outfit: Outfit, swing: float, lift: float, light: float) -> None:
    hip = (0.0, -0.485)
    knee = _joint(hip, _LIMB, swing + 0.3 * lift)
    x, y = _joint(knee, _LIMB, swing - 0.55 * lift)
    trousers = shade(outfit.trousers, light)
    pen.line(trousers, 0.105, hip, knee)
    pen.line(trousers, 0.08, knee, (x, y - 0.015))
    pen.line(_RUBBER, 0.045, (x - 0.015, y + 0.01), (x + 0.06, y + 0.01))


def _arm(pen: Pen, outfit: Outfit, swing: float, light: float) -> None:
    shoulder = (0.0, -0.76)
    elbow = _joint(shoulder, 0.15, swing * 1.1)
    wrist = _joint(elbow, 0.12, swing * 1.1 + 0.4)
    pen.oval(shade(outfit.skin, light), *_joint(wrist, 0.035, swing + 0.4), 0.028)
    pen.line(shade(outfit.top, light), 0.06, shoulder, elbow, wrist)


def _torso(pen: Pen, outfit: Outfit) -> None:
    if outfit.backpack is not None:
        pen.line(outfit.backpack, 0.13, (-0.115, -0.73), (-0.125, -0.6))
    hem, flare = (-0.3, 0.135) if outfit.coat else (-0.46, 0.095)
    pen.oval(outfit.top, 0, -0.75, 0.095, 0.08)
    pen.polygon(outfit.top, (-0.095, -0.75), (0.095, -0.75), (flare, hem), (-flare, hem))
    if outfit.stripes is not None:
        for y in (-0.73, -0.64, -0.55):
            pen.box(outfit.stripes, -0.095, y, 0.19, 0.03)


def _head(pen: Pen, outfit: Outfit) -> None:
    pen.box(shade(outfit.skin, 0.85), -0.018, -0.87, 0.046, 0.05)
    pen.oval(outfit.hair, 0, -0.928, 0.072)
    if outfit.coat:
        pen.line(outfit.hair, 0.065, (-0.035, -0.92), (-0.05, -0.83))
    pen.oval(outfit.skin, 0.026, -0.9, 0.052, 0.057)
    pen.oval(outfit.hair, 0.012, -0.962, 0.06, 0.028)
    pen.oval(_RUBBER, 0.052, -0.912, 0.005)


def draw_car(pen: Pen, bodywork: Bodywork, travelled: float) -> None:
    """`travelled` is in heights, and turns the wheels."""
    (_van if bodywork.shape == "van" else _saloon)(pen, bodywork)
    if bodywork.stripe is not None:
        pen.box(bodywork.stripe, -1.1, -0.52, 2.1, 0.045)
    pen.line(shade(bodywork.paint, 0.55), 0.09, (-1.2, -0.21), (1.2, -0.21))
    pen.oval(0xFFF4C0, 1.16, -0.42, 0.07, 0.045)
    pen.box(0xC81818, -1.22, -0.53, 0.07, 0.12)
    for x in (-0.74, 0.76):
        _wheel(pen.at(x, -_WHEEL_RADIUS, _WHEEL_RADIUS), travelled / _WHEEL_RADIUS)


def _saloon(pen: Pen, bodywork: Bodywork) -> None:
    paint = bodywork.paint
    roof = (-0.98, -0.62), (-0.66, -0.96), (-0.5, -1.0), (0.14, -1.0), (0.3, -0.95), (0.64, -0.63)
    bonnet = (1.1, -0.55), (1.22, -0.45), (1.24, -0.18)
    pen.polygon(paint, (-1.22, -0.18), (-1.21, -0.58), *roof, *bonnet)
    pen.polygon(_GLASS, (-0.84, -0.64), (-0.59, -0.91), (0.23, -0.91), (0.52, -0.64))
    pen.polygon(_GLINT, (-0.04, -0.64), (0.08, -0.91), (0.18, -0.91), (0.06, -0.64))
    pen.line(paint, 0.06, (-0.18, -0.93), (-0.18, -0.62))
    pen.line(shade(paint, 1.25), 0.025, (-1.12, -0.56), (0.9, -0.55))
    for x in (-0.18, 0.5):
        pen.line(shade(paint, 0.65), 0.015, (x, -0.62), (x, -0.24))
        pen.box(shade(paint, 0.5), x - 0.58, -0.51, 0.1, 0.02)


def _van(pen: Pen, bodywork: Bodywork) -> None:
    paint = bodywork.paint
    roof = (-1.22, -0.94), (-1.15, -1.0), (0.52, -1.0), (0.64, -0.95), (0.92, -0.62)
    pen.polygon(paint, (-1.22, -0.18), *roof, (1.16, -0.54), (1.23, -0.44), (1.24, -0.18))
    pen.polygon(_GLASS, (0.22, -0.62), (0.22, -0.9), (0.58, -0.9), (0.81, -0.62))
    pen.polygon(_GLINT, (0.34, -0.62), (0.45, -0.9), (0.54, -0.9), (0.43, -0.62))
    for x in (-1.08, -0.46):
        pen.box(_GLASS, x, -0.89, 0.5, 0.25)
    pen.line(shade(paint, 1.25), 0.025, (-1.12, -0.97), (0.5, -0.97))
    for x in (-0.52, 0.13):
        pen.line(shade(paint, 0.65), 0.015, (x, -0.92), (x, -0.24))


def _wheel(pen: Pen, turn_rad: float) -> None:
    pen.oval(_RUBBER, 0, 0, 1)
    pen.oval(0xC4C8CE, 0, 0, 0.58)
    for angle in (turn_rad, turn_rad + math.pi / 2):
        x, y = 0.48 * math.cos(angle), 0.48 * math.sin(angle)
        pen.line(0x70747C, 0.14, (-x, -y), (x, y))
