"""Following objects from mask to mask, through fragments, crossings and short occlusions."""

import math
from collections import defaultdict

import numpy as np
from scipy.optimize import linear_sum_assignment

from streamseg.arrays import Floats, Mask, Planes
from streamseg.motion import template
from streamseg.motion.blobs import Blob, find_blobs
from streamseg.motion.track import Track, rate

LOST_S = 2.0
"""How long a confirmed track waits to be seen again: a walk behind a post or a parked car."""

TENTATIVE_LOST_S = 0.25
"""The same before it is confirmed, when it is probably noise."""

MIN_OVERLAP = 0.1
"""Intersection over union from which a blob may continue a track."""

INSIDE = 0.5
"""The share of one box within another that makes it a part of it."""

FRAGMENT_AREA = 0.25
"""The least fragment, as a share of the least object."""

FRAGMENT_GAP = 0.15
"""Proximity: the widest gap within an object, as a share of its longer side."""

APPEARANCE_S = 0.6
"""Time constant of a template."""

SAME_LOOK = 0.3
"""The template match from which a blob may be a track that was lost."""

MAX_SPEED = 8.0
"""In sizes a second: how far to look for an object whose velocity is not yet known."""


class Tracker:
    def __init__(self, min_area: float) -> None:
        """Objects under `min_area` pixels start no track."""
        self.tracks: list[Track] = []
        self._min_area = min_area
        self._offset_s = 0.0

    def update(self, mask: Mask, planes: Planes, offset_s: float) -> list[Track]:
        """Bring `tracks` up to this frame, and return those that it ends."""
        step_s, self._offset_s = offset_s - self._offset_s, offset_s
        blobs = find_blobs(mask, FRAGMENT_AREA * self._min_area)
        for track in self.tracks:
            track.predict(step_s)
        groups, spare = self._group(blobs)
        objects = [blob for blob in _join_near(spare) if blob.area >= self._min_area]
        placed = {track for tracks, _ in groups for track in tracks}
        groups += self._recover([t for t in self.tracks if t not in placed], objects, mask, planes)
        merged: list[Track] = []
        for tracks, blob in groups:
            merged += _merge_parts(tracks, blob)
            if len(tracks) == 1:
                self._see_alone(tracks[0], blob, mask, planes)
            else:
                self._split(tracks, blob, mask, planes, step_s)
        for blob in objects:
            self.tracks.append(track := Track(blob, offset_s))
            template.learn(track.template, planes, mask, *track.place, 1.0)
        ended = [t for t in self.tracks if t in merged or self._is_gone(t, mask, step_s)]
        self.tracks = [track for track in self.tracks if track not in ended]
        return ended

    def _group(self, blobs: list[Blob]) -> tuple[list[tuple[list[Track], Blob]], list[Blob]]:
        """Each blob, with its fragments, beside the tracks in it; and the blobs left over."""
        if not (blobs and self.tracks):
            return [], blobs
        boxes = [track.box for track in self.tracks]
        overlap, of_track, of_blob = _overlaps(np.array(boxes), np.array(blobs))
        # A track that is only a guess must not take a blob from one that has been followed.
        standing = np.array([[1.0 if track.confirmed else 0.5] for track in self.tracks])
        worth = np.where(overlap >= MIN_OVERLAP, overlap * standing, 0)
        members: dict[int, list[int]] = defaultdict(list)
        for t, b in zip(*linear_sum_assignment(worth, maximize=True), strict=True):
            if worth[t, b]:
                members[b].append(t)
        home = {t: b for b, (t,) in members.items()}
        for t, b in enumerate(of_track.argmax(axis=1).tolist()):
            if t not in home and of_track[t, b] >= INSIDE:
                members[b].append(t)
                home[t] = b
        whole, spare = {b: blobs[b] for b in members}, []
        for b, t in enumerate(of_blob.argmax(axis=0).tolist()):
            if b in members:
                continue
            if (
                t in home
                and of_blob[t, b] >= INSIDE
                and _is_fragment(blobs[b], whole[home[t]], boxes[t])
            ):
                whole[home[t]] = whole[home[t]].joined(blobs[b])
            else:
                spare.append(blobs[b])
                if (
                    t in home
                    and of_blob[t, b] >= INSIDE
                    and blobs[b].area > 0.3 * self.tracks[t].area
                ):
                    self.tracks[t].divided = True
        return [([self.tracks[t] for t in ts], whole[b]) for b, ts in members.items()], spare

    def _recover(
        self, lost: list[Track], objects: list[Blob], mask: Mask, planes: Planes
    ) -> list[tuple[list[Track], Blob]]:
        """Continuity and similarity: take from `objects` those that are a lost track."""
        if not (lost and objects):
            return []
        worth = np.zeros((len(lost), len(objects)))
        for t, track in enumerate(lost):
            unseen_s = self._offset_s - track.seen_s
            speed = MAX_SPEED if track.sightings == 1 else 1.0
            reach = track.size * (1 + speed * unseen_s)
            for b, blob in enumerate(objects):
                x, y = (blob.left + blob.right) / 2, (blob.top + blob.bottom) / 2
                distance = math.hypot(x - track.x, y - track.y) / reach
                if distance < 1 and 1 / 3 < blob.area / track.area < 3:
                    place = x, y, float(blob.width), float(blob.height)
                    look = template.match(track.template, planes, mask, *place)
                    worth[t, b] = (look > SAME_LOOK) * (look + 1 - distance + track.confirmed)
        pairs = zip(*linear_sum_assignment(worth, maximize=True), strict=True)
        found = [([lost[t]], objects[b]) for t, b in pairs if worth[t, b]]
        for _, blob in found:
            objects.remove(blob)
        return found

    def _see_alone(self, track: Track, blob: Blob, mask: Mask, planes: Planes) -> None:
        weight = max(rate(self._offset_s - track.seen_s, APPEARANCE_S), 1 / (track.sightings + 1))
        track.see_alone(blob, self._offset_s, (mask.shape[1], mask.shape[0]))
        template.learn(track.template, planes, mask, *track.place, weight)

    def _split(
        self, tracks: list[Track], blob: Blob, mask: Mask, planes: Planes, step_s: float
    ) -> None:
        """Find each track in the blob by its look, nearest to the camera first."""
        free = mask.copy()
        for track in sorted(tracks, key=lambda track: -track.box.bottom):
            reach = track.size * min(0.15 + step_s, 0.5)
            x, y, look = template.locate(track.template, planes, free, *track.place, reach)
            x = _within(x, track.width, blob.left, blob.right)
            y = _within(y, track.height, blob.top, blob.bottom)
            track.see_shared(x, y, self._offset_s, min(max(look, 0), 1))
            template.take(track.template, free, *track.place)

    def _is_gone(self, track: Track, mask: Mask, step_s: float) -> bool:
        unseen_s = self._offset_s - track.seen_s
        if not unseen_s:
            return False
        outside = not (0 <= track.x < mask.shape[1] and 0 <= track.y < mask.shape[0])
        return outside or unseen_s > (LOST_S if track.confirmed else TENTATIVE_LOST_S)


