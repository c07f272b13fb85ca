"""Watching one camera for as long as this worker holds it."""

import logging
import random
import threading
import time
from datetime import UTC, datetime

from streamseg.bus.protocol import Lease
from streamseg.config import Camera
from streamseg.errors import VideoError
from streamseg.events import SourceOffline, SourceOnline
from streamseg.run import Run
from streamseg.service.crew import RETRY_S
from streamseg.service.leases import Leases
from streamseg.service.metrics import StreamMetrics
from streamseg.service.publishing import Pipeline, Send
from streamseg.service.warmup import warm_up
from streamseg.video.reader import VideoReader
from streamseg.video.replay import Replay

FIRST_WAIT_S, LONGEST_WAIT_S = 0.25, 3.0
"""Between connections, doubling. The cap has a camera analysed within seconds of its return."""

STEADY_S = 10.0
"""A connection that lasted this long resets the wait."""

MAX_LAG_S = 2.0
"""Frames that waited longer than this are decoded and not analysed, until reading catches up."""

MAX_SKIP_S = 0.5
"""However late, one frame in this much footage is analysed."""

log = logging.getLogger(__name__)


class CameraWatcher:
    def __init__(
        self,
        name: str,
        camera: Camera,
        leases: Leases,
        send: Send,
        metrics: StreamMetrics,
        stopping: threading.Event,
    ) -> None:
        self._name, self._camera = name, camera
        self._leases, self._send, self._metrics, self._stopping = leases, send, metrics, stopping
        self._online: bool | None = None  # as last announced
        metrics.declare(name)

    def step(self) -> None:
        warm_up()
        if lease := self._leases.get(f"camera:{self._name}"):
            self._online = None
            self._metrics.up.labels(self._name).set(0)
            self._watch(lease)
            self._metrics.up.remove(self._name)
        else:
            self._stopping.wait(RETRY_S)

    def _watch(self, lease: Lease) -> None:
        wait_s = FIRST_WAIT_S
        while not self._must_stop(lease):
            started = time.monotonic()
            self._connect(lease)
            if time.monotonic() - started > STEADY_S:
                wait_s = FIRST_WAIT_S
            # Jitter spreads out the cameras of a recorder that comes back.
            self._stopping.wait(wait_s * random.uniform(0.75, 1))
            wait_s = min(2 * wait_s, LONGEST_WAIT_S)

    def _connect(self, lease: Lease) -> None:
        run = Run.connection(self._name, lease.epoch)
        pipeline = Pipeline(
            run, self._camera, self._send, self._metrics, label=self._name, live=True
        )
        try:
            try:
                cause = self._analyze(pipeline, lease)
            finally:
                self._metrics.up.labels(self._name).set(0)
                pipeline.flush()
        except VideoError as error:
            cause = error.cause
        except Exception as error:
            log.exception("%s: analysis failed", self._name)  # and must not end the other cameras
            cause = f"analysis failed: {type(error).__name__}"
        if not self._leases.holds(lease.name):
            log.info("%s: another worker has taken it", self._name)
        elif self._online is not False:
            self._online = False
            log.log(
                logging.INFO if self._stopping.is_set() else logging.WARNING,
                "%s: offline: %s",
                self._name,
                cause,
            )
            at = pipeline.at._replace(time=max(filter(None, (pipeline.at.time, datetime.now(UTC)))))
            pipeline.announce(run.event(SourceOffline, at, cause=cause))

    def _analyze(self, pipeline: Pipeline, lease: Lease) -> str:
        """Returns why it ended."""
        address, dropped = self._camera.url, self._metrics.dropped.labels(self._name)
        analyzed_s = 0.0
        opener = Replay if address.kind == "file" else VideoReader
        with opener(address, self._camera.video) as reader:
            for frame in pipeline.decode(reader):
                if frame.index == 0:
                    self._online = True
                    self._metrics.up.labels(self._name).set(1)
                    width, height = frame.picture.size
                    log.info("%s: online, %d×%d", self._name, width, height)
                    pipeline.announce(
                        pipeline.run.event(SourceOnline, frame.moment, width=width, height=height)
                    )
                if reader.lag_s > MAX_LAG_S and frame.offset_s - analyzed_s < MAX_SKIP_S:
                    dropped.inc()
                else:
                    pipeline.process(frame)
                    analyzed_s = frame.offset_s
                if self._must_stop(lease):
                    return "the worker stopped"
        return "the stream ended"

    def _must_stop(self, lease: Lease) -> bool:
        return not self._leases.holds(lease.name) or self._stopping.is_set()
