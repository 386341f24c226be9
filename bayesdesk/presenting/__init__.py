"""Turns a result into sentences, figures and tables, for any kind."""
