"""From PQ and HLG (ITU-R BT.2100) to ordinary BT.709.

The wheel's FFmpeg has no zscale, and would convert the whole picture where a small one is needed.
The curve is fixed: one that followed the content would look like a change of light.
"""

from functools import cache
from typing import Any, TypeAlias

import numpy as np

from streamseg.arrays import Floats, Planes, kernel
from streamseg.video.colour import BT709, Hdr, yuv_to_bgr

WHITE_NITS = 203
"""Where HDR puts a white shirt or a caption (ITU-R BT.2408)."""

HLG_PEAK_NITS, HLG_GAMMA = 1000, 1.2
"""The reference display of HLG."""

KNEE = 0.7
"""Light up to this share of white is kept as it is; the rest of the range holds the highlights."""

DISPLAY_GAMMA = 2.4
"""Of an ordinary display (ITU-R BT.1886)."""

STEPS = 4095
"""The last entry of each curve's table: finer than 10-bit video."""

RUN = 1024
"""Pixels worked on at a time: few enough to stay in the fastest cache."""

_BT2020_TO_BT709 = np.array(  # linear light in blue, green, red order (ITU-R BT.2407)
    [[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]]
)

_Rows: TypeAlias = tuple[tuple[Any, ...], ...]
"""A matrix as tuples of float32, which Numba keeps in registers."""


def tone_map(planes: Planes, hdr: Hdr, depth: int) -> Planes:
    """Planes of `depth` bits as 8-bit BT.709 in limited range."""
    return _map(planes.reshape(3, -1), *_tables(hdr, depth)).reshape(planes.shape)


@cache
def _tables(hdr: Hdr, depth: int) -> tuple[Any, ...]:
    signal = np.linspace(0, 1, STEPS + 1)
    to_signal = yuv_to_bgr(hdr.matrix, hdr.full_range) * STEPS / 255
    to_signal[:, :3] /= 1 << depth - 8
    if hdr.transfer == "pq":
        light, nits = _pq_light(signal), np.full_like(signal, 10_000)
    else:
        light, nits = _hlg_light(signal), HLG_PEAK_NITS * (signal**2) ** (HLG_GAMMA - 1)
    gamut = _BT2020_TO_BT709 if hdr.wide_gamut else np.eye(3)
    gamma = 255 * (signal**2) ** (1 / DISPLAY_GAMMA)
    to_yuv = np.linalg.inv(np.vstack([yuv_to_bgr(BT709, False), [0, 0, 0, 1]]))[:3]
    to_signal[:, 3] += 0.5  # so that cutting off the fraction rounds
    to_yuv[:, 3] += 0.5
    curves = (curve.astype(np.float32) for curve in (light, nits / WHITE_NITS, gamma))
    matrices = (tuple(map(tuple, m.astype(np.float32))) for m in (to_signal, gamut, to_yuv))
    return *curves, *matrices


def _pq_light(signal: Floats) -> Floats:
    root = signal ** (32 / 2523)
    return (np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305)


def _hlg_light(signal: Floats) -> Floats:
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.where(signal <= 0.5, signal**2 / 3, bright)


@kernel
def _map(
    source: Planes,
    light: Floats,
    gain: Floats,
    gamma: Floats,
    to_signal: _Rows,
    gamut: _Rows,
    to_yuv: _Rows,
) -> Planes:
    """Per pixel: to linear light, to BT.709's primaries, under a shoulder, and back to YUV.

    The shoulder takes the brightest channel m above the knee k to k + (1-k)(m-k) / (m-k + 1-k),
    and scales the others alike, which keeps the hue. `gain`, by luminance, and `gamma` are looked
    up by square root, for finer steps in the dark.
    """
    zero, top = np.float32(0), np.float32(STEPS)
    knee, room = np.float32(KNEE), np.float32(1 - KNEE)
    shares = np.float32(0.0593), np.float32(0.678), np.float32(0.2627)  # of luminance

    def mix(row: tuple[Any, ...], a: Any, b: Any, c: Any) -> Any:
        return row[0] * a + row[1] * b + row[2] * c

    def index(at: Any) -> Any:
        at = min(max(at, zero), top)
        return np.uint16(np.int32(at))

    def root_index(value: Any) -> Any:
        value = max(value, zero)
        return index(np.sqrt(value) * top)

    # Arithmetic and look-ups take turns over short runs: apart, the arithmetic is vectorised.
    target = np.empty(source.shape, np.uint8)
    at, bgr = np.empty((3, RUN), np.uint16), np.empty((3, RUN), np.float32)
    scales = np.empty(RUN, np.float32)
    for start in range(0, source.shape[1], RUN):
        run = slice(start, start + RUN)
        y, u, v = source[0][run], source[1][run], source[2][run]
        for channel, row in enumerate(to_signal):
            for i in range(len(y)):
                signal = mix(row, np.float32(y[i]), np.float32(u[i]), np.float32(v[i]))
                at[channel, i] = index(signal + row[3])
            for i in range(len(y)):
                bgr[channel, i] = light[at[channel, i]]
        for i in range(len(y)):
            at[0, i] = root_index(mix(shares, bgr[0, i], bgr[1, i], bgr[2, i]))
        for i in range(len(y)):
            scales[i] = gain[at[0, i]]
        for i in range(len(y)):
            b, g, r = bgr[0, i] * scales[i], bgr[1, i] * scales[i], bgr[2, i] * scales[i]
            b, g, r = mix(gamut[0], b, g, r), mix(gamut[1], b, g, r), mix(gamut[2], b, g, r)
            over = max(b, g, r, knee) - knee
            scale = (knee + room * over / (over + room)) / (over + knee)
            at[0, i] = root_index(b * scale)
            at[1, i] = root_index(g * scale)
            at[2, i] = root_index(r * scale)
        for channel in range(3):
            for i in range(len(y)):
                bgr[channel, i] = gamma[at[channel, i]]
        for channel, row in enumerate(to_yuv):
            plane = target[channel][run]
            for i in range(len(y)):
                plane[i] = np.int32(mix(row, bgr[0, i], bgr[1, i], bgr[2, i]) + row[3])
    return target
