"""Foreground masks, the objects in them, and their tracks."""
