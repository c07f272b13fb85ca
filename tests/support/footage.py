"""Rendered footage, and events made by hand."""

from streamseg import AnalysisSettings, Analyzer, Frame
from streamseg.demo.scene import Scene, crossing
from streamseg.events import MotionStarted, TrackEnded
from streamseg.run import Moment, Run

VISITS = Scene(
    "street",
    duration_s=17,
    actors=(
        crossing("red-coat", 5, 3.5, 0.62),
        crossing("blue-van", 9, 2.5, 0.85, leftward=True),
        crossing("red-coat", 12, 3.5, 0.62, leftward=True),
    ),
)
"""Empty for long enough that a worker can join it at a keyframe before anything happens."""


def analyze_images(images, fps=10, **settings):
    analyzer = Analyzer("test", AnalysisSettings.model_validate(settings))
    frames = (Frame.from_bgr(image, index=index, fps=fps) for index, image in enumerate(images))
    return [*map(analyzer.process, frames), analyzer.flush()]


def analyze_scene(scene, **settings):
    return analyze_images((frame.image for frame in scene.frames()), scene.fps, **settings)


def events_of(steps, prefix=""):
    return [event for step in steps for event in step.events if event.type.startswith(prefix)]


def iou(first, second):
    across = min(first[0] + first[2], second[0] + second[2]) - max(first[0], second[0])
    down = min(first[1] + first[3], second[1] + second[3]) - max(first[1], second[1])
    shared = max(across, 0) * max(down, 0)
    return shared / (first[2] * first[3] + second[2] * second[3] - shared)


def motion_event(frame, source="door", run="run"):
    return Run(run, source).event(MotionStarted, Moment(frame, frame / 10, None))


def track_ended(number, source="door", run="run"):
    fields = {"box": (1, 2, 3, 4), "start_frame": 0, "end_frame": 1, "duration_s": 0, "crops": []}
    at = Moment(number, 0.0, None)
    return Run(run, source).event(TrackEnded, at, track=f"{run}-{number}", **fields)
