"""Two proportions."""
