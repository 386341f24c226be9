"""A figure as data, and its one layout for the screen and for paper."""
