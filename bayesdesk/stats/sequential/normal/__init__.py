"""Trials whose result is an estimate with a normal error: a mean, a difference or a log ratio.

`known_sd.py`, `unknown_sd.py` and `pooled_sd.py` hold the designs, and the rest their methods.
"""
