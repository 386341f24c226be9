"""Slides: `contents` says what is on each, `layout` places it, and `powerpoint` writes it."""
