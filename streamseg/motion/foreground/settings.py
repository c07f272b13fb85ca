"""How foreground is told from background."""

from typing import Literal

from pydantic import Field

from streamseg.settings import Settings


class ForegroundSettings(Settings):
    model: Literal["adaptive", "average"] = "adaptive"
    """`adaptive` copes with shake, shadows, foliage, changing light and objects that stop.
    `average` is the textbook moving average with a fixed threshold, and copes with none."""

    sensitivity: float = Field(default=0.5, ge=0, le=1)
    """Raise it to find fainter objects, and more noise. Each 0.5 halves the thresholds."""
