"""Clustering of plain arrays."""

from streamseg.cluster.online import OnlineClusters

__all__ = ["OnlineClusters"]
