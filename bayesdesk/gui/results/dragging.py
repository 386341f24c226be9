"""Turns a drag or a click on a page's plot into an edit."""

from contextlib import suppress
from typing import Any

from PySide6.QtCore import QObject

from bayesdesk.analysis.beliefs.stating import Part
from bayesdesk.analysis.kind import Kind
from bayesdesk.blocks.page import Page
from bayesdesk.document.document import Document
from bayesdesk.editing import with_entry
from bayesdesk.errors import InputError
from bayesdesk.gui.plots.plot import Plot
from bayesdesk.priors.editing import with_belief


class Dragging(QObject):
    def __init__(self, document: Document, plot: Plot) -> None:
        super().__init__(plot)
        self._document, self._plot = document, plot
        self.page = Page()  # the one on show
        self._part: Part | None = None  # as it was when its handle was picked up
        self._kind: Kind[Any] | None = None  # likewise, so that what a drag pushes springs back
        plot.grabbed.connect(self._grab)
        plot.dragged.connect(self._drag)
        plot.released.connect(document.end_gesture)
        plot.picked.connect(self._pick)

    def _pick(self, x: float, y: float) -> None:
        document = self._document
        if self.page.pick:
            with suppress(InputError):  # there is no such prior, or no room for one more
                picked = self.page.pick(document.analysis, x, y)
                if isinstance(picked, dict):
                    document.look(**picked)
                else:
                    document.edit(self.page.pick_name, picked)

    def _grab(self, grip: str) -> None:
        assert self._plot.figure is not None
        self._document.begin_gesture(self._plot.figure.x_axis)
        self._part, self._kind = self._document.part, self._document.kind

    def _drag(self, grip: str, x: float) -> None:
        document, (name, _, index) = self._document, grip.partition(" ")
        with suppress(InputError):  # past what is possible, the handle simply stops
            if "/" in grip and not index:
                place = tuple(
                    int(step) if step.isdigit() else step
                    for step in grip.strip("/").split("/")
                    if step
                )
                document.edit("Move Value", with_entry(self._kind or document.kind, place, x))
            elif index:
                document.edit_at("Move Threshold", ("thresholds", name, int(index)), x)
            elif self._part:
                moved = with_belief(document.kind, self._part.place, self._part.dragged(grip, x))
                document.edit("Drag Prior", moved)
