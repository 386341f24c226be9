"""The table of data."""
