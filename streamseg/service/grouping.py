"""The cluster worker: gives each finished track a cluster of tracks that look like it."""

from collections import OrderedDict
from collections.abc import Mapping

from streamseg.appearance.colour import DIMENSIONS, describe_track
from streamseg.arrays import Floats
from streamseg.bus.entries import event_entry, read_all, read_crops
from streamseg.bus.protocol import CROPS_TO_CLUSTER, Batch, Bus, Lease
from streamseg.cluster.online import OnlineClusters
from streamseg.cluster.settings import ClusterSettings
from streamseg.events import ClusterCreated, Event, TrackClustered, TrackEnded, make_id
from streamseg.run import Moment, Run
from streamseg.service.crew import POLL_S
from streamseg.service.metrics import Metrics

CLUSTERS, TRACKS = "clusters-1", "tracks-1"
"""State tables. The number is the version of the description and of the values' layout."""

REMEMBERED_TRACKS = 100_000
"""A track delivered again within this many keeps its cluster, and counts in it once."""

BATCH = 64


class Grouper:
    def __init__(self, settings: ClusterSettings, bus: Bus, metrics: Metrics) -> None:
        self._settings, self._bus, self._metrics = settings, bus, metrics
        self._count = metrics.gauge("clusters", "Clusters remembered; 0 on a standby worker.")
        self._memory: _Memory | None = None

    def step(self, lease: Lease) -> None:
        # Taken while in use: a batch that fails leaves it ahead of the bus, and it is read afresh.
        memory, self._memory = self._memory or _Memory(self._settings, self._bus), None
        if deliveries := self._bus.consume(CROPS_TO_CLUSTER, count=BATCH, block_s=POLL_S):
            tracks, dead = read_all(deliveries, _describe)
            batch = Batch(dead.copy(), deliveries)
            events = [
                event
                for ended, description in tracks
                for event in _events(ended, memory.assign(ended.track, description, batch))
            ]
            batch.publish += map(event_entry, events)
            self._bus.commit(batch, lease)
            self._metrics.published.count(events)
            self._metrics.dead_letters.inc(len(dead))
        self._memory = memory
        self._count.set(len(memory.clusters))

    def forget(self) -> None:
        self._memory = None
        self._count.set(0)


class _Memory:
    """A copy of the worker's state on the bus."""

    def __init__(self, settings: ClusterSettings, bus: Bus) -> None:
        self.clusters = OnlineClusters(
            DIMENSIONS,
            radius=settings.radius,
            capacity=settings.capacity,
            saved=bus.state(CLUSTERS),
        )
        saved = ((track, *value.decode().split()) for track, value in bus.state(TRACKS).items())
        ordered = sorted((int(serial), track, cluster) for track, serial, cluster in saved)
        self._tracks = OrderedDict((track, cluster) for _, track, cluster in ordered)
        self._serial = ordered[-1][0] if ordered else 0

    def assign(self, track: str, description: Floats, batch: Batch) -> str:
        """The track's cluster. What changes here is added to `batch`."""
        if track in self._tracks:
            return self._tracks[track]
        cluster, forgotten = self.clusters.assign(description, _founded_by(track))
        if forgotten:
            batch.state[CLUSTERS, forgotten] = None
        batch.state[CLUSTERS, cluster] = self.clusters.save(cluster)
        self._serial += 1
        self._tracks[track] = cluster
        batch.state[TRACKS, track] = f"{self._serial} {cluster}".encode()
        if len(self._tracks) > REMEMBERED_TRACKS:
            batch.state[TRACKS, self._tracks.popitem(last=False)[0]] = None
        return cluster


def _founded_by(track: str) -> str:
    return f"c{make_id(track)}"


def _describe(fields: Mapping[str, bytes]) -> tuple[TrackEnded, Floats]:
    ended, crops = read_crops(fields)
    return ended, describe_track(crop.decode() for crop in crops)


def _events(ended: TrackEnded, cluster: str) -> list[Event]:
    run = Run(ended.run, ended.source, ended.epoch)
    at = Moment(ended.frame, ended.offset_s, ended.time)
    track = ended.track
    clustered = run.event(TrackClustered, at, track, track=track, box=ended.box, cluster=cluster)
    if cluster != _founded_by(track):
        return [clustered]
    return [run.event(ClusterCreated, at, track, track=track, cluster=cluster), clustered]
