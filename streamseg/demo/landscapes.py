"""Open-air backdrops, each with a palette and layout of its own. The ground is below y 0.78."""

from random import Random

from streamseg.demo import props
from streamseg.demo.pen import Pen, shade
from streamseg.demo.props import HEIGHT, WIDTH


def beach(pen: Pen, chance: Random) -> None:
    pen.gradient(0x50A8E8, 0xCCECF8, 0, 140)
    for x, y, size in ((90, 58, 1.2), (330, 84, 0.8), (540, 46, 1.4)):
        props.cloud(pen.at(x, y, size))
    pen.gradient(0x146CA8, 0x40C4C8, 140, 236)
    props.speckle(pen, chance, 0x8CD8E4, 146, 226, 170, 7)
    boat = pen.at(250, 160)
    boat.polygon(0x6C3428, (-24, -6), (26, -6), (18, 2), (-19, 2))
    boat.polygon(0xFAFAF4, (0, -58), (0, -9), (-22, -9))
    boat.polygon(0xF06848, (3, -50), (22, -9), (3, -9))
    props.ridge(pen, chance, 0xF4FAFA, 222, 230, 24)
    props.ridge(pen, chance, 0xECD49C, 233, 239, 40)
    props.speckle(pen, chance, 0xD8BC84, 244, HEIGHT, 420, 4)
    for x, colour in ((110, 0xE84848), (430, 0x2874C8), (580, 0xF09820)):
        parasol = pen.at(x, 266)
        parasol.oval(0xC8AC78, 16, 2, 40, 6)
        parasol.line(0x6C5844, 2, (0, 0), (0, -70))
        for panel, left in enumerate(range(-45, 45, 18)):
            corners = (0, -88), (left * 0.6, -80), (left, -64), (left + 18, -64)
            parasol.polygon(0xFAFAF4 if panel % 2 else colour, *corners, ((left + 18) * 0.6, -80))


def forest(pen: Pen, chance: Random) -> None:
    pen.gradient(0x386C38, 0x98C070, 0, 250)
    pen.gradient(0x44742C, 0x284C20, 250, HEIGHT)
    for bark, width, count, foot in ((0x5C8C50, 7, 26, 250), (0x3C5C34, 12, 13, 258)):
        for _ in range(count):
            pen.box(bark, chance.uniform(0, WIDTH), 0, width, foot)
    for left in range(24, WIDTH, 104):
        x = left + chance.uniform(-22, 22)
        pen.polygon(0x4C3824, (x - 17, 274), (x - 11, 250), (x - 8, 0), (x + 9, 0), (x + 15, 274))
        pen.polygon(0x34261A, (x + 4, 274), (x + 3, 0), (x + 9, 0), (x + 15, 274))
    for x in range(0, WIDTH + 50, 50):
        props.foliage(pen.at(x, chance.uniform(10, 56)), chance, 0x34782C, 56, 42)
        props.foliage(pen.at(x + chance.uniform(-16, 16), 272), chance, 0x3C7C30, 24, 13)
    props.ridge(pen, chance, 0x8C7048, 286, 294, 40)
    props.speckle(pen, chance, 0x705834, 296, 340, 260, 4)
    props.ridge(pen, chance, 0x2C5822, 334, 346, 12)


def night(pen: Pen, chance: Random) -> None:
    pen.gradient(0x080A28, 0x382C68, 0, 270)
    for _ in range(90):
        pen.oval(0xC8CCF0, chance.uniform(0, WIDTH), chance.uniform(0, 150), 0.6)
    pen.oval(0xF4F0D4, 500, 58, 22)
    props.ridge(pen, chance, 0x221E4C, 160, 220, 30)
    for left in range(-8, WIDTH, 62):
        top = chance.randrange(84, 196)
        pen.box(shade(0x161832, chance.uniform(0.7, 1.3)), left, top, 54, 270 - top)
        for y in range(top + 8, 256, 14):
            for x in range(left + 6, left + 48, 12):
                pen.box(0xF8CC68 if chance.random() < 0.35 else 0x282C50, x, y, 6, 7)
    pen.gradient(0x2C2C44, 0x1A1A2A, 270, HEIGHT)
    pen.box(0x484864, 0, 268, WIDTH, 6)
    for x in range(0, WIDTH, 70):
        pen.box(0x9898A4, x, 330, 36, 2.5)
    for x in range(70, WIDTH, 170):
        pen.oval(0x484450, x + 16, 284, 44, 7)
        props.lamp_post(pen.at(x, 272))


def desert(pen: Pen, chance: Random) -> None:
    pen.gradient(0xD85838, 0xFCD078, 0, 220)
    pen.oval(0xFFF0B8, 350, 138, 40)
    for x, y in ((130, 62), (520, 84)):
        props.cloud(pen.at(x, y, 1.3), 0xF8A870)
    props.ridge(pen, chance, 0xD88450, 176, 208, 45)
    for x, half, top in ((110, 62, 112), (222, 16, 132), (520, 76, 124)):
        left, right = x - half, x + half
        cliff = (left - 8, 186), (left, top), (right, top), (right + 8, 186)
        pen.polygon(0x98442C, (left - 44, 222), *cliff, (right + 44, 222))
        for y in range(top + 10, 184, 13):
            pen.line(0x803824, 1.5, (left + 2, y), (right - chance.uniform(2, half), y))
    pen.gradient(0xD89048, 0xB86830, 220, HEIGHT)
    props.speckle(pen, chance, 0xA86030, 224, HEIGHT, 380, 5)
    for x, size in ((70, 1.1), (300, 0.7), (440, 0.9), (596, 1.2)):
        cactus = pen.at(x, 226 + 36 * size, size)
        cactus.line(0x40582C, 10, (0, 0), (0, -66))
        cactus.line(0x40582C, 7, (-17, -50), (-17, -30), (0, -24))
        cactus.line(0x40582C, 7, (16, -58), (16, -40), (0, -34))
    pen.box(0x6C5048, 0, 284, WIDTH, 46)
    for x in range(0, WIDTH, 64):
        pen.box(0xF0CC68, x, 305, 32, 2.5)


def snow(pen: Pen, chance: Random) -> None:
    pen.gradient(0x98B0D0, 0xE4ECF4, 0, 250)
    for x, top in ((90, 70), (520, 56), (300, 28)):
        peak = pen.at(x, top)
        peak.polygon(0x8494B0, (0, 0), (230, 230), (-230, 230))
        peak.polygon(0x687898, (0, 0), (230, 230), (50, 230))
        cap = (62, 62), (32, 50), (16, 76), (-10, 52), (-36, 72), (-56, 56)
        peak.polygon(0xF4F8FC, (0, 0), *cap)
        peak.polygon(0xCCD8EC, (0, 0), *cap[:3])
    props.ridge(pen, chance, 0xD4E0F0, 196, 226, 80)
    props.ridge(pen, chance, 0xECF0F8, 236, 252, 80)
    props.speckle(pen, chance, 0xD0DCEC, 258, HEIGHT, 160, 10)
    for x in (24, 70, 118, 176, 508, 566, 616):
        props.fir(pen.at(x, chance.uniform(250, 272), chance.uniform(0.7, 1.15)), 0x305C54)
    cabin = pen.at(400, 262)
    cabin.polygon(0x80502C, (-40, 0), (-40, -44), (0, -74), (40, -44), (40, 0))
    cabin.line(0xFCFCFC, 7, (-48, -40), (0, -76), (48, -40))
    cabin.box(0x442818, 8, -34, 18, 34)
    cabin.box(0xFCD478, -28, -34, 20, 16)
