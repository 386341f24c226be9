"""One proportion."""
