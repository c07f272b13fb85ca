"""What each identity wears, or how it is painted."""

import colorsys
import random
from dataclasses import dataclass
from functools import cache
from typing import Literal

from streamseg.demo.pen import Colour


@dataclass(frozen=True)
class Outfit:
    top: Colour
    trousers: Colour
    skin: Colour
    hair: Colour
    coat: bool = False
    stripes: Colour | None = None
    backpack: Colour | None = None


@dataclass(frozen=True)
class Bodywork:
    paint: Colour
    shape: Literal["saloon", "van"] = "saloon"
    stripe: Colour | None = None


_SKINS = (0xF0C4A0, 0xD9A074, 0xA86F48, 0x74482E)
_HAIRS = (0x2A1E1A, 0x5A3620, 0xC9973F, 0xD8D8D8)

OUTFITS = {
    "red-coat": Outfit(0xD2262E, 0x22222C, _SKINS[0], _HAIRS[1], coat=True),
    "yellow-jacket": Outfit(0xFAC814, 0x1F3F86, _SKINS[3], _HAIRS[0]),
    "green-hiker": Outfit(0x1CA04A, 0x4C2E16, _SKINS[1], _HAIRS[0], backpack=0x0F5A30),
    "purple-coat": Outfit(0x8A30B8, 0xF0ECE4, _SKINS[2], _HAIRS[3], coat=True),
    "cyan-stripes": Outfit(0x14B8D4, 0x141820, _SKINS[0], _HAIRS[2], stripes=0xF8F8F8),
}

BODYWORK = {
    "blue-van": Bodywork(0x1C5CD0, "van", stripe=0xF2F2F2),
    "orange-car": Bodywork(0xF47418),
    "white-van": Bodywork(0xEEEEEA, "van", stripe=0x209060),
    "pink-car": Bodywork(0xEC5CA4),
    "black-car": Bodywork(0x1E2026),
}


@cache
def outfit(identity: str) -> Outfit:
    """The named outfit, or one that follows from the name alone."""
    if identity in OUTFITS:
        return OUTFITS[identity]
    chance = random.Random(identity)  # unlike hash(), the same in every process
    return Outfit(
        top=_vivid(chance, brightness=0.85),
        trousers=_vivid(chance, brightness=0.3),
        skin=chance.choice(_SKINS),
        hair=chance.choice(_HAIRS),
        coat=chance.choice((False, True)),
        stripes=chance.choice((None, None, 0xF8F8F8)),
        backpack=chance.choice((None, None, _vivid(chance, brightness=0.5))),
    )


@cache
def bodywork(identity: str) -> Bodywork:
    """The named bodywork, or one that follows from the name alone."""
    if identity in BODYWORK:
        return BODYWORK[identity]
    chance = random.Random(identity)
    return Bodywork(_vivid(chance, brightness=0.85), chance.choice(("saloon", "van")))


def _vivid(chance: random.Random, brightness: float) -> Colour:
    channels = colorsys.hsv_to_rgb(chance.random(), chance.uniform(0.65, 0.95), brightness)
    return int.from_bytes(round(255 * channel) for channel in channels)
