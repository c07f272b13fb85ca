"""Queues, state and leases: one protocol, on Redis or embedded."""
