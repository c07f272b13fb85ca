"""Describing what an object looks like."""
