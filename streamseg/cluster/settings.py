"""How tracks are grouped."""

from pydantic import Field

from streamseg.settings import Settings


class ClusterSettings(Settings):
    radius: float = Field(default=0.42, gt=0, le=1.5)
    """How unlike its cluster a track may look: 0 is the same, 1.41 has no colour in common.
    Raise it for fewer, looser clusters."""

    capacity: int = Field(default=10_000, ge=1, le=1_000_000)
    """Clusters remembered, at about 2 kB each. The one longest unseen makes room."""
