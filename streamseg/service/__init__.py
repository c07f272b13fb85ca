"""The long-running roles: stream worker, cluster worker and catalogue."""