def _overlaps(tracks: Floats, blobs: Floats) -> tuple[Floats, Floats, Floats]:
    """For every pair of boxes, their intersection over the union, the track and the blob."""
    first, second = tracks[:, None, :4], blobs[None, :, :4]
    sides = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(
        first[..., :2], second[..., :2]
    )
    shared = np.maximum(sides, 0).prod(axis=2)
    track_area, blob_area = ((b[..., 2:] - b[..., :2]).prod(axis=2) for b in (first, second))
    return shared / (track_area + blob_area - shared), shared / track_area, shared / blob_area


def _is_fragment(piece: Blob, body: Blob, expected: Blob) -> bool:
    across, _ = piece.gaps(body)
    return across <= FRAGMENT_GAP * max(
        expected.width, expected.height
    ) and not piece.stands_beside(body)


def _join_near(blobs: list[Blob]) -> list[Blob]:
    """Proximity and closure: join each blob to a larger one that it nearly touches."""
    objects: list[Blob] = []
    for blob in blobs:
        for index, body in enumerate(objects):
            near = max(blob.gaps(body)) <= FRAGMENT_GAP * max(body.width, body.height)
            if near and not blob.stands_beside(body):
                objects[index] = body.joined(blob)
                break
        else:
            objects.append(blob)
    return objects


def _merge_parts(tracks: list[Track], blob: Blob) -> list[Track]:
    """Take from `tracks` those that the blob has no room for."""
    if len(tracks) == 1:
        return []
    tracks.sort(key=lambda track: (not track.confirmed, track.born_s))
    parts = [
        track
        for index, track in enumerate(tracks[1:], 1)
        if not (track.confirmed or track.box.stands_beside(tracks[0].box))
        or (track.shared_s > 1.5 and blob.area < 0.65 * sum(t.area for t in tracks[: index + 1]))
    ]
    tracks[:] = [track for track in tracks if track not in parts]
    return parts


def _within(centre: float, length: float, low: float, high: float) -> float:
    """The nearest centre at which a length lies inside the range, or covers it."""
    first, last = sorted((low + length / 2, high - length / 2))
    return min(max(centre, first), last)
