"""Masks in; the events, boxes and crops of every object out."""

import itertools
import math
from collections.abc import Iterable

from streamseg.arrays import Mask
from streamseg.events import MotionEnded, MotionStarted
from streamseg.motion.report import Report
from streamseg.motion.settings import MotionSettings
from streamseg.motion.story import Doubts, Story
from streamseg.motion.track import Track
from streamseg.motion.tracker import Tracker
from streamseg.run import Moment, Run
from streamseg.video.frame import Frame

QUIET_S = 2.0
"""Motion ends when nothing has moved for this long, so that a pause does not split it."""

HANDOVER_S = 60.0
"""A track is followed into the next file of a recording for this long, or until it is stationary.
Then both files' analyses let it go, and the later one takes it up afresh."""


class Objects:
    def __init__(self, run: Run, settings: MotionSettings, doubts: Doubts) -> None:
        self.end_s = math.inf
        """Tracks that begin from here on, or before zero, are another file's to report."""
        self._run, self._settings, self._doubts = run, settings, doubts
        self._tracker: Tracker | None = None
        self._stories: dict[Track, Story] = {}
        self._numbers = itertools.count(1)
        self._motion: tuple[Moment, Moment] | None = None  # its start and its latest sign

    @property
    def is_following(self) -> bool:
        return any(map(self._is_own, self._stories))

    def process(self, frame: Frame, mask: Mask, report: Report) -> None:
        if self._tracker is None:
            self._tracker = Tracker(min_area=self._settings.min_size**2 * mask.size)
        self._end(self._tracker.update(mask, frame.planes, frame.offset_s), report)
        news = len(report.events)
        for track in self._tracker.tracks:
            if track not in self._stories:
                self._stories[track] = Story(self._run, self._settings, frame.picture.size)
            own = self._is_own(track)
            numbers, told = (self._numbers, report) if own else (itertools.repeat(-1), Report())
            self._stories[track].follow(track, frame, mask, numbers, told, self._doubts)
        for join_s in (0.0, self.end_s):
            self._hand_over(join_s, frame.offset_s, report)

        now = frame.moment
        moving = [s for s in self._stories.values() if s.number > 0 and not s.stationary]
        if any(story.last == now for story in moving):
            if self._motion is None:
                report.events.insert(news, self._run.event(MotionStarted, now))
            self._motion = self._motion[0] if self._motion else now, now
        elif self._motion and not moving and now.offset_s - self._motion[1].offset_s >= QUIET_S:
            self._end_motion(report)

    def end_before(self, offset_s: float, report: Report) -> None:
        """End the tracks that began before a shot boundary."""
        self._drop([track for track in self._stories if track.born_s < offset_s], report, offset_s)

    def flush(self, report: Report) -> None:
        """End everything that is open. The next frame may have any size."""
        self._end(list(self._stories), report)
        self._end_motion(report)
        self._tracker = None

    def _is_own(self, track: Track) -> bool:
        return 0 <= track.born_s < self.end_s

    def _hand_over(self, join_s: float, now_s: float, report: Report) -> None:
        if now_s < join_s:
            return
        is_late = now_s >= join_s + HANDOVER_S
        earlier = ((t, story) for t, story in self._stories.items() if t.born_s < join_s)
        self._drop([track for track, story in earlier if is_late or story.stationary], report)

    def _drop(self, tracks: list[Track], report: Report, before_s: float = math.inf) -> None:
        if tracks and self._tracker:
            self._tracker.tracks = [track for track in self._tracker.tracks if track not in tracks]
            self._end(tracks, report, before_s)

    def _end(self, tracks: Iterable[Track], report: Report, before_s: float = math.inf) -> None:
        for track in tracks:
            self._stories.pop(track).end(report if self._is_own(track) else Report(), before_s)

    def _end_motion(self, report: Report) -> None:
        if self._motion:
            start, last = self._motion
            duration_s = last.offset_s - start.offset_s
            report.events.append(self._run.event(MotionEnded, last, duration_s=duration_s))
        self._motion = None
