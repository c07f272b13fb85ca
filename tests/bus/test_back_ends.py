import time
from contextlib import closing, suppress

import pytest
import redis

from streamseg.bus.embedded import EmbeddedBus
from streamseg.bus.outbox import Outbox
from streamseg.bus.protocol import EVENTS, EVENTS_TO_STORE, Batch, Entry
from streamseg.bus.redis import RedisBus
from streamseg.errors import BusError, InUseError
from tests.support.servers import RedisServer, eventually

ENTRIES = [Entry(EVENTS, {"json": b"%d" % number}) for number in range(5)]


def test_a_second_writer_of_a_data_folder_is_refused(tmp_path):
    EmbeddedBus(tmp_path / "queue.sqlite").close()
    with closing(EmbeddedBus(tmp_path / "queue.sqlite")), pytest.raises(InUseError, match="--data"):
        EmbeddedBus(tmp_path / "queue.sqlite")


def test_redis_is_trimmed_only_behind_its_groups(redis_server):
    bus = RedisBus(redis_server.url, keep_s=0)
    for entry in ENTRIES:
        bus.commit(Batch([entry]))
        time.sleep(0.002)
    bus.commit(Batch(acknowledge=bus.consume(EVENTS_TO_STORE, count=3)[:2]))
    bus.trim()
    left = redis.from_url(redis_server.url).xrange("streamseg:events")
    assert [fields[b"json"] for _, fields in left] == [b"2", b"3", b"4"]


def test_a_redis_error_does_not_show_the_password(tmp_path):
    with RedisServer(tmp_path, "--requirepass", "right") as server:
        RedisBus(server.url.replace("//", "//:right@")).commit(Batch(ENTRIES))
        with pytest.raises(BusError, match="password") as caught:
            RedisBus(server.url.replace("//", "//:hunter@")).commit(Batch(ENTRIES))
    assert "hunter" not in str(caught.value)


def test_an_outbox_outlasts_its_worker_and_a_redis_that_comes_back_empty(tmp_path, redis_server):
    bus = RedisBus(redis_server.url)
    assert bus.consume(EVENTS_TO_STORE, count=1) == []
    redis_server.kill()
    with closing(Outbox(tmp_path)) as outbox, closing(Outbox(tmp_path)) as neighbour:
        outbox.put(ENTRIES[:3])
        neighbour.put(ENTRIES[3:])
        with pytest.raises(BusError):
            outbox.forward(bus, 0)
        assert (len(outbox), len(neighbour)) == (3, 2)

    redis_server.start()
    with closing(Outbox(tmp_path)) as outbox:
        outbox.forward(bus, 0)
        assert len(outbox) == 0

    def delivered():
        with suppress(BusError):
            return bus.consume(EVENTS_TO_STORE, count=9)

    assert [d.fields for d in eventually(delivered)] == [entry.fields for entry in ENTRIES]
