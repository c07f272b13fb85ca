"""The frame loop of a stream worker, for cameras and files alike."""

from collections.abc import Callable, Iterable, Iterator

from streamseg.analyzer import AnalysisSettings, Analyzer, Step
from streamseg.bus.entries import Attached, EncodedCrop, crops_entry, event_entry
from streamseg.bus.protocol import Entry
from streamseg.events import Event, TrackEnded
from streamseg.run import Moment, Run
from streamseg.service.metrics import StreamMetrics
from streamseg.video.frame import Frame
from streamseg.video.images import encode_jpeg, encode_mask

Send = Callable[[list[Entry]], None]


class Pipeline:
    """Analyses the frames of one run, publishes what they show, and counts it all."""

    def __init__(
        self,
        run: Run,
        settings: AnalysisSettings,
        send: Send,
        metrics: StreamMetrics,
        *,
        label: str,
        live: bool,
    ) -> None:
        """`label` stands for the source in metrics."""
        self.run = run
        self.at = Moment(0, 0.0, None)
        """The latest frame decoded."""
        self._send, self._metrics = send, metrics
        self._analyzer = Analyzer(run, settings, live=live, timer=metrics.stage)
        self._decoded = metrics.decoded.labels(label)
        self._analyzed = metrics.analyzed.labels(label)
        self._crops = metrics.crops.labels(label)

    def decode(self, source: Iterable[Frame]) -> Iterator[Frame]:
        frames = iter(source)
        while True:
            with self._metrics.stage("decode"):
                frame = next(frames, None)
            if frame is None:
                return
            self._decoded.inc()
            self.at = frame.moment
            yield frame

    def process(self, frame: Frame) -> None:
        self._publish(self._analyzer.process(frame))
        self._analyzed.inc()

    def overlap(self, frames: Iterable[Frame]) -> None:
        for step in self._analyzer.overlap(frames):
            self._publish(step)

    def flush(self) -> None:
        self._publish(self._analyzer.flush())

    def announce(self, event: Event) -> None:
        self._publish(Step(events=[event]))

    def _publish(self, step: Step) -> None:
        if not step.events:
            return
        with self._metrics.stage("publish"):
            entries = []
            for event in step.events:
                jpegs = [encode_jpeg(image) for image in step.keyframes.get(event.id, ())]
                entries.append(event_entry(event, Attached(jpegs, step.descriptions.get(event.id))))
                if isinstance(event, TrackEnded):
                    crops = step.crops[event.id]
                    encoded = (
                        EncodedCrop(encode_jpeg(c.image), encode_mask(c.mask)) for c in crops
                    )
                    entries.append(crops_entry(event, encoded))
            self._send(entries)
        self._metrics.published.count(step.events)
        self._crops.inc(sum(map(len, step.crops.values())))
