"""Built-up backdrops, in muted colours so that the actors stand out."""

from random import Random

from streamseg.demo import props
from streamseg.demo.figures import draw_car
from streamseg.demo.looks import Bodywork
from streamseg.demo.pen import Colour, Pen, shade
from streamseg.demo.props import HEIGHT, WIDTH, receding

_ROAD_PAINT, _CREAM, _WINDOW = 0xE0DED4, 0xEEE6D6, 0x4C6478


def street(pen: Pen, chance: Random) -> None:
    """Shops and a road. Pavements are at y 0.39 to 0.5 and below 0.83; lanes at 0.63 and 0.78."""
    shops = (
        ("BAKERY", 0xB0705A, 0x8C4A44, 160),
        ("BOOKS", 0xDCCCA8, 0x40645C, 150),
        ("CAFE", 0x8CA0AC, 0x3C4C68, 170),
        ("FLOWERS", 0xC89C78, 0x6C5870, 160),
    )
    left = 0
    for name, wall, trim, width in shops:
        _shop(pen.at(left, 0), chance, name, wall, trim, width)
        left += width
    props.paving(pen, chance, 0xBCB6AA, 138, 180, rows=4, slab=26)
    pen.gradient(0x72757C, 0x686B72, 180, 298)
    props.speckle(pen, chance, 0x6E7178, 188, 294, 900, 2.5)
    pen.box(0xD4D0C6, 0, 178, WIDTH, 3)
    pen.box(0x8C8880, 0, 181, WIDTH, 4)
    for x in range(-10, WIDTH, 66):
        if not 400 < x < 530:
            pen.box(_ROAD_PAINT, x, 237, 34, 2.5)
    for y in range(191, 290, 18):
        corners = (440, y), (510, y), (510, y + 9), (440, y + 9)
        pen.polygon(_ROAD_PAINT, *((receding(x, 191, row), row) for x, row in corners))
    pen.oval(0x54565C, 150, 268, 17, 6)
    pen.oval(0x62646A, 150, 268, 13, 4)
    props.paving(pen, chance, 0xBCB6AA, 302, HEIGHT + 2, rows=4, slab=38)
    pen.box(0xD4D0C6, 0, 297, WIDTH, 5)
    for x in (160, 480):
        pen.oval(0x7C6C58, x, 147, 13, 3.5)
        props.tree(pen.at(x, 147, 1.1), chance)
    props.lamp_post(pen.at(310, 146))


def _bricks(pen: Pen, chance: Random, colour: Colour, width: int, height: int) -> None:
    pen.box(shade(colour, 0.92), 0, 0, width, height)
    for row, y in enumerate(range(0, height, 6)):
        for x in range(-7 * (row % 2), width, 14):
            left, right = max(x, 0), min(x + 12.8, width)
            pen.box(shade(colour, chance.uniform(0.95, 1.06)), left, y, right - left, 4.8)


def _window(pen: Pen, width: float, height: float, frame: Colour) -> None:
    pen.box(frame, -2, -2, width + 4, height + 4)
    pen.box(_WINDOW, 0, 0, width, height)
    glint = (0.1, 1), (0.45, 0), (0.7, 0), (0.35, 1)
    pen.polygon(shade(_WINDOW, 1.25), *((x * width, y * height) for x, y in glint))
    pen.box(frame, width / 2 - 0.5, 0, 1, height)


def _shop(pen: Pen, chance: Random, name: str, wall: Colour, trim: Colour, width: int) -> None:
    _bricks(pen, chance, wall, width, 138)
    pen.box(shade(wall, 0.7), 0, 0, 1.5, 138)
    for column in range(3):
        x = width * (2 * column + 1) / 6 - 11
        _window(pen.at(x, 8), 22, 30, _CREAM)
        pen.box(shade(wall, 0.65), x - 3, 41, 29, 1.5)
    pen.box(trim, 12, 52, width - 24, 86)
    pen.text(_CREAM, name, width / 2, 66, 12)
    _window(pen.at(20, 84), width - 76, 40, shade(trim, 0.7))
    pen.box(shade(trim, 0.7), width - 48, 78, 28, 60)
    pen.box(_WINDOW, width - 44, 83, 20, 30)
    pen.oval(0xE0C070, width - 44, 118, 1.3)
    for stripe, x in enumerate(range(14, width - 56, 9)):
        colour = _CREAM if stripe % 2 else shade(trim, 1.3)
        pen.oval(shade(colour, 0.85), x + 4.5, 86, 4.3, 4)
        pen.polygon(colour, (x + 2, 72), (x + 11, 72), (x + 9, 86), (x, 86))


