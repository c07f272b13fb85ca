"""A camera's timestamps against this machine's clocks."""

import time
from datetime import UTC, datetime

SLEW = 0.05
"""Seconds of correction per second: outruns any drift, and never turns time back."""

WAITS = 3
"""Having to wait for this many frames in a row shows that none is queued. One wait may be a
pause of ours."""

STEP_S = 30.0
"""Dates further behind the system clock than this jump to it: the clock was set, or we slept."""


class LiveClock:
    """Dates each frame, and tells how far reading has fallen behind the camera."""

    def __init__(self) -> None:
        self.lag_s = 0.0
        self._origin: float | None = None  # Unix time of offset zero
        self._least_delay_s = float("inf")
        self._offset_s = 0.0
        self._waits = 0

    def date(self, offset_s: float, *, waited: bool) -> datetime:
        """The date of a frame that has just arrived; `waited` if we had to wait for it."""
        delay_s = time.monotonic() - offset_s
        self._waits = self._waits + 1 if waited else 0
        if self._waits >= WAITS or delay_s < self._least_delay_s:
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
