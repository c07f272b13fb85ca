"""Frames in, events and pictures out. The library, the commands and the workers all call this."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TypeAlias

from pydantic import Field

from streamseg.appearance.description import Description
from streamseg.arrays import Image, Mask
from streamseg.events import ShotBoundary, ShotEnded, SourceTampered, make_id
from streamseg.motion.report import Report
from streamseg.motion.settings import MotionSettings
from streamseg.run import Moment, Run
from streamseg.settings import Polygon, Settings
from streamseg.shots.settings import ShotSettings
from streamseg.shots.shot import EndedShot
from streamseg.video.frame import Frame
from streamseg.video.picture import planes_to_bgr
from streamseg.video.settings import VideoSettings

ALGORITHM_VERSION = 1
"""Raise it when the same file and settings give other results, so that files are indexed anew."""

CAMERA_SHOT_S = 600.0
"""A camera's shot is closed at least this often, so that it keeps giving keyframes."""

Timer: TypeAlias = Callable[[str], AbstractContextManager[object]]
"""Given a stage's name, a context to run it in."""


class AnalysisSettings(Settings):
    video: VideoSettings = Field(default_factory=VideoSettings)
    motion: MotionSettings = Field(default_factory=MotionSettings)
    shots: ShotSettings = Field(default_factory=ShotSettings)
    privacy: tuple[Polygon, ...] = ()
    """Areas that are blanked before analysis, and so in every crop and keyframe."""

    def fingerprint(self) -> str:
        """Differs whenever the same file may give other results."""
        chosen = self.model_dump_json(
            include=set(AnalysisSettings.model_fields), exclude_defaults=True
        )
        return make_id(ALGORITHM_VERSION, chosen)


@dataclass(slots=True)
class Step(Report):
    """The outcome of one frame, or of the flush after the last."""

    keyframes: dict[str, list[Image]] = field(default_factory=dict)
    """By the id of their `shot.ended` event: that of `key_frame`, then the rest in frame order."""
    descriptions: dict[str, Description] = field(default_factory=dict)
    """What search finds a shot by, under the same id."""
    frame: Frame | None = None
    """With its private areas blanked."""
    mask: Mask | None = None
    """The frame's foreground, at the size of its planes; `None` with motion off."""


class Analyzer:
    """Analyses one video or one connection to a camera: `process` each frame, then `flush`."""

    def __init__(
        self,
        source: str | Run = "video",
        settings: AnalysisSettings | None = None,
        *,
        live: bool = False,
        timer: Timer = nullcontext,
    ) -> None:
        """`source` names the events' source and seeds their ids. `live` marks a camera."""
        self.run = source if isinstance(source, Run) else Run(make_id(source), source)
        self._settings = settings = settings or AnalysisSettings()
        self._timer = timer
        self._last: Frame | None = None
        self._shots, self._motion = None, None
        # Imported here so that a process loads Numba and SciPy only for the stages that it runs.
        if settings.shots.enabled:
            from streamseg.shots.detector import ShotDetector

            self._shots = ShotDetector(settings.shots, max_shot_s=CAMERA_SHOT_S if live else None)
        if settings.motion.enabled:
            from streamseg.motion.detector import MotionDetector

            self._motion = MotionDetector(self.run, settings.motion, live=live)

    def process(self, frame: Frame) -> Step:
        last = self._last
        if last and not (frame.index > last.index and frame.offset_s > last.offset_s):
            raise ValueError(
                f"frames must come in order: got frame {frame.index} at {frame.offset_s} s "
                f"after frame {last.index} at {last.offset_s} s"
            )
        if self._settings.privacy:
            frame = frame.hiding(self._settings.privacy)
        self._last = frame
        step = Step(frame=frame)
        with self._timer("shrink"):
            frame.planes  # noqa: B018 - made here so that it is timed here
        if self._motion:
            with self._timer("foreground"):
                step.mask = self._motion.subtract(frame, step)
            with self._timer("tracks"):
                self._motion.objects.process(frame, step.mask, step)
        if self._shots:
            with self._timer("shots"):
                for ended in self._shots.process(frame):
                    self._end_shot(ended, frame, step)
        return step

    def overlap(self, frames: Iterable[Frame]) -> Iterator[Step]:
        """Follow objects through a neighbouring file of the same camera, as far as is needed.

        Call it before the first frame, with negative offsets, or after the last. A track belongs
        to the file in which it begins, so the analyses of both files together report it once.
        """
        if self._motion is None:
            return
        objects = self._motion.objects
        for frame in frames:
            if self._last:
                objects.end_s = self._last.offset_s + self._last.duration_s / 2
            if self._last and not objects.is_following:
                return
            step, frame = Step(), frame.hiding(self._settings.privacy)
            objects.process(frame, self._motion.subtract(frame, step), step)
            step.events = [e for e in step.events if not isinstance(e, SourceTampered)]
            yield step

    def flush(self) -> Step:
        """End the open tracks and the open shot."""
        step = Step()
        if self._shots and self._last:
            for ended in self._shots.flush():
                self._end_shot(ended, self._last, step)
        if self._motion:
            self._motion.objects.flush(step)
        return step

    def _end_shot(self, ended: EndedShot, now: Frame, step: Step) -> None:
        shot = ended.shot
        time = now.time and now.time + timedelta(seconds=shot.end_s - now.offset_s)
        at = Moment(shot.end_frame, shot.end_s, time)
        event = self.run.event(ShotEnded, at, **dict(shot))
        step.events.append(event)
        step.keyframes[event.id] = [
            planes_to_bgr(planes, now.picture.matrix) for planes in ended.keyframes.values()
        ]
        step.descriptions[event.id] = ended.description
        if ended.boundary:
            step.events.append(self.run.event(ShotBoundary, at, transition=ended.boundary))
            if self._motion:
                self._motion.new_shot(shot.end_s, ended.boundary, step)
