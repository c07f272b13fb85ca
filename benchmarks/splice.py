"""Films with known transitions, spliced at random from footage that has none.

Besides transitions they hold what detectors mistake for them: pans, zooms, shake, flashes, light
changes, passing objects, captions, logos, repeated frames and black bars.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from streamseg.events import Transition
from streamseg.video.frame import Frame
from streamseg.video.picture import Picture
from streamseg.video.reader import VideoReader

WIDTH, HEIGHT = 128, 72
SHOTS_PER_FILM = 8
BLACK = np.float32([16, 128, 128])
WHITE = np.float32([235, 128, 128])
Y, X = np.mgrid[0 : 1 : HEIGHT * 1j, 0 : 1 : WIDTH * 1j].astype(np.float32)

# Frames in this file are (height, width, 3) in Y, U, V order, and a take is an array of them.


@dataclass(frozen=True)
class Film:
    planes: np.ndarray
    """uint8, (frames, 3, height, width)."""
    fps: float
    transitions: list[Transition]

    def frames(self) -> Iterator[Frame]:
        for index, planes in enumerate(self.planes):
            picture = Picture(tuple(planes), planes.shape[:0:-1])
            yield Frame(index, index / self.fps, 1 / self.fps, picture, _planes=planes)


def load_take(path: Path) -> np.ndarray:
    """A video at twice the films' size, which leaves room to pan and zoom."""
    size = (2 * WIDTH, 2 * HEIGHT)
    with VideoReader(path) as reader:
        merged = (cv2.merge(list(frame.planes)) for frame in reader)
        return np.stack([cv2.resize(m, size, interpolation=cv2.INTER_AREA) for m in merged])


def splice(takes: Sequence[np.ndarray], seed: int) -> Film:
    rng = np.random.default_rng(seed)
    fps = float(rng.choice([12, 24, 25, 30, 50], p=[0.06, 0.3, 0.3, 0.3, 0.04]))
    kinds = rng.choice(
        ["cut", "dissolve", "fade", "wipe"], SHOTS_PER_FILM, p=[0.5, 0.32, 0.08, 0.1]
    )
    lengths = [_length(rng, kind, fps) for kind in kinds]
    lengths[0] = 0
    frames: list[np.ndarray] = []
    transitions = []
    take, left = rng.integers(len(takes)), rng.random() < 0.5
    exposure, brief = 1.0, False
    for kind, lead, tail in zip(kinds, lengths, [*lengths[1:], 0], strict=True):
        similar = rng.random() < 0.35  # a close view of another part of the same scene
        left = not left
        if not similar:
            take = (take + rng.integers(1, len(takes))) % len(takes)
            exposure = rng.uniform(0.25, 0.6) if rng.random() < 0.15 else 1.0
        brief = bool(frames) and not lead and not tail and rng.random() < (0.5 if brief else 0.15)
        body = rng.integers(3, 10) if brief else int(rng.uniform(0.8, 4) * fps)
        shot = _shoot(rng, takes[take], lead + body + tail, left if similar else None)
        shot = BLACK + (shot - BLACK) * np.float32(exposure)
        if not brief:
            _disturb(rng, shot[lead : lead + body], fps, takes)
        if frames:
            first = len(frames) - lead
            transitions.append(Transition.of(str(kind), first, first + max(lead - 1, 0), 1.0))
            if lead:
                frames[first:] = _JOINS[kind](rng, np.stack(frames[first:]), shot[:lead])
        frames.extend(shot[lead:])
    film = np.stack(frames)
    _broadcast(rng, film, transitions)
    return Film(np.ascontiguousarray(_bytes(film).transpose(0, 3, 1, 2)), fps, transitions)


def _length(rng, kind, fps):
    """Frames that a transition lasts."""
    shortest_s, longest_s = {"cut": (0, 0), "dissolve": (0.1, 2), "fade": (0.3, 2.4)}.get(
        kind, (0.25, 1.5)
    )
    if kind == "dissolve" and rng.random() < 0.06:
        return 1  # what frame-rate conversion makes of a cut
    return round(fps * rng.uniform(shortest_s**0.5, longest_s**0.5) ** 2)


