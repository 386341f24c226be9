"""Draws a Figure on screen, and reports what the mouse does on it.

The scene is measured in pixels, and the figure's axes map values onto it. That spares
pyqtgraph's ranging and its axes, which are slow, and its rescaling of tick labels, which misleads.
"""

from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QGraphicsView, QGraphicsWidget, QScrollBar, QSizePolicy

from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Figure
from bayesdesk.gui.plots import axes, marks
from bayesdesk.gui.widgets import basic, theme

_REACH = 9  # pixels within which a handle or rule can be picked up


class _Line(pg.PlotCurveItem):  # type: ignore[misc]
    def __init__(self, parent: QGraphicsWidget) -> None:
        super().__init__(parent=parent, connect="pairs", antialias=True, skipFiniteCheck=True)
        self.setSegmentedLineMode("on")

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 1e5, 1e5)  # the whole view: measuring the data each frame is slow


class Plot(pg.GraphicsView):  # type: ignore[misc]
    grabbed = Signal(str)  # a handle's or rule's grip
    dragged = Signal(str, float)
    picked = Signal(float, float)  # a point, while the button is down on a pickable figure
    released = Signal()

    def __init__(self, name: str, background_grip: str = "", x_named: bool = True) -> None:
        """With a `background_grip`, a drag that starts anywhere is reported under that name.

        Unless `x_named`, the name of the x axis is left out when the plot is low.
        """
        self.figure: Figure | None = None
        self._whole: Figure | None = None  # of which `figure` is the part in view
        self.pickable = False
        self._pointer: tuple[float, float] | None = None  # in the figure's values
        self._grip = self._hovered = ""
        self._background_grip = background_grip
        self._curves: list[_Line] = []
        self._x_named = x_named
        self._axes: axes.Axes | None = None
        self._canvas: marks.Canvas | None = None
        super().__init__(background=None)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        # The scene would ask for a second painting of what `redraw` has already asked for.
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(theme.em(12), theme.em(6 if x_named else 4))
        self._box = QGraphicsWidget(self.centralWidget)  # the curves are cut off at its edges
        self._box.setFlag(QGraphicsWidget.GraphicsItemFlag.ItemClipsChildrenToShape)
        self.scroller = QScrollBar(self)
        self.scroller.setAccessibleName(f"{name}: scroll")
        self.scroller.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.scroller.hide()
        self.scroller.valueChanged.connect(lambda _: self.redraw())

    def show_figure(self, figure: Figure) -> None:
        self._whole = figure
        self.figure = figure = self._in_view(figure)
        self.setAccessibleDescription(figure.description)
        x_named = self.height() >= theme.em(6 if self._x_named else 12)
        self._axes = axes.fitted(figure, self.size(), self.fontMetrics(), x_named)
        box = self._axes.box
        self._canvas = canvas = marks.Canvas(figure, box)
        self._box.setGeometry(box)
        lines = [c for c in figure.curves if not (c.stems or c.scatter) and len(c.x) > 1]
        while len(self._curves) < len(lines):  # items are reused, never deleted
            self._curves.append(_Line(self._box))
        for item, curve in zip(self._curves, lines, strict=False):
            item.opts["pen"] = marks.pen(curve.role, curve.faint)
            x, y = canvas.pixels(curve.x, curve.y)
            item.updateData(*marks.segments(x - box.left(), y - box.top(), curve))
        for index, item in enumerate(self._curves):
            item.setVisible(index < len(lines))
        self.viewport().update()

    def _in_view(self, figure: Figure) -> Figure:
        """The lines that fit, from where she has scrolled to. The x axis stays in sight."""
        axis, bar = figure.y_axis, self.scroller
        room = max((self.height() - theme.GAP - axes.room_below()) // theme.em(1), 1)
        spare = round(axis.high - axis.low - room) if figure.line_notes else 0
        bar.blockSignals(True)
        bar.setRange(0, max(spare, 0))
        bar.blockSignals(False)
        bar.setVisible(spare > 0)
        if spare <= 0:
            return figure
        width = bar.sizeHint().width()
        bar.setGeometry(self.width() - width, 0, width, self.height() - theme.em(3))
        bar.setPageStep(room)
        high = axis.high - bar.value()
        low = axis.low + spare - bar.value()
        ticks, notes = (
            tuple(line for line in lines if low + 0.4 < line[0] < high - 0.4)
            for lines in (axis.ticks, figure.line_notes)
        )
        curves = tuple(c for c in figure.curves if c.y.max() > low + 0.2 and c.y.min() < high - 0.3)
        return replace(figure, y_axis=Axis("", low, high, ticks), curves=curves, line_notes=notes)

    @property
    def unseen(self) -> str:
        """How many lines are scrolled out of sight."""
        if not (self._whole and self.figure and self.scroller.maximum()):
            return ""
        heights = [y for y, _ in self._whole.line_notes]
        seen = [y for y, _ in self.figure.line_notes] or [0]
        below, above = sum(y < seen[-1] for y in heights), sum(y > seen[0] for y in heights)
        return f"↓ {below} more below" if below else f"↑ {above} more above"

    def pixel(self, x: float, y: float = 0) -> QPointF:
        """Where a point of the figure is in the widget."""
        assert self._canvas is not None
        return self._canvas.point(x, y)

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        painter.fillRect(rect, QColor(theme.colours.surface))
        if self._canvas and self._axes:
            painter.setFont(self.font())
            axes.paint(painter, self._axes)
            if unseen := self.unseen:
                axes.paint_unseen(painter, self._axes, unseen)
            marks.paint_under(painter, self._canvas)

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        if canvas := self._canvas:
            painter.setFont(self.font())
            marks.paint_over(painter, canvas, self._grip or self._hovered, self._pointer)

    def redraw(self) -> None:
        if self._whole:
            self.show_figure(self._whole)

    def resizeEvent(self, event: QEvent | None) -> None:
        super().resizeEvent(event)
        self.redraw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.redraw()
        super().changeEvent(event)

    # The mouse

    def _grip_at(self, canvas: marks.Canvas, at: QPointF) -> tuple[str, str]:
        """The grip under the pointer, and its help."""
        figure = canvas.figure
        near = [
            ((canvas.point(handle.x, 0) - at).manhattanLength() / 2, handle.grip, handle.help)
            for handle in figure.handles
        ] + [
            (abs(canvas.point(rule.value, 0).x() - at.x()) + 4, rule.grip, "Drag this threshold")
            for rule in figure.rules
            if rule.grip
        ]
        distance, grip, help = min(near, default=(_REACH, "", ""))
        return (grip, help) if distance < _REACH else ("", "")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        canvas = self._canvas
        if canvas and event.button() == Qt.MouseButton.LeftButton:
            anywhere = (
                "point"
                if self.pickable and canvas.box.contains(event.position())
                else self._background_grip
            )
            self._grip = self._grip_at(canvas, event.position())[0] or anywhere
            if self._grip:
                self._pointer = None
                self.grabbed.emit(self._grip)
            if anywhere:
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        canvas = self._canvas
        if canvas is None:
            return
        at, axis = event.position(), canvas.figure.x_axis
        x, y = canvas.values_at(at)
        if self._grip == "point":
            self.picked.emit(x, y)
            return
        if self._grip:
            self.dragged.emit(self._grip, x if self._background_grip else axis.snap(x))
            return
        self._hovered, help = self._grip_at(canvas, at)
        self._pointer = (x, y) if canvas.box.contains(at) and not self._hovered else None
        self.setToolTip(basic.tooltip(help))
        shape = Qt.CursorShape.CrossCursor if self.pickable else Qt.CursorShape.ArrowCursor
        shape = Qt.CursorShape.SizeHorCursor if self._hovered else shape
        self.viewport().setCursor(shape)
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._grip and event.button() == Qt.MouseButton.LeftButton:
            self._grip = ""
            self.released.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer, self._hovered = None, ""
        self.viewport().update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.scroller.isVisible():
            self.scroller.wheelEvent(event)
        else:
            event.ignore()

    @property
    def read_out(self) -> str:
        """What is being said about the pointer's position."""
        return marks.read_out(self.figure, *self._pointer) if self.figure and self._pointer else ""
