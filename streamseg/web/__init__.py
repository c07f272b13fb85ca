"""The HTTP side of a process: probes, metrics and the API."""
