"""One event rate."""
