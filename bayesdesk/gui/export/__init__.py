"""Exporting figures, reports and scripts."""
