"""One track as users hear of it: from first sight to its events, boxes and crops."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import TypeVar

from streamseg.arrays import Box, Mask, Size
from streamseg.events import (
    CropPlace,
    Event,
    LineCrossed,
    TrackEnded,
    TrackEvent,
    TrackStarted,
    TrackStationary,
    ZoneEntered,
    ZoneLeft,
)
from streamseg.motion.blobs import Blob
from streamseg.motion.crops import BestCrops
from streamseg.motion.places import Crossed, Entered, Left, Places
from streamseg.motion.report import Report, Sighting
from streamseg.motion.settings import MotionSettings
from streamseg.motion.track import YOUNG_S, Track
from streamseg.run import Moment, Run
from streamseg.video.frame import Frame

Doubts = Callable[[Blob], bool]
"""Whether the foreground in a box may be only light, or the camera's own movement."""

_Event = TypeVar("_Event", bound=TrackEvent)

TRAVEL = 0.5
"""In its own sizes, how far an object must go to become a track: leaves and glare go nowhere."""

MAX_TRAVEL = 0.05
"""The most that is asked of a large object, in widths of the picture."""

SEEN_SHARE = 0.6
"""Of the frames since its first, in how many it must have been seen: noise comes and goes."""

STILL = 0.25
"""In its own sizes, how far a stationary object may sway. It moves on at twice that."""

GROWTH, GROWTH_S = 1.5, 2.0
"""One that comes straight at the camera goes nowhere either. It is an object once it has grown by
this factor, over at least this long."""

HISTORY_S = 10.0
"""How long sightings are remembered beyond `min_duration_s`: until the track is confirmed, and in
case a shot boundary is."""

SPOILT = 0.2
"""The worth of a crop in which the object is cut off or touches another."""


class Story:
    def __init__(self, run: Run, settings: MotionSettings, picture: Size) -> None:
        self.number = 0
        """Zero until the track is confirmed."""
        self.stationary = False
        self._run, self._settings, self._picture = run, settings, picture
        self._untold: deque[tuple[Moment, Box]] = deque()
        self._told: deque[tuple[Moment, Box]] = deque()
        self._crops = BestCrops()
        self._places = Places(settings) if settings.zones or settings.lines else None
        self._rest: tuple[Blob, float, float] | None = None  # box, size and since when
        self._first_size = 1.0, 1.0
        self._frames = 0
        self.first: Moment
        self.last: Moment
        self._box: Box

    def follow(
        self,
        track: Track,
        frame: Frame,
        mask: Mask,
        numbers: Iterator[int],
        report: Report,
        doubts: Doubts,
    ) -> None:
        self._frames += 1
        if track.seen_s < frame.offset_s:
            return
        box = _full_box(track, mask, self._picture)
        self._untold.append((frame.moment, box))
        for history in (self._untold, self._told):
            oldest_s = frame.offset_s - HISTORY_S - self._settings.min_duration_s
            while len(history) > 1 and history[0][0].offset_s < oldest_s:
                history.popleft()
        if track.seen_s - track.born_s <= YOUNG_S:
            self._first_size = track.width, track.height
        if not self.number and self._is_real(track, mask) and not doubts(track.box):
            track.confirmed, self.number = True, next(numbers)
            self.first, self._box = self.last, _ = self._untold[0]
            report.events.append(self._event(TrackStarted))
        if self.number or track.sightings > 1:
            self._crops.offer(frame, mask, box, track.area * (1 if track.whole else SPOILT))
        if self.number:
            while self._untold:
                self._tell(*self._untold.popleft(), report)
            self._check_rest(track, mask, report)

    def end(self, report: Report, before_s: float = math.inf) -> None:
        """What was seen from `before_s` on belongs to another shot, and is left out."""
        if not self.number:
            return
        earlier = (told for told in reversed(self._told) if told[0].offset_s < before_s)
        self.last, self._box = next(earlier, self._told[0])
        if self._places:
            report.events += map(self._place_event, self._places.vanish(self.last.offset_s))
        crops = self._crops.until(self.last.frame)
        event = self._event(
            TrackEnded,
            start_frame=self.first.frame,
            end_frame=self.last.frame + 1,
            duration_s=self.last.offset_s - self.first.offset_s,
            crops=[CropPlace(frame=crop.frame, box=crop.box) for crop in crops],
        )
        report.events.append(event)
        report.crops[event.id] = crops

    def _is_real(self, track: Track, mask: Mask) -> bool:
        travelled = track.box.travel_from(track.first_box, _size_of(mask))
        age_s = track.seen_s - track.born_s
        growth = min(track.width / self._first_size[0], track.height / self._first_size[1])
        has_loomed = age_s >= GROWTH_S and growth >= GROWTH and track.whole
        return (
            age_s >= self._settings.min_duration_s - 1e-6
            and track.sightings >= SEEN_SHARE * self._frames
            and (has_loomed or travelled >= min(TRAVEL * track.size, MAX_TRAVEL * mask.shape[1]))
        )

    def _tell(self, at: Moment, box: Box, report: Report) -> None:
        gap = at.frame - self.last.frame
        for step in range(1, gap):
            left, top, width, height = (
                round(old + (new - old) * step / gap)
                for old, new in zip(self._box, box, strict=True)
            )
            between = left, top, width, height
            report.sightings.append(Sighting(self.last.frame + step, self.number, between))
        report.sightings.append(Sighting(at.frame, self.number, box))
        self.last, self._box = at, box
        self._told.append((at, box))
        if self._places:
            foot = (box[0] + box[2] / 2) / self._picture[0], (box[1] + box[3]) / self._picture[1]
            report.events += map(self._place_event, self._places.move(foot, at.offset_s))

    def _check_rest(self, track: Track, mask: Mask, report: Report) -> None:
        box = track.box
        rest, size, since_s = self._rest or (box, 0.0, track.seen_s)
        if self.stationary and track.size < size:  # it may only be fading into the background
            moved = box.travel_from(rest, _size_of(mask))
        else:
            moved = math.hypot(math.dist(box.centre, rest.centre), track.size - size)
        if moved > STILL * max(track.size, size) * (1 + self.stationary):
            self._rest, self.stationary = (box, track.size, track.seen_s), False
        elif not self.stationary and track.seen_s - since_s >= self._settings.stationary_s:
            self.stationary = True
            report.events.append(self._event(TrackStationary))

    def _place_event(self, change: Entered | Left | Crossed) -> Event:
        if isinstance(change, Crossed):
            direction = "right" if change.rightward else "left"
            return self._event(LineCrossed, change.line, line=change.line, direction=direction)
        if isinstance(change, Left):
            return self._event(ZoneLeft, change.zone, zone=change.zone, dwell_s=change.dwell_s)
        return self._event(ZoneEntered, change.zone, zone=change.zone)

    def _event(self, kind: type[_Event], place: str = "", **fields: object) -> _Event:
        track = f"{self._run.id}-{self.number}"
        return self._run.event(
            kind, self.last, (track, place), track=track, box=self._box, **fields
        )


def _size_of(mask: Mask) -> Size:
    return mask.shape[1], mask.shape[0]


def _full_box(track: Track, mask: Mask, picture: Size) -> Box:
    across, down = picture[0] / mask.shape[1], picture[1] / mask.shape[0]
    box = track.box
    left = min(max(round(box.left * across), 0), picture[0] - 1)
    top = min(max(round(box.top * down), 0), picture[1] - 1)
    right = min(max(round(box.right * across), left + 1), picture[0])
    bottom = min(max(round(box.bottom * down), top + 1), picture[1])
    return left, top, right - left, bottom - top
