"""A camera's timestamps against this machine's clocks."""

import time
from datetime import UTC, datetime

SLEW = 0.05
"""Seconds of correction per second: outruns any drift, and never turns time back."""

STEP_S = 30.0
"""Dates further behind the system clock than this jump to it: the clock was set, or we slept."""


class LiveClock:
    """Dates each frame, and tells how far reading has fallen behind the camera."""

    def __init__(self) -> None:
        self.lag_s = 0.0
        self._origin: float | None = None  # Unix time of offset zero
        self._least_delay_s = float("inf")
        self._offset_s = 0.0

    def date(self, offset_s: float, *, caught_up: bool) -> datetime:
        """The date of a frame that has just arrived; `caught_up` if we had to wait for it."""
        delay_s = time.monotonic() - offset_s
        if caught_up or delay_s < self._least_delay_s:
            self._least_delay_s = delay_s
        self.lag_s = delay_s - self._least_delay_s

        origin = time.time() - self.lag_s - offset_s
        if self._origin is None or origin - self._origin > STEP_S:
            self._origin = origin
        else:
            limit_s = SLEW * (offset_s - self._offset_s)
            self._origin += min(max(origin - self._origin, -limit_s), limit_s)
        self._offset_s = offset_s
        return datetime.fromtimestamp(self._origin + offset_s, UTC)
