"""Moving events and crops from the bus into the catalogue."""

from collections.abc import Mapping

from streamseg.appearance.colour import describe_object
from streamseg.appearance.description import Description
from streamseg.bus.entries import EncodedCrop, read_all, read_crops, read_event
from streamseg.bus.protocol import CROPS_TO_STORE, EVENTS_TO_STORE, Batch, Bus, Lease
from streamseg.catalog.store import Catalog
from streamseg.events import TrackEnded
from streamseg.service.crew import POLL_S
from streamseg.service.metrics import EventCounter, Metrics

EVENTS_BATCH, CROPS_BATCH = 500, 50


class Storer:
    def __init__(self, catalog: Catalog, bus: Bus, metrics: Metrics) -> None:
        self._catalog, self._bus, self._metrics = catalog, bus, metrics
        self._stored = EventCounter(metrics, "events_stored", "Events stored, each once.")
        self._busy = False

    def step(self, lease: Lease) -> None:
        # Crops are published with an event, so waiting for events is waiting for both.
        block_s = 0 if self._busy else POLL_S
        event_entries = self._bus.consume(EVENTS_TO_STORE, count=EVENTS_BATCH, block_s=block_s)
        crop_entries = self._bus.consume(CROPS_TO_STORE, count=CROPS_BATCH)
        self._busy = bool(event_entries or crop_entries)
        if self._busy:
            tracks, dead_crops = read_all(crop_entries, _described_crops)
            events, dead_events = read_all(event_entries, read_event)
            self._catalog.add_crops(tracks)
            self._stored.count(self._catalog.add_events(events))
            dead = dead_crops + dead_events
            self._bus.commit(Batch(dead, event_entries + crop_entries), lease)
            self._metrics.dead_letters.inc(len(dead))

    def forget(self) -> None:
        """Nothing is held in memory."""


def _described_crops(
    fields: Mapping[str, bytes],
) -> tuple[TrackEnded, list[EncodedCrop], Description]:
    ended, crops = read_crops(fields)
    # Crops from another producer may come without their places.
    frames = [place.frame for place in ended.crops] + [ended.frame] * len(crops)
    return ended, crops, describe_object([crop.decode() for crop in crops], frames[: len(crops)])
