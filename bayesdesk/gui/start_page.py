"""The start page: choose a question, a worked example or a recent file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import (
    QFrame,
    QGridLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QScrollArea,
    QWidget,
)

from bayesdesk import kinds
from bayesdesk.bundled import example_files
from bayesdesk.gui.files import recent
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.project import file


class StartPage(QScrollArea):
    chosen = Signal(object)  # an Analysis
    file_chosen = Signal(Path)
    browse_wanted = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.questions: dict[str, QPushButton] = {}

    def showEvent(self, event: QShowEvent) -> None:
        if not self.questions:  # opening a file skips this page, so it is built when first seen
            self._build()
        self.recent.clear()
        for path in recent.files():
            item = QListWidgetItem(path.stem, self.recent)
            item.setToolTip(basic.tooltip(str(path)))
            item.setData(Qt.ItemDataRole.UserRole, str(path))
        self.recent.setVisible(self.recent.count() > 0)
        self.recent.setFixedHeight(self.recent.sizeHintForRow(0) * min(self.recent.count(), 5) + 4)
        self._no_recent.setVisible(self.recent.count() == 0)
        super().showEvent(event)

    def _build(self) -> None:
        cards = QGridLayout()
        cards.setSpacing(theme.WIDE)
        for index, kind in enumerate(kinds.all_kinds()):
            card = self.questions[kind.name()] = _card(kind.question, kind.description, kind.name())
            card.clicked.connect(partial(self._start, kind.name()))
            cards.addWidget(card, index // 2, index % 2)
        cards.setColumnStretch(0, 1)
        cards.setColumnStretch(1, 1)

        self.examples = _Links("Worked examples")
        self._examples = [
            file.read(path, kinds.TYPES).project.analyses[0] for path in example_files()
        ]
        for example in self._examples:
            QListWidgetItem(example.title, self.examples).setToolTip(basic.tooltip(example.notes))
        self.examples.opened.connect(
            lambda item: self.chosen.emit(self._examples[self.examples.row(item)])
        )
        self.recent = _Links("Recent projects")
        self.recent.opened.connect(
            lambda item: self.file_chosen.emit(Path(item.data(Qt.ItemDataRole.UserRole)))
        )
        self._no_recent = basic.label(
            "Projects that you save will be listed here.", "muted", wrap=True
        )
        browse = QPushButton("Open…")
        browse.setProperty("class", "link")
        browse.clicked.connect(self.browse_wanted)
        side = basic.Card()
        side.setFixedWidth(theme.span(23))
        lists = basic.column(
            basic.row(basic.label("RECENT", "heading"), None, browse),
            self.recent,
            self._no_recent,
            basic.label("WORKED EXAMPLES", "heading"),
            self.examples,
            margin=theme.SECTION,
        )
        lists.insertSpacing(3, theme.GAP)
        side.setLayout(lists)

        logo = QLabel()
        logo.setPixmap(theme.icon("bayesdesk").pixmap(QSize(theme.em(3.6), theme.em(3.6))))
        promise = "Choose a question, or drop a spreadsheet here. Nothing leaves this computer."
        titles = basic.column(
            basic.label("What would you like to know?", "title"),
            basic.label(promise, "muted", wrap=True),
            gap=theme.TIGHT,
        )
        top = basic.row(logo, titles, gap=theme.SECTION)
        top.setStretch(1, 1)
        left = basic.column(top, cards, None, gap=2 * theme.WIDE)
        content = QWidget()
        content.setMaximumWidth(theme.span(84))
        content.setLayout(basic.row(left, side, gap=2 * theme.WIDE, margin=2 * theme.WIDE))
        page, centred = QWidget(), basic.row(None, content, None, gap=0)
        centred.setStretch(1, 1000)
        page.setLayout(centred)
        self.setWidget(page)

    def _start(self, name: str) -> None:
        self.chosen.emit(kinds.kind_named(name).new())


def _card(question: str, description: str, icon: str) -> QPushButton:
    card = QPushButton()
    card.setProperty("class", "card")
    card.setAccessibleName(question)
    card.setAccessibleDescription(description)
    card.setCursor(Qt.CursorShape.PointingHandCursor)
    card.setAutoDefault(True)  # so that Enter presses it
    card.setMinimumHeight(max(theme.span(6.6), theme.em(5.4)))
    picture = QLabel()
    picture.setPixmap(theme.icon(icon).pixmap(QSize(theme.em(3), theme.em(3))))
    texts = (
        basic.label(question, "large", wrap=True),
        basic.label(description, "muted", wrap=True),
    )
    layout = basic.row(
        picture, basic.column(None, *texts, None, gap=2), gap=theme.WIDE, margin=theme.WIDE
    )
    layout.setStretch(1, 1)
    card.setLayout(layout)
    return card


class _Links(QListWidget):
    """A list whose items open on one click, or on Enter."""

    opened = Signal(QListWidgetItem)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setProperty("class", "links")
        self.ensurePolished()  # so that items are measured with their padding
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.itemClicked.connect(self.opened)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentItem():
            self.opened.emit(self.currentItem())
        else:
            super().keyPressEvent(event)
