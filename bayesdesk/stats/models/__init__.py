"""Models with more than one unknown."""
