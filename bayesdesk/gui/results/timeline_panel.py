"""The timeline: scrub or play it, and every view shows that moment."""

import math
from typing import Literal

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QGridLayout, QSlider, QWidget

from bayesdesk.analysis.calendar import Calendar
from bayesdesk.analysis.pages.timeline import OwnTimeline
from bayesdesk.analysis.sheets import spec_of
from bayesdesk.document.document import Document
from bayesdesk.gui.plots.plot import Plot
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.short_text import ShortText

_STEP_MS = 700  # for a short timeline
_PLAY_MS = 12_000  # a long one goes faster, to end in about this time
_FASTEST_MS = 50
_ANY_HEIGHT = 100_000

Size = Literal["line", "strip", "stage"]


class TimelinePanel(QFrame):
    """It has three sizes: a line with a slider, a strip with the plot, and the whole stage."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.shows = basic.Choice(
            "Timeline shows", "Follow the estimate, or the threshold's probability."
        )
        self.shows.picked.connect(lambda value: document.look(timeline_shows=value))
        self.by = basic.Choice("Timeline axis", "What the timeline is measured in.")
        self.by.picked.connect(lambda value: document.look(timeline_by=value))
        self.plot = Plot("Timeline", background_grip="moment", x_named=False)  # `by` names it
        self.plot.grabbed.connect(self.begin_scrub)
        self.plot.dragged.connect(self.scrub_to)
        self.plot.released.connect(document.end_gesture)
        self.empty = basic.label(style="muted", wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.note = basic.label(style="small", wrap=True)
        self.note.hide()

        self.play = basic.action(self, "&Play Timeline", self._play_or_pause, "F5", "play")
        self.earlier = basic.action(self, "&Earlier Step", lambda: self._step(-1), "Ctrl+[")
        self.later = basic.action(self, "&Later Step", lambda: self._step(1), "Ctrl+]")
        self.expand = basic.action(
            self,
            "En&large Timeline",
            lambda: None,
            "",
            "taller",
            "Give the timeline the whole stage, and choose what it follows",
        )
        self.expand.setCheckable(True)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        help = "Go back to any step. The far right shows all the data together."
        basic.explain(self.slider, "Timeline position", help)
        self.slider.sliderPressed.connect(self.begin_scrub)
        self.slider.sliderReleased.connect(document.end_gesture)
        self.slider.actionTriggered.connect(lambda _: self._go(self.slider.sliderPosition()))
        self.position = basic.label(style="muted")
        self.position.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.position.setMinimumWidth(theme.em(4))
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._play_step)
        self._playing: tuple[int, int] | None = None  # the analysis and its number of rows

        self.follows = ShortText("small")  # the strip has no room for an axis name
        self.follows.setFixedWidth(theme.span(6.4))
        self.heading = basic.label("TIMELINE", "heading")
        self._buttons, self._shown = QWidget(), QWidget()
        tools = map(basic.tool_button, (self.play, self.expand))
        self._buttons.setLayout(basic.row(*tools, None, gap=0))
        self._shown.setLayout(basic.column(self.plot, self.empty, self.note, gap=0))
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(theme.WIDE, theme.TIGHT, theme.GAP, theme.TIGHT)
        self._grid.setSpacing(2)
        self._grid.setColumnStretch(2, 1)
        self._size: Size | None = None
        self.set_size("line")

    def set_size(self, size: Size) -> None:
        if size == self._size:
            return
        self._size, grid = size, self._grid
        # Row, column, and how many of each it spans.
        places: dict[QWidget, tuple[int, int, int, int]] = {self.heading: (0, 0, 1, 1)}
        if size == "line":
            places |= {self.slider: (0, 2, 1, 1), self.position: (0, 3, 1, 1)}
        elif size == "strip":
            places |= {self.follows: (1, 0, 1, 1), self._shown: (0, 2, 4, 1)}
        else:
            places |= {self.shows: (0, 3, 1, 1), self.by: (0, 4, 1, 1), self._shown: (1, 0, 1, 5)}
            places |= {self.slider: (2, 1, 1, 3), self.position: (2, 4, 1, 1)}
        places[self._buttons] = {"line": (0, 1, 1, 1), "strip": (3, 0, 1, 1)}.get(
            size, (2, 0, 1, 1)
        )
        for widget in (self.follows, self.shows, self.by, self.slider, self.position, self._shown):
            grid.removeWidget(widget)
            widget.setParent(self)
            widget.setVisible(widget in places)
        for widget, place in places.items():
            grid.addWidget(widget, *place)
        for row in range(3):
            grid.setRowStretch(row, row == {"strip": 2, "stage": 1}.get(size))
        height = {"line": self.slider.sizeHint().height() + theme.SECTION, "strip": theme.em(7.2)}
        self.setMinimumHeight(height.get(size, theme.em(9)))
        self.setMaximumHeight(height.get(size, _ANY_HEIGHT))

    @property
    def _rows(self) -> int:
        return len(self._document.analysis.data)

    def refresh(self) -> None:
        view, rows = self._document.analysis.view, self._rows
        shows = [("estimate", "Estimate"), ("probability", "Probability")]
        shows += [("success", "Success")] if self._document.analysis.plan else []
        own = self._document.kind.capability(OwnTimeline)
        if own.timeline_title:
            shows = [("own", own.timeline_title), *(shows if rows or not own.needs_no_rows else [])]
        is_own = own.shows_own(self._document.analysis, view)
        self.shows.offer(shows, "own" if is_own else view.timeline_shows)
        kind = self._document.kind
        in_sequence = spec_of(kind).row_type.in_sequence
        size = f"by {kind.size_label.lower()}" if in_sequence else "in row order"
        is_timed = kind.capability(Calendar).is_timed()
        size, step = ("by calendar time", "Step") if is_timed else (size, "Row")
        self.by.offer([("size", size), ("row", "by row"), ("date", "by date")], view.timeline_by)
        # One position for the prior, one for each row, and a last for all the rows together.
        self.slider.setRange(0, rows + 1)
        self.slider.setPageStep(max(rows // 10, 1))
        self.slider.setValue(rows + 1 if view.moment is None else view.moment)
        moment = self.slider.value()
        self.position.setText(
            "All data" if moment > rows else f"{step} {moment:,}" if moment else "Prior"
        )
        for control in (self.slider, self.play, self.earlier, self.later):
            control.setEnabled(rows > 0)
        if view.moment is None or self._playing != (self._document.project.current, rows):
            self.pause()

    def present(self) -> None:
        timeline = self._document.timeline
        if timeline is None or (timeline.figure and timeline.figure is self.plot.figure):
            return
        self.plot.setVisible(timeline.figure is not None)
        self.empty.setText("" if timeline.figure else timeline.note)
        self.empty.setVisible(timeline.figure is None)
        basic.show_text(self.note, timeline.note if timeline.figure else "")
        if timeline.figure:
            self.plot.show_figure(timeline.figure)
        label = timeline.figure.y_axis.label if timeline.figure else ""
        self.follows.fit(label, self.follows.width(), 3)
        self.follows.setVisible(self._size == "strip")

    def mark_stale(self, stale: bool) -> None:
        self.heading.setText("UPDATING…" if stale else "TIMELINE")

    def _go(self, position: int) -> None:
        self._document.look(moment=None if position > self._rows else max(position, 0))

    def _step(self, by: int) -> None:
        self.pause()
        self._go(self.slider.value() + by)

    def begin_scrub(self) -> None:
        self.pause()
        self._document.begin_gesture()

    def scrub_to(self, grip: str, x: float) -> None:
        timeline = self._document.timeline
        if timeline and timeline.positions is not None:
            self._go(timeline.moment_at(x))

    def _play_or_pause(self) -> None:
        if self._timer.isActive():
            self.pause()
            return
        if self.slider.value() >= self._rows:
            self._go(0)
        self._playing = self._document.project.current, self._rows
        self._timer.start(max(min(_STEP_MS, _PLAY_MS // self._rows), _FASTEST_MS))
        self.play.setIcon(theme.icon("pause"))
        self.play.setText("&Pause Timeline")

    def _play_step(self) -> None:
        if self._document.is_settled:  # never outrun the answers
            self._go(self.slider.value() + math.ceil(self._rows * _FASTEST_MS / _PLAY_MS))

    def pause(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
            self.play.setIcon(theme.icon("play"))
            self.play.setText("&Play Timeline")
