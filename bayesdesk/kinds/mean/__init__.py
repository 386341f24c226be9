"""One mean."""
