"""Draws a Figure on screen, and reports what the mouse does on it.

The view's range is always 0 to 1 both ways: the figure's axes map values onto it. That spares
pyqtgraph's ranging, which is slow, and its rescaling of tick labels, which misleads.
"""

import html
from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QGraphicsView, QScrollBar, QSizePolicy

from bayesdesk.display.axes import Axis
from bayesdesk.display.blocks import Figure
from bayesdesk.gui import marks, theme, widgets

_REACH = 9  # pixels within which a handle or rule can be picked up


class _Line(pg.PlotCurveItem):  # type: ignore[misc]
    def boundingRect(self) -> QRectF:
        return QRectF(-1, -1, 3, 3)  # the whole view: measuring the data each frame is slow


class Plot(pg.PlotWidget):  # type: ignore[misc]
    grabbed = Signal(str)  # a handle's or rule's grip
    dragged = Signal(str, float)
    picked = Signal(float, float)  # a point, while the button is down on a pickable figure
    released = Signal()

    def __init__(self, name: str, background_grip: str = "") -> None:
        """With a `background_grip`, a drag that starts anywhere is reported under that name."""
        self.figure: Figure | None = None
        self._whole: Figure | None = None  # of which `figure` is the part in view
        self.pickable = False
        self._pointer: tuple[float, float] | None = None  # in the figure's values
        self._grip = self._hovered = ""
        self._background_grip = background_grip
        self._curves: list[_Line] = []
        self._axes: dict[str, object] = {}
        super().__init__(background=None, enableMenu=False)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(theme.em(12), theme.em(6))
        self._box = self.plotItem.getViewBox()
        self._box.setMouseEnabled(False, False)
        self._box.setRange(xRange=(0, 1), yRange=(0, 1), padding=0)
        self.plotItem.hideButtons()
        self.plotItem.layout.setContentsMargins(0, theme.GAP, theme.em(1.4), 3)
        for side in ("left", "bottom", "right"):
            axis = self.plotItem.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickLength=0, hideOverlappingLabels=theme.em(4))  # may overhang
        self.plotItem.getAxis("bottom").setStyle(tickTextOffset=9)
        self.scroller = QScrollBar(self)
        self.scroller.setAccessibleName(f"{name}: scroll")
        self.scroller.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.scroller.hide()
        self.scroller.valueChanged.connect(lambda _: self.redraw())

    def show_figure(self, figure: Figure) -> None:
        self._whole = figure
        self.figure = figure = self._in_view(figure)
        self._set_axis("right", replace(figure.y_axis, label="", ticks=figure.line_notes))
        self.setAccessibleDescription(figure.description)
        self._set_axis("left", figure.y_axis)
        self._set_axis("bottom", figure.x_axis)  # last: it has the width that the others leave
        lines = [curve for curve in figure.curves if not curve.stems and len(curve.x) > 1]
        while len(self._curves) < len(lines):  # items are reused, never deleted
            self._curves.append(_Line(antialias=True, skipFiniteCheck=True))
            self._box.addItem(self._curves[-1], ignoreBounds=True)
        for item, curve in zip(self._curves, lines, strict=False):
            pen = marks.pen(curve.role, curve.faint, self.devicePixelRatioF())
            item.opts["pen"] = pen
            # Separate segments paint far faster than a path, but would restart a dash pattern.
            item.setSegmentedLineMode("on" if pen.style() == Qt.PenStyle.SolidLine else "off")
            item.setData(
                figure.x_axis.fraction(curve.x), figure.y_axis.fraction(curve.y).clip(-1, 2)
            )
        for index, item in enumerate(self._curves):
            item.setVisible(index < len(lines))
        self.viewport().update()

    def _in_view(self, figure: Figure) -> Figure:
        """The lines that fit, from where she has scrolled to. The x axis stays in sight."""
        axis, bar = figure.y_axis, self.scroller
        room = max((self.height() - theme.em(3.2)) // theme.em(1), 1)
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

    def _set_axis(self, side: str, axis: Axis) -> None:
        beside = sum(self.plotItem.getAxis(each).minimumWidth() for each in ("left", "right"))
        length = self.width() - round(beside) if side == "bottom" else self.height() - theme.em(3)
        state = axis, length, theme.colours
        if self._axes.get(side) == state:
            return
        self._axes[side] = state
        metrics = self.fontMetrics()
        ticks = [(float(axis.fraction(value)), text) for value, text in axis.ticks]
        widest = max((metrics.horizontalAdvance(text) for _, text in ticks), default=0)
        each = widest + theme.GAP if side == "bottom" else theme.em(0.9)
        if axis.label:  # names down the side must all stay; of numbers, drop every other to fit
            while len(ticks) > 2 and len(ticks) * each > length:
                anchor = next(
                    (i for i, (_, text) in enumerate(ticks) if text in ("0", "0%", "1")), 0
                )
                ticks = ticks[anchor % 2 :: 2]
        room = length - theme.em(1)
        text = metrics.elidedText(axis.label, Qt.TextElideMode.ElideRight, room)
        text = "" if side == "left" and self.height() < theme.em(7) else text
        item, colours = self.plotItem.getAxis(side), theme.colours
        item.setTicks([ticks, []])
        item.setPen(colours.edge if side == "bottom" else None)
        item.setTextPen(colours.muted)
        item.setLabel(html.escape(text), color=colours.muted)
        item.setVisible(side != "right" or bool(ticks))
        if side == "right":
            item.setWidth(widest + theme.em(0.8) if ticks else 0)
        elif side == "left":
            item.setWidth(widest + theme.em(1.9 if text else 0.8))
        else:
            item.setHeight(theme.em(2) + 14)

    def _canvas(self) -> marks.Canvas | None:
        if self.figure is None:
            return None
        return marks.Canvas(self.figure, self._box.geometry())

    def pixel(self, x: float, y: float = 0) -> QPointF:
        """Where a point of the figure is in the widget."""
        canvas = self._canvas()
        assert canvas is not None
        return canvas.point(x, y)

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        painter.fillRect(rect, QColor(theme.colours.surface))
        if canvas := self._canvas():
            marks.paint_under(painter, canvas)

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        if canvas := self._canvas():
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
        canvas = self._canvas()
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
        canvas = self._canvas()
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
        self.setToolTip(widgets.tooltip(help))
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
