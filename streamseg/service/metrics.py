"""Every metric, grouped by the role that declares it."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
)
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from streamseg.bus.protocol import QUEUES, Bus
from streamseg.errors import BusError
from streamseg.events import EVENT_TYPES, Event

STAGES = "decode", "shrink", "foreground", "tracks", "shots", "publish"

_STAGE_BUCKETS_S = 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3


class Metrics:
    """What every process has."""

    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.published = EventCounter(self, "events", "Events published.")
        self.dead_letters = self.counter("dead_letters", "Unreadable entries set aside.")

    def counter(self, name: str, help: str, *labels: str) -> Counter:
        return Counter(name, help, labels, "streamseg", registry=self.registry)

    def gauge(self, name: str, help: str, *labels: str) -> Gauge:
        return Gauge(name, help, labels, "streamseg", registry=self.registry)


class EventCounter:
    def __init__(self, metrics: Metrics, name: str, help: str) -> None:
        family = metrics.counter(name, help, "type")
        self._by_type = {type_: family.labels(type_) for type_ in EVENT_TYPES}

    def count(self, events: Iterable[Event]) -> None:
        for event in events:
            self._by_type[event.type].inc()


class StreamMetrics:
    def __init__(self, metrics: Metrics) -> None:
        self.published, self.dead_letters = metrics.published, metrics.dead_letters
        self.decoded = metrics.counter("frames_decoded", "Frames decoded.", "source")
        self.analyzed = metrics.counter("frames_analyzed", "Frames analysed.", "source")
        self.dropped = metrics.counter(
            "frames_dropped", "Frames of a camera skipped to catch up with it.", "source"
        )
        self.crops = metrics.counter("crops", "Crops published.", "source")
        self.up = metrics.gauge(
            "source_up", "1 while a camera that this worker holds gives frames.", "source"
        )
        self.outbox = metrics.gauge("outbox_depth", "Entries waiting here for Redis.")
        stages = Histogram(
            "streamseg_stage_seconds",
            "CPU time of a stage on one frame.",
            ["stage"],
            registry=metrics.registry,
            buckets=_STAGE_BUCKETS_S,
        )
        self._stages = {stage: stages.labels(stage) for stage in STAGES}

    def declare(self, source: str) -> None:
        """Start a source's counters at zero, so that a rate can be taken from its first frame."""
        for family in (self.decoded, self.analyzed, self.dropped, self.crops):
            family.labels(source)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.thread_time()  # not the wall clock: waiting for a camera is not work
        yield
        self._stages[name].observe(time.thread_time() - started)


class QueueMetrics(Collector):
    """Asks the bus at each scrape."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    def collect(self) -> Iterator[Metric]:
        labels = "stream", "group"
        depth = GaugeMetricFamily(
            "streamseg_queue_depth", "Entries that a group has yet to finish.", labels=labels
        )
        age = GaugeMetricFamily(
            "streamseg_queue_oldest_age_seconds", "Age of the oldest of them.", labels=labels
        )
        try:
            backlogs = {queue: self._bus.backlog(queue) for queue in QUEUES}
        except BusError:
            backlogs = {}
        for queue, backlog in backlogs.items():
            depth.add_metric(queue, backlog.depth)
            age.add_metric(queue, backlog.oldest_age_s)
        yield depth
        yield age
        yield GaugeMetricFamily("streamseg_bus_up", "1 if the bus answers.", int(bool(backlogs)))