def _shoot(rng, take, count, left):
    """Film a take again with a moving camera; `left` picks a close view of one side."""
    speed = rng.choice([0, 0.5, 1, 2], p=[0.04, 0.16, 0.65, 0.15])
    last = len(take) - 1
    played = (rng.integers(last) + speed * np.arange(count)).astype(int) % (2 * last)
    played = last - abs(last - played)  # forwards, then backwards
    zoom = np.full(count, 1.0 if left is None else rng.uniform(1.7, 2.4))
    centre = np.full((count, 2), 0.5)
    if left is not None:
        centre += [-0.25 if left else 0.25, rng.uniform(-0.2, 0.2)]
    ramp = np.linspace(0, 1, count)
    move = rng.choice(["none", "pan", "whip", "zoom", "shake"], p=[0.55, 0.15, 0.1, 0.1, 0.1])
    if move in ("pan", "whip"):
        zoom *= rng.uniform(1.2, 1.8) if left is None else 1
        if move == "whip":
            ramp = np.tanh((ramp - rng.random()) * count / rng.uniform(3, 12)) / 2
        reach = rng.uniform(0.3, 1) if move == "whip" else count * rng.uniform(0.001, 0.012)
        centre += np.outer(ramp, [rng.choice([-1, 1]), rng.normal(0, 0.4)]) * reach
    elif move == "zoom":
        ramp = np.clip((ramp - rng.uniform(0, 0.6)) * rng.uniform(1, 4), 0, 1)
        zoom *= rng.uniform(1.3, 2.5) ** (ramp if rng.random() < 0.5 else 1 - ramp)
    elif move == "shake":
        centre += rng.normal(0, rng.uniform(0.002, 0.015), (count, 2)).cumsum(0) / zoom[:, None]
    size = np.array([WIDTH, HEIGHT])
    smear = abs(np.diff(centre, axis=0, prepend=centre[:1])) * size * zoom[:, None] / 2
    shot = np.empty((count, HEIGHT, WIDTH, 3), np.float32)
    for i, scale in enumerate(2 / zoom):
        x, y = (2 * centre[i] - scale / 2) * size
        view = cv2.warpAffine(
            take[played[i]],
            np.array([[scale, 0, x], [0, scale, y]]),
            (WIDTH, HEIGHT),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REFLECT,
        )
        shot[i] = cv2.blur(view, (int(smear[i, 0]) + 1, int(smear[i, 1]) + 1))
    return shot


def _disturb(rng, shot, fps, takes):
    """Something sudden that is no boundary."""
    count = len(shot)
    at = rng.integers(2, count - 4)
    event = rng.choice(["none", "flash", "light", "stage", "caption", "passer", "focus"], p=_EVENTS)
    spot = np.exp(-((X - rng.random()) ** 2 + (Y - rng.random()) ** 2) / rng.uniform(0.1, 2))
    spot = spot[..., None].astype(np.float32)
    if event == "flash":
        for start in rng.integers(2, count - 4, rng.integers(1, 4)):
            for i, strength in enumerate(
                rng.uniform(0.3, 1.4) * 0.6 ** np.arange(rng.integers(1, 4))
            ):
                shot[start + i] += (WHITE - shot[start + i]) * np.minimum(strength * spot, 1)
    elif event in ("light", "stage"):
        ramp = np.clip(np.arange(1, count - at + 1) / rng.choice([1, 1, 4, 12, 24]), 0, 1)
        gain = np.exp(rng.choice([-1, 1]) * rng.uniform(0.3, 1.2) * spot)
        tint = rng.normal(0, 20, 3) * spot if event == "stage" else 0
        for frame, share in zip(shot[at:], ramp, strict=True):
            frame += share * (np.clip(BLACK + (frame - BLACK) * gain + tint, 16, 235) - frame)
    elif event == "caption":
        card, top = _card(rng), int(HEIGHT * rng.uniform(0.7, 0.85))
        ramp = np.clip(np.arange(1, count - at + 1) / rng.choice([1, 8]), 0, 1)
        ramp[int(rng.uniform(0.5, 2) * fps) :] = 0
        for frame, share in zip(shot[at:], ramp, strict=True):
            frame[top:-3, 6:-6] += share * (card - frame)[top:-3, 6:-6]
    elif event == "passer":
        body = cv2.resize(takes[rng.integers(len(takes))][0, 50:80, 100:140], (WIDTH, HEIGHT))
        radius, speed = rng.uniform(0.12, 0.35), rng.choice([-1, 1]) * rng.uniform(0.03, 0.15)
        for i, frame in enumerate(shot):
            x = 0.5 + speed * (i - count / 2)
            inside = ((X - x) / radius) ** 2 + ((Y - 0.7) / 0.9) ** 2 < 1
            edge_on = min(i, count - 1 - i) * 0.15 > 1 - Y  # it rises into view at the ends
            frame[inside & edge_on] = np.roll(body, int(x * WIDTH), axis=1)[inside & edge_on]
    elif event == "focus":
        for frame, blur in zip(shot, np.hanning(count) * rng.uniform(1, 3), strict=True):
            frame[:] = cv2.GaussianBlur(frame, (0, 0), blur + 0.1)


