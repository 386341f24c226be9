"""A figure as data, and its one layout for the screen and for paper.

`figure` describes it, `layout` turns it into `shapes`, and `painter` paints those.
Only `painter` and `fonts` use Qt.
"""
