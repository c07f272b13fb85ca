"""How foreground is told from background."""

from typing import Literal

from pydantic import Field

from streamseg.settings import Settings


class ForegroundSettings(Settings):
    model: Literal["average"] = "average"
    """`average` is one moving average per pixel and a fixed threshold."""

    sensitivity: float = Field(default=0.5, ge=0, le=1)
    """Raise it to find fainter objects, and more noise. Each 0.5 halves the thresholds."""
