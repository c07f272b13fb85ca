from contextlib import closing

import numpy as np
import pytest

from streamseg.bus.embedded import EmbeddedBus
from streamseg.bus.entries import EncodedCrop, crops_entry, read_event
from streamseg.bus.protocol import CROPS, CROPS_TO_CLUSTER, EVENTS_TO_STORE, Batch, Entry
from streamseg.cluster.settings import ClusterSettings
from streamseg.errors import LeaseLostError
from streamseg.service.grouping import CLUSTERS, Grouper
from streamseg.service.metrics import Metrics
from streamseg.video.images import encode_jpeg
from tests.support.footage import track_ended

RED, BLUE = (30, 30, 200), (200, 30, 30)


@pytest.fixture
def bus(tmp_path):
    with closing(EmbeddedBus(tmp_path / "queue.sqlite")) as bus:
        yield bus


def track(number, colour):
    crop = EncodedCrop(encode_jpeg(np.full((40, 20, 3), colour, np.uint8)), None)
    return crops_entry(track_ended(number), [crop])


def group(bus, *entries, grouper=None):
    """The events that a freshly started worker publishes for these entries."""
    bus.commit(Batch(list(entries)))
    lease = bus.lease("cluster")
    (grouper or Grouper(ClusterSettings(), bus, Metrics())).step(lease)
    lease.release()
    published = bus.consume(EVENTS_TO_STORE, count=99)
    bus.commit(Batch(acknowledge=published))
    return [read_event(delivery.fields)[0] for delivery in published]


def test_clusters_keep_their_ids_through_a_restart(bus):
    _, red, _, blue = group(bus, track(1, RED), track(2, BLUE))
    assert red.cluster != blue.cluster
    assert [e.cluster for e in group(bus, track(3, BLUE), track(4, RED))] == [
        blue.cluster,
        red.cluster,
    ]


def test_a_track_delivered_twice_gives_the_same_events_and_counts_once(bus):
    events, state = group(bus, track(1, RED)), bus.state(CLUSTERS)
    assert (group(bus, track(1, RED)), bus.state(CLUSTERS)) == (events, state)


def test_a_batch_that_was_not_committed_leaves_no_trace(bus):
    grouper = Grouper(ClusterSettings(), bus, Metrics())
    bus.commit(Batch([track(1, RED)]))
    with pytest.raises(LeaseLostError):
        grouper.step(bus.lease("cluster", 0))
    assert bus.state(CLUSTERS) == {}
    created, _ = group(bus, grouper=grouper)
    assert list(bus.state(CLUSTERS)) == [created.cluster]


def test_unreadable_entries_block_nothing(bus):
    metrics = Metrics()
    good = track(1, RED)
    bad = [Entry(CROPS, {**good.fields, name: b"?"}) for name in ("json", "crop.0", "mask.0")]
    assert len(group(bus, *bad, good, grouper=Grouper(ClusterSettings(), bus, metrics))) == 2
    assert metrics.registry.get_sample_value("streamseg_dead_letters_total") == 3
    assert bus.backlog(CROPS_TO_CLUSTER).depth == 0
