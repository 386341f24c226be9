"""Reads the cells of a column whose role is known, as numbers, dates or labels."""
