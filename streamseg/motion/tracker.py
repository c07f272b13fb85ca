"""Following objects from mask to mask, through fragments, crossings and short occlusions."""

import math
from collections import defaultdict

import numpy as np
from scipy.optimize import linear_sum_assignment

from streamseg.arrays import Floats, Mask, Planes
from streamseg.motion import gestalt, template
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

PART_S = 0.2
"""How long a new track is watched before it is judged a part of its neighbour."""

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
        objects = [blob for blob in gestalt.join_near(spare) if blob.area >= self._min_area]
        placed = {track for tracks, _ in groups for track in tracks}
        groups += self._recover([t for t in self.tracks if t not in placed], objects, mask, planes)
        ended: set[Track] = set()
        for tracks, blob in groups:
            if len(tracks) > 1:
                tracks.sort(key=lambda track: (not track.confirmed, track.born_s))
                ended.update(parts := gestalt.surplus(tracks, blob))
                tracks = [track for track in tracks if track not in parts]
                tracks[0].reshaped = len(tracks) == 1 and any(part.confirmed for part in parts)
            if len(tracks) > 1:
                self._split(tracks, blob, mask, planes, step_s)
            else:
                self._see_alone(tracks[0], blob, mask, planes)
        ended.update(track for track in self.tracks if self._is_gone(track, mask))
        self._join_kin(ended)
        gone = [track for track in self.tracks if track in ended]
        self.tracks = [track for track in self.tracks if track not in ended]
        for blob in objects:
            self._start(blob, mask, planes)
        return gone

    def _group(self, blobs: list[Blob]) -> tuple[list[tuple[list[Track], Blob]], list[Blob]]:
        """Each blob, with its fragments, beside the tracks in it; and the blobs left over."""
        if not (blobs and self.tracks):
            return [], blobs
        boxes = np.array([track.box for track in self.tracks], float)
        overlap, of_track, of_blob = _overlaps(boxes, np.array(blobs, float))
        # A track that is only a guess must not take a blob from one that has been followed.
        standing = np.array([[1.0 if track.confirmed else 0.5] for track in self.tracks])
        worth = overlap * (overlap >= MIN_OVERLAP) * standing
        pairs = zip(*linear_sum_assignment(worth, maximize=True), strict=True)
        home = {int(t): int(b) for t, b in pairs if worth[t, b]}
        for t, b in enumerate(of_track.argmax(axis=1).tolist()):
            if t not in home and of_track[t, b] >= INSIDE:
                home[t] = b
        whole, spare = {b: blobs[b] for b in home.values()}, []
        for b, t in enumerate(of_blob.argmax(axis=0).tolist()):
            if b in whole:
                continue
            piece, track = blobs[b], self.tracks[t]
            if t in home and of_blob[t, b] >= INSIDE:
                if gestalt.is_fragment(piece, whole[home[t]], track):
                    whole[home[t]] = whole[home[t]].joined(piece)
                    continue
                track.reshaped |= piece.area > gestalt.MINOR * track.area
            spare.append(piece)
        members: dict[int, list[Track]] = defaultdict(list)
        for t, b in home.items():
            members[b].append(self.tracks[t])
        return [(tracks, whole[b]) for b, tracks in members.items()], spare

    def _start(self, blob: Blob, mask: Mask, planes: Planes) -> None:
        track = Track(blob, self._offset_s)
        track.kin = gestalt.find_kin(track, self.tracks)
        template.learn(track.template, planes, mask, *track.place, 1.0)
        self.tracks.append(track)

    def _join_kin(self, ended: set[Track]) -> None:
        """Add to `ended` the new tracks that turn out to be part of their neighbour."""
        for track in self.tracks:
            if not (kin := track.kin) or track in ended:
                continue
            if kin in ended or gestalt.have_parted(track, kin):
                track.kin = None
            elif (
                not track.confirmed
                and track.seen_s == kin.seen_s >= track.born_s + PART_S
                and gestalt.is_part(track, kin)
            ):
                kin.absorb(track)
                ended.add(track)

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
                x, y = blob.centre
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

    def _is_gone(self, track: Track, mask: Mask) -> bool:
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


def _within(centre: float, length: float, low: float, high: float) -> float:
    """The nearest centre at which a length lies inside the range, or covers it."""
    first, last = sorted((low + length / 2, high - length / 2))
    return min(max(centre, first), last)
