"""Choosing an action by its expected gain, and the value of more information."""
