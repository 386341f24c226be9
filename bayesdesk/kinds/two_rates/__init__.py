"""Two event rates."""
