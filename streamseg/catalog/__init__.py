"""The stored events and pictures."""
