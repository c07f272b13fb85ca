"""What every per-frame output has in common."""

from collections.abc import Callable
from typing import TypeAlias

from streamseg.analyzer import Step

Sink: TypeAlias = Callable[[Step], None]
"""Called with each step of an analysis, in order."""
