"""Scenery that several backdrops share. A prop stands on its pen's origin."""

import math
from random import Random

from streamseg.demo.pen import Colour, Pen, shade

WIDTH, HEIGHT = 640, 360
"""A backdrop in drawing units, which are stretched to the picture's size."""

_VANISHING_Y = -420  # lines that run away from the camera meet here, above the middle


def receding(x: float, from_y: float, to_y: float) -> float:
    """The x at `to_y` of the line on the ground that leaves the camera through (x, from_y)."""
    return WIDTH / 2 + (x - WIDTH / 2) * (to_y - _VANISHING_Y) / (from_y - _VANISHING_Y)


def paving(
    pen: Pen, chance: Random, colour: Colour, top: int, bottom: int, rows: int, slab: int = 30
) -> None:
    """Slabs of slightly different tones, across the picture."""
    pen.box(shade(colour, 0.86), 0, top, WIDTH, bottom - top)
    depth, joint = (bottom - top) / rows, 1.2
    for row in range(rows):
        far, near = top + row * depth, top + (row + 1) * depth - joint
        for left in range(-slab + row % 2 * slab // 2, WIDTH, slab):
            right = left + slab - joint
            corners = (left, far), (right, far), (right, near), (left, near)
            tone = shade(colour, chance.uniform(0.96, 1.04))
            pen.polygon(tone, *((receding(x, top, y), y) for x, y in corners))


def speckle(
    pen: Pen, chance: Random, colour: Colour, top: int, bottom: int, count: int, size: float
) -> None:
    """Flat spots across the picture: pebbles, ripples or tufts, by their colour."""
    for _ in range(count):
        x, y = chance.uniform(0, WIDTH), chance.uniform(top, bottom)
        radius = size * chance.uniform(0.4, 1)
        pen.oval(shade(colour, chance.uniform(0.88, 1.12)), x, y, radius, radius / 4)


def foliage(pen: Pen, chance: Random, colour: Colour, rx: float, ry: float) -> None:
    """A clump of leaves around the origin, lit from the upper left."""
    pen.oval(shade(colour, 0.66), 0, 0, 0.75 * rx, 0.75 * ry)
    for light, spread, count in ((0.72, 1.0, 26), (0.95, 0.8, 22), (1.2, 0.55, 12)):
        for _ in range(count):
            distance, angle = 0.8 * spread * math.sqrt(chance.random()), chance.uniform(0, math.tau)
            x = rx * (distance * math.cos(angle) - (1 - spread) / 2)
            y = ry * (distance * math.sin(angle) - (1 - spread) * 0.7)
            radius = ry * spread * chance.uniform(0.25, 0.45)
            pen.oval(shade(colour, light * chance.uniform(0.94, 1.06)), x, y, radius)


def tree(pen: Pen, chance: Random, leaves: Colour = 0x5C8C48) -> None:
    pen.polygon(0x5C4634, (-4, 0), (-2, -70), (2, -70), (4, 0))
    foliage(pen.at(0, -78), chance, leaves, 32, 29)


def fir(pen: Pen, colour: Colour) -> None:
    pen.box(0x44342A, -3, -14, 6, 14)
    for tier in range(4):
        half, base = 26 - 5 * tier, -12 - 17 * tier
        pen.polygon(colour, (-half, base), (0, base - 34), (half, base))
        pen.polygon(shade(colour, 0.78), (2, base), (0, base - 34), (half, base))


def lamp_post(pen: Pen) -> None:
    iron = 0x343C44
    pen.line(iron, 2.2, (0, 0), (0, -96), (4, -102), (15, -102))
    pen.box(iron, -2.5, -14, 5, 15)
    pen.oval(0xFFF0C0, 16, -99, 5, 2.5)
    pen.oval(iron, 16, -102, 7, 2.5)


def cloud(pen: Pen, colour: Colour = 0xF6F8FA) -> None:
    for x, y, rx, ry in ((0, 0, 38, 7), (-12, -7, 15, 10), (9, -10, 17, 13)):
        pen.oval(colour, x, y, rx, ry)


def ridge(pen: Pen, chance: Random, colour: Colour, top: int, bottom: int, step: int) -> None:
    """A skyline of hills between two heights, filled down to the picture's foot."""
    crest = [(x, chance.uniform(top, bottom)) for x in range(0, WIDTH + step, step)]
    pen.polygon(colour, (0, HEIGHT), *crest, (WIDTH, HEIGHT))
