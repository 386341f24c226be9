"""Shows a Figure, and reports what the mouse does on it.

The view is measured in pixels, and the figure's layout maps values onto it. That spares
pyqtgraph's ranging and its axes, which are slow, and its rescaling of tick labels, which misleads.
"""

from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsView, QScrollBar, QSizePolicy

from bayesdesk.figures.axis_layout import AxisLayout
from bayesdesk.figures.figure import Figure, listed_rows, rows_between, rows_in_words
from bayesdesk.figures.layout import Layout, lay_out
from bayesdesk.figures.painter import paint
from bayesdesk.figures.shapes import Box
from bayesdesk.gui.plots import pointer
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.language.units import counted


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
        self.magnified = 1.0  # the lettering, and with it every other length
        self._pointer: tuple[float, float] | None = None  # in pixels, as the figure may change
        self._grip = self._hovered = ""
        self._row: int | None = None  # of a list, or of the handle, that the pointer is at
        self._background_grip = background_grip
        self._x_named = x_named
        self.laid_out: Layout | None = None
        super().__init__(background=None)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        # The scene would ask for a second painting of what `redraw` has already asked for.
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(theme.em(12), theme.em(6 if x_named else 4))
        self.scroller = QScrollBar(self)
        self.scroller.setAccessibleName(f"{name}: scroll")
        self.scroller.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.scroller.hide()
        self.scroller.valueChanged.connect(lambda _: self.redraw())

    def show_figure(self, figure: Figure) -> None:
        is_same = self._whole and self._whole.description == figure.description
        if self.laid_out and self.window().isVisible() and not self.isVisible():
            self._whole = self.figure = figure  # it is laid out when it is shown
            return
        newly_chosen = _chosen_rows(figure) - _chosen_rows(self._whole if is_same else None)
        self._whole = figure
        self.figure = figure = self._in_view(figure, next(iter(newly_chosen), None))
        self.setAccessibleDescription(". ".join([figure.description, *rows_in_words(figure)]))
        if not self._x_named and self.height() < theme.em(12 * self.magnified):
            figure = replace(figure, x_axis=replace(figure.x_axis, label=""))
        if active := self._grip or self._hovered:
            rules = (replace(r, strong=True) if r.grip == active else r for r in figure.rules)
            figure = replace(figure, rules=tuple(rules))
        before = self.laid_out if is_same else None
        style, held = theme.figure_style(self.magnified), bool(self._grip)
        self.laid_out = lay_out(figure, self._box(), style, before, held)
        self.viewport().update()

    def _box(self) -> Box:
        bar = self.scroller.sizeHint().width() if self.scroller.maximum() else 0
        return Box(0, 1, self.width() - bar - theme.TIGHT, self.height())

    def _in_view(self, figure: Figure, wanted: float | None) -> Figure:
        """The rows that fit, from where she has scrolled to or far enough to show a `wanted` one.

        The x axis stays in sight.
        """
        axis, bar, spare, room = figure.y_axis, self.scroller, 0, 0
        if listed_rows(figure):
            height = self._height_for_rows(figure)
            room = max(int(height / theme.em(self.magnified) / figure.row_height), 1)
            spare = max(round(axis.high - axis.low - room), 0)
        bar.blockSignals(True)
        bar.setRange(0, spare)
        if spare and wanted is not None:
            down = int(axis.high - wanted)
            bar.setValue(min(max(bar.value(), down + 1 - room), down))
        bar.blockSignals(False)
        bar.setVisible(spare > 0)
        if not spare:
            return figure
        width = bar.sizeHint().width()
        bar.setGeometry(self.width() - width, 0, width, self.height() - theme.em(3))
        bar.setPageStep(room)
        return rows_between(figure, axis.low + spare - bar.value(), axis.high - bar.value())

    def _height_for_rows(self, figure: Figure) -> float:
        if self._grip and self.laid_out:
            return self.laid_out.frame.box.height
        # The top rows are enough to tell how much height the x axis and the headings take.
        high = figure.y_axis.high
        top = rows_between(figure, high - self.height() / theme.em(1), high)
        return AxisLayout(top, self._box(), theme.figure_style(self.magnified)).frame.box.height

    @property
    def unseen(self) -> str:
        """How many rows are scrolled out of sight, or columns have no room."""
        if self.laid_out and (columns := self.laid_out.columns_left_out):
            return f"No room for {counted(columns, 'more column')}"
        if not (self._whole and self.figure and self.scroller.maximum()):
            return ""
        heights = [y for y, _ in self._whole.y_axis.ticks]
        seen = [y for y, _ in self.figure.y_axis.ticks] or [0]
        below, above = sum(y < seen[-1] for y in heights), sum(y > seen[0] for y in heights)
        return f"↓ {below} more below" if below else f"↑ {above} more above"

    def pixel(self, x: float, y: float = 0) -> QPointF:
        """Where a point of the figure is in the widget."""
        assert self.laid_out is not None
        return QPointF(self.laid_out.frame.across(x), self.laid_out.frame.down(y))

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        painter.fillRect(rect, QColor(theme.colours.surface))
        if self.laid_out:
            paint(painter, self.laid_out.shapes, theme.typeface())

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        if not (self.laid_out and self.figure):
            return
        frame = self.laid_out.frame
        active = self._grip or self._hovered
        shapes = list(pointer.handle_shapes(self.figure, frame, active, self._row))
        if at := self._pointed_at:
            shapes += pointer.read_out_shapes(self.figure, frame, *at)
        if unseen := self.unseen:  # under the notes, or else the names, where the next row would be
            box, style = frame.box, frame.style
            left = box.right + 2 * style.size
            if left + style.width(unseen) > self.width():
                left, unseen = 0, style.fitted(unseen, box.left - style.size)
            shapes.append(style.text(unseen, left, box.bottom + 0.7 * style.line, "posterior"))
        paint(painter, shapes, theme.typeface())

    def redraw(self) -> None:
        if self._whole:
            self.show_figure(self._whole)

    def resizeEvent(self, event: QEvent | None) -> None:
        super().resizeEvent(event)
        self.redraw()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.redraw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.redraw()
        super().changeEvent(event)

    # The mouse

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.laid_out and self.figure and event.button() == Qt.MouseButton.LeftButton:
            frame, at = self.laid_out.frame, (event.position().x(), event.position().y())
            grip, is_list = pointer.grip_at(self.figure, frame, *at), listed_rows(self.figure)
            anywhere = "point" if self._can_pick(*at) else self._background_grip
            self._grip, self._row = grip.name or anywhere, grip.row
            if is_list and grip.row is not None:  # to grab a row's handle is to choose that row
                self.picked.emit(frame.values_at(*at)[0], grip.row)
            if self._grip:
                self._pointer = None
                self.grabbed.emit(self._grip)
            if anywhere and not (is_list and grip.name):
                self.mouseMoveEvent(event)

    def _can_pick(self, across: float, down: float) -> bool:
        """A row of a list can be picked by its name or its notes too."""
        assert self.laid_out and self.figure
        frame = self.laid_out.frame
        across = frame.box.left if listed_rows(self.figure) else across
        return self.pickable and bool(frame.holds(across, down))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not (self.laid_out and self.figure):
            return
        frame, at = self.laid_out.frame, (event.position().x(), event.position().y())
        x, y = frame.values_at(*at)
        if self._grip == "point":
            self.picked.emit(x, y)
            return
        if pointer.is_upright(self.figure, self._grip):
            self.dragged.emit(self._grip, frame.y_axis.snap(y, 50))
            return
        if self._grip:
            value = x if self._background_grip else pointer.value_of(self.figure, self._grip, x)
            self.dragged.emit(self._grip, value)
            return
        grip, help, row = pointer.grip_at(self.figure, frame, *at)
        self._row = round(y) if row is None and self._can_pick(*at) else row
        self._hover(grip, None if grip else at)
        self.setToolTip(basic.tooltip(help))
        shapes = Qt.CursorShape
        picking = shapes.PointingHandCursor if listed_rows(self.figure) else shapes.CrossCursor
        shape = picking if self._can_pick(*at) else shapes.ArrowCursor
        is_upright = pointer.is_upright(self.figure, grip)
        moving = shapes.SizeVerCursor if is_upright else shapes.SizeHorCursor
        self.viewport().setCursor(moving if grip else shape)

    def _hover(self, grip: str, at: tuple[float, float] | None) -> None:
        was, self._hovered, self._pointer = self._hovered, grip, at
        if grip != was:
            self.redraw()
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._grip and event.button() == Qt.MouseButton.LeftButton:
            self._grip = ""
            self.redraw()
            self.released.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._row = None
        self._hover("", None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.scroller.isVisible():
            self.scroller.wheelEvent(event)
        else:
            event.ignore()

    @property
    def _pointed_at(self) -> tuple[float, float] | None:
        """The figure's values under the pointer."""
        if self._pointer and self.laid_out and self.laid_out.frame.holds(*self._pointer):
            return self.laid_out.frame.values_at(*self._pointer)
        return None

    @property
    def read_out(self) -> str:
        """What is being said about the pointer's position."""
        at = self._pointed_at
        return pointer.read_out(self.figure, *at) if self.figure and at else ""


def _chosen_rows(figure: Figure | None) -> set[float]:
    return {note.y for note in figure.line_notes if note.chosen} if figure else set()