def car_park(pen: Pen, chance: Random) -> None:
    """Parked cars before a hedge. The aisle is at y 0.5 to 0.82, and a footpath below 0.85."""
    pen.gradient(0xA8CCE4, 0xDCE8EC, 0, 100)
    for x in range(-10, WIDTH, 52):
        tone = shade(0xAEBCC8, chance.uniform(0.92, 1.06))
        top = chance.randrange(14, 56)
        pen.box(tone, x, top, 48, 90)
        for y in range(top + 6, 82, 10):
            for left in range(x + 5, x + 44, 10):
                pen.box(shade(tone, 1.12), left, y, 6, 4)
    pen.gradient(0x7C9C5C, 0x88A864, 82, 112)
    for x in (40, 135, 290, 385, 600):
        props.tree(pen.at(x, 100, chance.uniform(0.75, 0.95)), chance, 0x64904C)
    for x in range(0, WIDTH + 30, 30):
        props.foliage(pen.at(x, 90), chance, 0x4C7844, 26, 13)
    pen.gradient(0x84858A, 0x74767C, 110, 304)
    props.speckle(pen, chance, 0x7C7E83, 114, 302, 1200, 2.5)
    pen.box(0xC8C4BA, 0, 108, WIDTH, 3)
    for x in range(12, WIDTH, 154):
        pen.line(_ROAD_PAINT, 1.8, (x, 116), (receding(x, 116, 166), 166))
    pen.line(_ROAD_PAINT, 1.8, (0, 116), (WIDTH, 116))
    pen.box(0x50565C, 499, 50, 2, 58)
    pen.box(_CREAM, 487, 30, 26, 26)
    pen.box(0x3C6498, 489, 32, 22, 22)
    pen.text(_CREAM, "P", 500, 50, 18)
    props.lamp_post(pen.at(215, 108, 0.95))
    for x, parked in ((80, 0xB4B8BC), (240, 0x54645C), (558, 0x887868)):
        pen.oval(0x585A60, x + 5, 152, 64, 6)
        draw_car(pen.at(x, 152, 48), Bodywork(parked), travelled=x)
    for x, y, direction in ((170, 262, 1), (470, 212, -1)):
        arrow = (-32, -2), (10, -2), (10, -7), (34, 0), (10, 7), (10, 2), (-32, 2)
        pen.at(x, y, direction).polygon(_ROAD_PAINT, *arrow)
    for x in range(8, WIDTH, 44):
        pen.box(0xD0BC78, x, 294, 24, 2)
    props.paving(pen, chance, 0xBCA898, 306, HEIGHT + 2, rows=5, slab=24)
    pen.box(0xD0CCC2, 0, 302, WIDTH, 4)


def yard(pen: Pen, chance: Random) -> None:
    """Nothing but paving, so that an actor may be anywhere."""
    props.paving(pen, chance, 0x9C988E, 0, HEIGHT + 2, rows=16)


def gallery(pen: Pen, chance: Random) -> None:
    """Paintings on a crimson wall. The floor is below y 0.68."""
    pen.gradient(0x5C1C30, 0x94344C, 0, 244)
    for x in range(0, WIDTH, 16):
        pen.box(0x6C2238, x, 0, 1, 244)
    for x, width, height in ((34, 110, 130), (184, 170, 104), (394, 84, 120), (516, 96, 90)):
        frame = pen.at(x, 112 - height / 2)
        frame.box(0x481424, -2, 0, width + 12, height + 10)
        frame.box(0xD0A850, -6, -6, width + 12, height + 12)
        frame.box(_CREAM, 0, 0, width, height)
        for _ in range(7):
            colour = chance.choice((0x284C8C, 0xE0A830, 0xC84830, 0x30343C, 0x58988C))
            left, top = chance.uniform(4, width * 0.6), chance.uniform(4, height * 0.6)
            frame.box(colour, left, top, width * chance.uniform(0.15, 0.36), height * 0.3)
    props.paving(pen, chance, 0xB88850, 244, HEIGHT + 2, rows=10, slab=70)
    pen.box(_CREAM, 0, 232, WIDTH, 12)
