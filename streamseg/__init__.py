"""Streaming video analysis: motion, tracks, shots and clusters."""
