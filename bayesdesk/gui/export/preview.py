"""Pictures of the pages that she is about to save, made in the background."""

import logging

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QWidget

from bayesdesk.document.tasks import Task, Work
from bayesdesk.errors import InputError
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.language.units import counted
from bayesdesk.progress import Cancelled


class Preview(QWidget):
    """One piece of work runs at a time, so that each can use the results of the last."""

    def __init__(self) -> None:
        super().__init__()
        self.status = basic.label(style="muted", wrap=True)
        self.pages: list[QLabel] = []
        self._task: Task[list[QImage]] | None = None
        self._waiting: Work[list[QImage]] | None = None
        self._called = ""
        self._column, paper = basic.column(gap=theme.WIDE, margin=theme.WIDE), QFrame()
        paper.setProperty("class", "preview")
        paper.setLayout(self._column)
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setAccessibleName("Preview")
        self.scroller.setFrameShape(QFrame.Shape.NoFrame)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.scroller.setWidget(paper)
        self.setLayout(basic.column(self.status, self.scroller, gap=theme.TIGHT))
        self._poll = QTimer(self, interval=20)
        self._poll.timeout.connect(self._follow)

    @property
    def is_ready(self) -> bool:
        return not self._poll.isActive()

    @property
    def pixels(self) -> int:
        """The width that a page's picture should have."""
        room = self.scroller.viewport().width() - 2 * theme.WIDE
        return round(max(room, 200) * self.devicePixelRatioF())

    def show_work(self, work: Work[list[QImage]], called: str) -> None:
        """`called` is what one of its pictures is: a page, or a slide."""
        self._waiting, self._called = work, called
        if self._task:
            self._task.cancel()
        self._say("Making the preview…")
        self.scroller.widget().setEnabled(False)  # type: ignore[union-attr]
        self._poll.start()

    def stop(self) -> None:
        self._poll.stop()
        if self._task:
            self._task.cancel()
            self._task.wait()

    def _follow(self) -> None:
        if self._task and not self._task.is_finished:
            return
        task, work, self._waiting = self._task, self._waiting, None
        self._task = Task(work) if work else None
        if task and not work:
            self._poll.stop()
            self._show(task)

    def _show(self, task: Task[list[QImage]]) -> None:
        images = []
        try:
            images = task.result()
            self._say(f"Preview: {counted(len(images), self._called)}")
        except Cancelled:
            pass
        except InputError as error:
            self._say(error.message, "error")
        except Exception:
            logging.getLogger(__name__).exception("A preview failed")
            self._say("The preview could not be made.", "error")
        basic.clear(self._column)
        self.pages = [QLabel(alignment=Qt.AlignmentFlag.AlignHCenter) for _ in images]
        for number, (page, image) in enumerate(zip(self.pages, images, strict=True), 1):
            image.setDevicePixelRatio(self.devicePixelRatioF())
            page.setPixmap(QPixmap.fromImage(image))
            page.setAccessibleName(f"Picture of {self._called} {number}")
            self._column.addWidget(page)
        self._column.addStretch(1)
        self.scroller.widget().setEnabled(True)  # type: ignore[union-attr]

    def _say(self, text: str, style: str = "muted") -> None:
        self.status.setText(text)
        basic.restyle(self.status, "class", style)
