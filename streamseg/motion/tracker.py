"""Following objects from mask to mask, through fragments, crossings and short occlusions."""

import math
from collections import defaultdict

import numpy as np
from scipy.optimize import linear_sum_assignment

from streamseg.arrays import Floats, Mask, Planes, kernel
from streamseg.motion import gestalt, template
from streamseg.motion.blobs import Blob, find_blobs
from streamseg.motion.smoothing import rate
from streamseg.motion.track import Track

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

_Group = tuple[list[Track], Blob]
"""A blob and the tracks in it."""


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
        ended = self._recover(groups, objects, mask, planes)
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

    def _group(self, blobs: list[Blob]) -> tuple[list[_Group], list[Blob]]:
        """Each blob, with its fragments, beside the tracks in it; and the blobs left over."""
        if not (blobs and self.tracks):
            return [], blobs
        places = [n for track in self.tracks for n in (*track.place, track.confirmed)]
        corners = [n for blob in blobs for n in blob[:4]]
        worth, of_track, of_blob = _overlaps(np.array(places, float), np.array(corners, float))
        rows, columns = linear_sum_assignment(worth, maximize=True)
        home = {t: b for t, b in zip(rows.tolist(), columns.tolist(), strict=True) if worth[t, b]}
        for t in range(len(self.tracks)):
            if t not in home and of_track[t, b := int(of_track[t].argmax())] >= INSIDE:
                home[t] = b
        whole, spare = {b: blobs[b] for b in home.values()}, []
        for b, piece in enumerate(blobs):
            if b in whole:
                continue
            track = self.tracks[t := int(of_blob[:, b].argmax())]
            if t in home and of_blob[t, b] >= INSIDE / 2:
                if gestalt.is_fragment(piece, whole[home[t]], track):
                    whole[home[t]] = whole[home[t]].joined(piece)
                    continue
                track.reshaped |= (
                    bool(of_blob[t, b] >= INSIDE) and piece.area > gestalt.MINOR * track.area
                )
            spare.append(piece)
        members: dict[int, list[Track]] = defaultdict(list)
        for t, b in home.items():
            members[b].append(self.tracks[t])
        return [(tracks, whole[b]) for b, tracks in members.items()], spare

    def _start(self, blob: Blob, mask: Mask, planes: Planes) -> None:
        track = Track(blob, self._offset_s)
        track.kin = gestalt.find_kin(track, self.tracks)
        if track.kin and max(track.box.gaps(track.kin.box)) < 0:  # it has split off
            track.vx, track.vy = track.kin.vx, track.kin.vy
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
        self, groups: list[_Group], objects: list[Blob], mask: Mask, planes: Planes
    ) -> set[Track]:
        """Continuity and similarity: move to `groups` the `objects` that are a lost track.

        An object comes out from behind something bit by bit, and may by then have a new track
        of its own. Those are replaced, and returned.
        """
        placed = {track for tracks, _ in groups for track in tracks}
        lost = [track for track in self.tracks if track not in placed]
        candidates = [g for g in groups if len(g[0]) == 1 and not g[0][0].confirmed]
        candidates += [([], blob) for blob in objects]
        if not (lost and candidates):
            return set()
        worth = np.array(
            [[self._likeness(t, group, mask, planes) for group in candidates] for t in lost]
        )
        replaced: set[Track] = set()
        for t, c in zip(*linear_sum_assignment(worth, maximize=True), strict=True):
            if worth[t, c]:
                tracks, blob = candidates[c]
                if not tracks:
                    objects.remove(blob)
                    groups.append(candidates[c])
                replaced.update(tracks)
                tracks[:] = [lost[t]]
        return replaced

    def _likeness(self, lost: Track, group: _Group, mask: Mask, planes: Planes) -> float:
        """Zero unless the group's blob may be the lost track."""
        holders, blob = group
        if holders and not (lost.confirmed and holders[0].born_s > lost.seen_s):
            return 0
        speed = MAX_SPEED if lost.sightings == 1 else 1.0
        reach = lost.size * (1 + speed * (self._offset_s - lost.seen_s))
        x, y = blob.centre
        distance = math.hypot(x - lost.x, y - lost.y) / reach
        if distance >= 1 or not 1 / 3 < blob.area / lost.area < 3:
            return 0
        width, height = max(lost.width, blob.width), max(lost.height, blob.height)
        look = template.locate(
            lost.template, planes, mask, x, y, float(width), float(height), lost.size / 4
        )[2]
        return look + 1 - distance + lost.confirmed if look > SAME_LOOK else 0

    def _see_alone(self, track: Track, blob: Blob, mask: Mask, planes: Planes) -> None:
        weight = max(rate(self._offset_s - track.seen_s, APPEARANCE_S), 1 / (track.sightings + 1))
        # The look of a half-hidden object is not worth much; that of its former self, nothing.
        weight = 1.0 if track.reshaped else weight * min(blob.area / track.area, 1) ** 4
        track.see_alone(blob, self._offset_s, (mask.shape[1], mask.shape[0]))
        template.learn(track.template, planes, mask, *track.place, max(weight, 1e-3))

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


@kernel
def _overlaps(tracks: Floats, blobs: Floats) -> tuple[Floats, Floats, Floats]:
    """For every pair of boxes: its worth, and its intersection over the track and over the blob.

    The worth is the intersection over the union, halved for a track that is not confirmed, which
    must not take a blob from one that is. Tracks are runs of centre x, centre y, width, height and
    confirmed; blobs of left, top, right and bottom.
    """
    shape = tracks.size // 5, blobs.size // 4
    worth, of_track, of_blob = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    for t in range(shape[0]):
        x, y, width, height, confirmed = tracks[5 * t : 5 * t + 5]
        for b in range(shape[1]):
            left, top, right, bottom = blobs[4 * b : 4 * b + 4]
            across = min(x + width / 2, right) - max(x - width / 2, left)
            down = min(y + height / 2, bottom) - max(y - height / 2, top)
            if across > 0 and down > 0:
                shared, area = across * down, (right - left) * (bottom - top)
                of_track[t, b], of_blob[t, b] = shared / (width * height), shared / area
                overlap = shared / (width * height + area - shared)
                worth[t, b] = overlap * (1 + confirmed) / 2 if overlap >= MIN_OVERLAP else 0
    return worth, of_track, of_blob


def _within(centre: float, length: float, low: float, high: float) -> float:
    """The nearest centre at which a length lies inside the range, or covers it."""
    first, last = sorted((low + length / 2, high - length / 2))
    return min(max(centre, first), last)
