"""Indexing files: finding them, issuing jobs, and running those."""
