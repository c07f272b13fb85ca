"""Planes in, a clean foreground mask out."""