_EVENTS = [0.44, 0.14, 0.09, 0.13, 0.08, 0.08, 0.04]


def _card(rng):
    """Lines of text on a plain colour."""
    card = np.full((HEIGHT, WIDTH, 3), [rng.uniform(20, 230), *rng.normal(128, 15, 2)], np.uint8)
    ink = (235 if card[0, 0, 0] < 128 else 16, 128, 128)
    for baseline in range(9, HEIGHT, 11):
        text = "".join(map(chr, rng.integers(65, 91, rng.integers(6, 18))))
        cv2.putText(card, text, (9, baseline), cv2.FONT_HERSHEY_SIMPLEX, 0.3, ink)
    return card.astype(np.float32)


def _progress(rng, count):
    ramp = np.arange(1, count + 1, dtype=np.float32) / (count + 1)
    return (ramp if rng.random() < 0.7 else ramp * ramp * (3 - 2 * ramp))[:, None, None, None]


def _dissolve(rng, old, new):
    share = _progress(rng, len(old))
    mixed = old + (new - old) * share
    if rng.random() < 0.12:  # through a glow or a shadow
        colour = WHITE if rng.random() < 0.6 else BLACK
        mixed += (colour - mixed) * (1 - abs(2 * share - 1)) * np.float32(rng.uniform(0.4, 0.9))
    return mixed


def _fade(rng, old, new):
    share = _progress(rng, len(old))
    colour = BLACK if rng.random() < 0.75 else WHITE
    hold = rng.uniform(0, 0.4)
    gain = np.clip((abs(2 * share - 1) - hold) / (1 - hold), 0, 1)
    return colour + (np.where(share < 0.5, old, new) - colour) * gain


def _wipe(rng, old, new):
    orders = [X, Y, X + Y, abs(X - 0.5), np.hypot(X - 0.5, Y - 0.5), np.arctan2(X - 0.5, Y - 0.5)]
    order = orders[rng.choice(len(orders), p=[0.4, 0.15, 0.15, 0.1, 0.1, 0.1])]
    order = order * rng.choice([-1, 1])
    order = ((order - order.min()) / np.ptp(order))[..., None].astype(np.float32)
    softness = float(rng.choice([0.01, 0.01, 0.15]))
    share = np.clip((_progress(rng, len(old)) * (1 + softness) - order) / softness, 0, 1)
    return old + (new - old) * share


_JOINS = {"dissolve": _dissolve, "fade": _fade, "wipe": _wipe}


def _broadcast(rng, film, transitions):
    """What happens to a whole film: repeats, a ticker, a logo, no colour, bars and noise."""
    if rng.random() < 0.15:
        held = rng.choice([2, 2, 3])
        cuts = {transition.first_frame for transition in transitions}
        for i in range(1, len(film)):
            if i % held and i not in cuts:
                film[i] = film[i - 1]
    if rng.random() < 0.2:
        top = int(HEIGHT * rng.uniform(0.78, 0.9))
        film[:, top:] = _card(rng)[top:]
    if rng.random() < 0.3:
        film[:, 4:11, 6:22] = _card(rng)[3:10, 8:24]
    if rng.random() < 0.08:
        film[..., 1:] = 128
    bars = rng.random()
    if bars < 0.2:
        film[:, :9] = film[:, -9:] = BLACK
    elif bars < 0.3:
        film[:, :, :16] = film[:, :, -16:] = BLACK
    grain = rng.normal(0, rng.uniform(0, 1.2), (7, HEIGHT, WIDTH)).astype(np.float32)
    film[..., 0] += grain[rng.integers(7, size=len(film))]


def _bytes(frames):
    return np.clip(frames + 0.5, 0, 255).astype(np.uint8)
