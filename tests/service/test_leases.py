import time
from contextlib import closing

import pytest

from streamseg.bus.embedded import EmbeddedBus
from streamseg.service.leases import Leases


@pytest.mark.parametrize("is_taken", [False, True])
def test_a_lapsed_lease_is_kept_unless_another_worker_took_it(tmp_path, monkeypatch, is_taken):
    with closing(EmbeddedBus(tmp_path / "queue.sqlite")) as bus:
        ours, theirs = Leases(bus), Leases(bus)
        assert ours.get("camera:door")
        assert theirs.get("camera:door") is None
        later = time.monotonic() + 60
        monkeypatch.setattr(time, "monotonic", lambda: later)
        if is_taken:
            assert theirs.get("camera:door")
        ours.renew_all()
        assert ours.holds("camera:door") != is_taken
