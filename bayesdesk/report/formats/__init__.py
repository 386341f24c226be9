"""The writers: each renders a report's blocks in one format."""
