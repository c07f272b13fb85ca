"""One contract for both buses."""

import threading
import time
from contextlib import closing

import pytest

from streamseg.bus.embedded import EmbeddedBus
from streamseg.bus.protocol import CROPS, CROPS_TO_CLUSTER, CROPS_TO_STORE, Batch, Entry
from streamseg.bus.redis import RedisBus
from streamseg.errors import LeaseLostError

QUEUE = CROPS_TO_CLUSTER


@pytest.fixture(params=["embedded", "redis"])
def connect(request, tmp_path):
    if request.param == "embedded":
        return lambda: EmbeddedBus(tmp_path / "queue.sqlite")
    url = request.getfixturevalue("redis_server").url
    return lambda: RedisBus(url, keep_s=0)


@pytest.fixture
def bus(connect):
    with closing(connect()) as bus:
        yield bus


def entries(*numbers):
    return [Entry(CROPS, {"json": b"%d" % number, "crop.0": b"\x00\xff"}) for number in numbers]


def numbers(deliveries):
    return [int(delivery.fields["json"]) for delivery in deliveries]


def test_each_group_gets_everything_in_order_until_it_acknowledges(bus):
    bus.commit(Batch(entries(*range(12))))
    first = bus.consume(QUEUE, count=10)
    assert numbers(first) == list(range(10))
    assert first[0].fields == entries(0)[0].fields
    bus.commit(Batch(acknowledge=first[:8]))
    assert numbers(bus.consume(QUEUE, count=2)) == [8, 9]
    bus.trim()
    assert numbers(bus.consume(CROPS_TO_STORE, count=99)) == list(range(12))


def test_what_was_not_acknowledged_survives_a_restart(connect):
    with closing(connect()) as bus:
        bus.commit(Batch(entries(1, 2), state={("table", "key"): b"value"}))
        bus.commit(Batch(acknowledge=bus.consume(QUEUE, count=2)[:1]))
    with closing(connect()) as bus:
        assert numbers(bus.consume(QUEUE, count=9)) == [2]
        assert bus.state("table") == bus.state("table", "key") == {"key": b"value"}
        assert bus.state("table", "other") == {}
        bus.commit(Batch(state={("table", "key"): None}))
        assert bus.state("table") == {}


def test_a_claim_holds_until_it_lapses_or_is_released(bus):
    bus.commit(Batch(entries(1, 2)))
    first, second = (bus.consume(QUEUE, count=1, claim_s=60)[0] for _ in range(2))
    assert bus.consume(QUEUE, count=1, claim_s=60) == []
    bus.release(second)
    assert numbers(bus.consume(QUEUE, count=9, claim_s=60)) == [2]
    time.sleep(1.1)
    bus.renew(first)
    assert numbers(bus.consume(QUEUE, count=9, claim_s=1)) == [2]


def test_a_waiting_consumer_is_woken(bus):
    (publisher := threading.Timer(0.1, bus.commit, [Batch(entries(7))])).start()
    assert numbers(bus.consume(QUEUE, count=1, block_s=30)) == [7]
    publisher.join()


def test_backlog_counts_the_unread_and_the_unfinished(bus):
    assert bus.backlog(QUEUE) == (0, 0)
    bus.commit(Batch(entries(1, 2, 3)))
    taken = bus.consume(QUEUE, count=2)
    bus.commit(Batch(acknowledge=taken[1:]))
    time.sleep(0.1)
    depth, age_s = bus.backlog(QUEUE)
    assert depth == 2
    assert 0.09 < age_s < 30


def test_a_lapsed_lease_commits_nothing(bus):
    bus.commit(Batch(entries(1)))
    old = bus.lease("cluster", 0.05)
    time.sleep(0.1)
    new = bus.lease("cluster")
    assert new.epoch > old.epoch
    batch = Batch(entries(2), bus.consume(QUEUE, count=1), {("table", "key"): b""})
    for attempt in (old.renew, lambda: bus.commit(batch, old)):
        with pytest.raises(LeaseLostError):
            attempt()
    old.release()
    assert bus.lease("cluster") is None
    assert (bus.state("table"), bus.backlog(QUEUE).depth) == ({}, 1)

    bus.commit(batch, new)
    assert (bus.state("table"), numbers(bus.consume(QUEUE, count=9))) == ({"key": b""}, [2])
    new.release()
    assert bus.lease("cluster")


def test_renewing_a_lease_does_not_disturb_commits_under_it(bus):
    lease = bus.lease("cluster")
    renewer = threading.Thread(target=lambda: [lease.renew() for _ in range(300)])
    renewer.start()
    for number in range(100):
        bus.commit(Batch(entries(number)), lease)
    renewer.join()
    assert numbers(bus.consume(QUEUE, count=999)) == list(range(100))
