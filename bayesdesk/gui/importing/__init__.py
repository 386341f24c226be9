"""Importing a sheet in the window."""
