"""Finding a keyframe to start from, and the frames before it, without decoding them."""

import math
from bisect import bisect_left
from dataclasses import dataclass

from streamseg.video.demuxer import Demuxer
from streamseg.video.sequence import Sequence

REORDER_PACKETS = 32
"""No frame is stored further than this from its place on screen: twice H.264's limit."""

# Others, such as MPEG-4 part 2 and VP8, have packets that show nothing.
_FRAME_PER_PACKET = {"h264", "hevc", "mpeg2video", "vp9", "libdav1d", "ffv1", "png"}
_FIELD_PER_PACKET = {"h264", "hevc"}  # when interlaced, they may be stored so
_PROGRESSIVE = 1  # the highest of FFmpeg's field orders that is not interlaced


@dataclass(frozen=True, slots=True)
class Shortcut:
    packets: int
    """How many come before the keyframe."""
    key_stamp: float
    stamps: list[float]
    """Of the frames that show before the keyframe, in order."""


def find_shortcut(
    source: Demuxer | Sequence, start_s: float, step_s: float, *, counted: bool
) -> Shortcut | None:
    """The last keyframe up to `start_s` before which each packet is sure to be one frame.

    `counted` says that frames are timed by their number, not their stamps. Uses `source` up.
    """
    codec = source.codec
    if not (codec.name in _FRAME_PER_PACKET or codec.codec.intra_only):
        return None
    if codec.name in _FIELD_PER_PACKET and codec.field_order > _PROGRESSIVE:
        return None
    shown, keyframes = _survey(source, start_s, step_s, counted)
    stamps = sorted(shown)
    if codec.has_b_frames and stamps == shown:
        return None  # AVI: these are the times of decoding
    for packets, stamp in reversed(keyframes):
        index = bisect_left(stamps, stamp)
        if index and (index * step_s if counted else stamp - stamps[0]) <= start_s:
            return Shortcut(packets, stamp, stamps[:index])
    return None


def _survey(
    source: Demuxer | Sequence, start_s: float, step_s: float, counted: bool
) -> tuple[list[float], list[tuple[int, float]]]:
    """The stamps in stored order, and each keyframe's packet number and stamp.

    Ends soon after `start_s`, or at the first sign that decoding would give something else.
    """
    shown: dict[float, None] = {}
    keyframes: list[tuple[int, float]] = []
    latest, beyond = -math.inf, 0
    for number, packet in enumerate(source):
        if packet.pts is None or packet.is_corrupt or not (keyframes or packet.is_keyframe):
            break
        stamp = packet.pts * source.header.tick_s
        if packet.is_keyframe:
            keyframes.append((number, stamp))
        if packet.is_discard:  # cut off by an edit list
            continue
        if stamp in shown or stamp < max(keyframes[0][1], latest - REORDER_PACKETS * step_s):
            break
        shown[stamp], latest = None, max(latest, stamp)
        beyond += (len(shown) * step_s if counted else stamp - next(iter(shown))) > start_s
        if beyond > REORDER_PACKETS:
            break
    else:
        return list(shown), keyframes
    return list(shown), [key for key in keyframes if key[0] <= number - REORDER_PACKETS]
