"""Two arms on an ordered scale, under proportional odds. docs/methods/ordinal.md has the methods.

A table has a row for the treated and one for the controls, and a column for each level, best first.
"""
