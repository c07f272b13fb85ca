"""Which pieces are one object, by proximity, similarity, common fate and closure."""

import math

from streamseg.motion import template
from streamseg.motion.blobs import UPRIGHT, Blob
from streamseg.motion.track import Track

NEAR, NEAR_ALIKE = 0.1, 0.3
"""Proximity: the widest gap within an object, as a share of its size; and the same between parts
that move and look alike."""

PARTED = 0.5
"""Two tracks with this much of their size between them are known to be two objects."""

GROWTH = 1.25
"""Closure: fragments may fill out an object's known outline, and not stretch it beyond this."""

SOLID = 0.4
"""Closure: the least share of its box that an object made of pieces fills."""

IN_LINE = 0.7
"""Continuity: the least share of the smaller half's width or height that the other spans."""

SAME_FATE = 0.4
"""Common fate: the most that two parts' velocities differ, as a share of speed plus size."""

SAME_COLOUR = 20.0
"""Similarity: the most that two parts' mean colours differ, in grey levels."""

MINOR = 0.3
"""A piece with under this share of another's area need not resemble it: a head, a bag."""

CROWDED_S = 1.0
"""How long tracks may share a blob that is much too small or too large for them."""


def join_near(blobs: list[Blob]) -> list[Blob]:
    """For blobs with no history, largest first: join each to one that it nearly touches."""
    objects: list[Blob] = []
    for blob in blobs:
        for index, body in enumerate(objects):
            if _could_be_one(body, blob, NEAR):
                objects[index] = body.joined(blob)
                break
        else:
            objects.append(blob)
    return objects


def is_fragment(piece: Blob, body: Blob, track: Track) -> bool:
    """Whether a piece inside a track's box belongs with the blob that continues the track."""
    whole = body.joined(piece)
    slack = (GROWTH - 1) * track.size
    return (
        whole.width <= max(track.outline[0] + slack, body.width, piece.width)
        and whole.height <= max(track.outline[1] + slack, body.height)
        and piece.gaps(body)[0] <= NEAR * max(track.width, track.height)
        and _line_up(body, piece)
    )


def find_kin(track: Track, others: list[Track]) -> Track | None:
    """The track beside which a new one appears, and of which it may be a part."""
    box = track.box
    nearest = min(others, key=lambda other: max(box.gaps(other.box)), default=None)
    return nearest if nearest and not have_parted(track, nearest) else None


def have_parted(first: Track, second: Track) -> bool:
    return max(first.box.gaps(second.box)) > PARTED * max(first.size, second.size)


def is_part(part: Track, body: Track) -> bool:
    """Whether a track that has never left another's side is a part of it, though not touching."""
    if not _share_fate(part, body):
        return False
    if template.colour_difference(part.template, body.template) < SAME_COLOUR:
        return _could_be_one(body.box, part.box, NEAR_ALIKE)
    smaller, larger = sorted((part.area, body.area))
    return smaller < MINOR * larger and _could_be_one(body.box, part.box, NEAR)


def surplus(tracks: list[Track], blob: Blob) -> list[Track]:
    """Of the tracks in one blob, eldest first, those that are not objects of their own."""
    largest = max(tracks, key=lambda track: track.area)
    parts = [track for track in tracks if _rides_on(track, largest)]
    tracks = [track for track in tracks if track not in parts]
    bodies = tracks[:1]
    is_outgrown = blob.area > 2 * sum(track.area for track in tracks)
    for track in tracks[1:]:
        has_no_room = blob.area < 0.65 * sum(body.area for body in (*bodies, track))
        is_own = any(track.box.stands_beside(body.box) for body in bodies) or (
            track.confirmed and not (track.kin in bodies and _share_fate(track, track.kin))
        )
        fits = track.shared_s < CROWDED_S or not (has_no_room or is_outgrown)
        (bodies if is_own and fits else parts).append(track)
    return parts


def _rides_on(part: Track, body: Track) -> bool:
    """A wheel or a window that was seen to move before the car's plain side was."""
    return (
        body.confirmed
        and part.area < MINOR * body.area
        and part.height < UPRIGHT * part.width
        and part.shared_s >= CROWDED_S / 2
        and _share_fate(part, body)
    )


def _could_be_one(body: Blob, piece: Blob, near: float) -> bool:
    if max(piece.gaps(body)) > near * max(body.height, math.sqrt(body.area)):
        return False
    whole = body.joined(piece)
    return whole.area > SOLID * whole.width * whole.height and _line_up(body, piece)


def _line_up(body: Blob, piece: Blob) -> bool:
    """Continuity: halves of one object lie in line, where two cars in a queue are staggered."""
    if min(body.area, piece.area) < MINOR * max(body.area, piece.area):
        return True
    across, down = piece.gaps(body)
    in_line = max(-across / min(body.width, piece.width), -down / min(body.height, piece.height))
    return in_line >= IN_LINE and not piece.stands_beside(body)


def _share_fate(first: Track, second: Track) -> bool:
    scale = max(math.hypot(first.vx, first.vy), math.hypot(second.vx, second.vy))
    scale += max(first.size, second.size)  # a second's worth: slow parts wobble
    return math.hypot(first.vx - second.vx, first.vy - second.vy) < SAME_FATE * scale
