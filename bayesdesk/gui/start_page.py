"""The start page: choose a question, a worked example or a recent file, or search for one."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

from bayesdesk import kinds
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.topics import Topic
from bayesdesk.gui.files import recent
from bayesdesk.gui.finding import targets
from bayesdesk.gui.finding.search import SearchField, Target, Targets
from bayesdesk.gui.widgets import basic, theme

_MOST_RECENT = 5
_LEFT = 2  # topics in the first column
_PROMISE = "Choose a question, or drop a spreadsheet here. Nothing leaves this computer."


class StartPage(QScrollArea):
    chosen = Signal(object)  # an Analysis
    file_chosen = Signal(Path)
    browse_wanted = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.questions: dict[str, QPushButton] = {}
        self.search = SearchField("Search: t test, hazard ratio, sample size…")

    def showEvent(self, event: QShowEvent) -> None:
        if not self.questions:  # opening a file skips this page, so it is built when first seen
            self._build()
        if not event.spontaneous():  # a window that was only minimised keeps her search
            self.search.clear()
            self.search.setFocus()
        self.recent.offer([self._recent(path) for path in recent.files()[:_MOST_RECENT]])
        self.recent.setVisible(self.recent.count() > 0)
        self.recent.setFixedHeight(self.recent.height_of(self.recent.count()))
        self._no_recent.setVisible(self.recent.count() == 0)
        super().showEvent(event)

    def show_matches(self, matches: Sequence[Target]) -> None:
        """They take the place of the questions, which come back when there are none."""
        self.search.matches.offer(matches)
        self._choices.setVisible(not matches)
        self._found.setVisible(bool(matches))

    def list_examples(self) -> None:
        self.search.setText("Worked examples")
        self.show_matches(list(targets.examples(self.chosen.emit)))
        self.search.setFocus()
        self.search.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Typing searches, wherever the focus is."""
        if event.key() == Qt.Key.Key_Escape:
            self.search.clear()
            self.search.setFocus()
        elif event.key() == Qt.Key.Key_Down and self.search.hasFocus():
            self.focusNextChild()
        elif event.text().isprintable() and event.text().strip():
            self.search.setFocus()
            self.search.insert(event.text())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.questions:
            self._arrange()

    def _arrange(self) -> None:
        """In a narrow window, what stood side by side is stacked. A tall one has margins."""
        across, down = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
        for layout in (self._top, self._columns):
            layout.setDirection(across if self.width() >= theme.span(72) else down)
        spare = max(self.height() - theme.span(52), 0) * (self.width() >= theme.span(72))
        self._centred.setContentsMargins(0, spare // 3, 0, spare * 2 // 3)

    def _build(self) -> None:
        logo = QLabel()
        logo.setPixmap(theme.icon("bayesdesk").pixmap(QSize(theme.em(3.6), theme.em(3.6))))
        titles = basic.column(
            basic.label("What would you like to know?", "title"),
            basic.label(_PROMISE, "muted", wrap=True),
            gap=2,
        )
        heading = basic.row(logo, titles, gap=theme.WIDE)
        heading.setStretch(1, 1)
        self._top = basic.row(heading, self.search, gap=theme.WIDE)
        self._top.setStretch(0, 4)
        self._top.setStretch(1, 3)

        groups = [self._group(topic) for topic in Topic]
        self._columns = basic.row(_stack(groups[:_LEFT]), _stack(groups[_LEFT:]), gap=theme.WIDE)
        self._columns.setStretch(0, 1)
        self._columns.setStretch(1, 1)
        self._choices = QWidget()
        self._choices.setLayout(basic.row(self._columns, self._side(), gap=theme.WIDE))
        self._found = basic.Card()
        self._found.setLayout(basic.column(self.search.matches, margin=theme.GAP))
        self._found.hide()
        for each in (self.search.matches, self.examples, self.recent):
            each.chosen.connect(lambda target: target.open())

        content = QWidget()
        whole = basic.column(self._top, self._choices, self._found, gap=theme.SECTION)
        whole.setContentsMargins(2 * theme.WIDE, theme.WIDE, 2 * theme.WIDE, theme.SECTION)
        whole.setStretch(1, 1)
        whole.setStretch(2, 1)
        content.setLayout(whole)
        content.setMaximumWidth(theme.span(98))
        page = QWidget()
        self._centred = basic.row(None, content, None, gap=0)
        self._centred.setStretch(1, 1000)
        page.setLayout(self._centred)
        self.setWidget(page)
        self._arrange()
        order = [self.search, *basic.in_reading_order(self._choices)]
        for first, second in pairwise(order):
            QWidget.setTabOrder(first, second)

    def _group(self, topic: Topic) -> tuple[QWidget, int]:
        """A card of questions, and how many they are."""
        within = [kind for kind in kinds.all_kinds() if kind.topic is topic]
        rows = basic.column(_heading(topic.value), gap=0, margin=theme.GAP)
        for kind in within:
            button = self.questions[kind.name()] = _question(kind)
            button.clicked.connect(partial(self._start, kind))
            rows.addWidget(button, 1)
        card = basic.Card()
        card.setLayout(rows)
        return card, len(within)

    def _side(self) -> QWidget:
        """Recent projects, and the first example of each question."""
        self.recent, self.examples = Targets("Recent projects", True), Targets("Examples", True)
        every, firsts = list(targets.examples(self.chosen.emit)), dict[str, Target]()
        for example in every:
            firsts.setdefault(example.icon, example)
        self.examples.offer([firsts[name] for name in self.questions if name in firsts])
        self._no_recent = basic.label("Projects that you save will be here.", "muted", wrap=True)
        self._no_recent.setIndent(theme.GAP)
        browse, self.all_examples = _link("Open…"), _link(f"All {len(every)}")
        self.all_examples.setAccessibleName("All worked examples")
        browse.clicked.connect(self.browse_wanted)
        self.all_examples.clicked.connect(self.list_examples)
        lists = basic.column(
            basic.row(_heading("Recent"), None, browse),
            self.recent,
            self._no_recent,
            basic.row(_heading("Worked examples"), None, self.all_examples),
            self.examples,
            gap=theme.TIGHT,
            margin=theme.GAP,
        )
        lists.insertSpacing(3, theme.WIDE)
        side = basic.Card()
        side.setFixedWidth(theme.span(21.5))
        side.setLayout(lists)
        return side

    def _recent(self, path: Path) -> Target:
        choose = partial(self.file_chosen.emit, path)
        return Target(title=path.stem, detail=str(path), sort="Project", icon="page", open=choose)

    def _start(self, kind: type[Kind[Any]]) -> None:
        self.chosen.emit(kind.new())


def _stack(groups: Sequence[tuple[QWidget, int]]) -> QLayout:
    column = basic.column(gap=theme.WIDE)
    for card, questions in groups:
        column.addWidget(card, 2 * questions + 1)  # the heading is half a question high
    return column


def _heading(text: str) -> QLabel:
    label = basic.label(text.upper(), "heading")
    label.setContentsMargins(theme.GAP, theme.TIGHT, 0, theme.TIGHT)
    return label


def _link(text: str) -> QPushButton:
    button = QPushButton(text)
    button.setProperty("class", "link")
    button.setAutoDefault(True)  # so that Enter presses it
    return button


def _question(kind: type[Kind[Any]]) -> QPushButton:
    button = QPushButton()
    button.setProperty("class", "question")
    button.setAccessibleName(kind.question)
    button.setAccessibleDescription(kind.description)
    button.setCursor(Qt.CursorShape.PointingHandCursor)
    button.setAutoDefault(True)
    button.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
    picture = QLabel()
    picture.setPixmap(theme.icon(kind.name()).pixmap(QSize(theme.em(2.6), theme.em(2.6))))
    texts = (
        basic.label(kind.question, "large", wrap=True),
        basic.label(kind.description, "muted", wrap=True),
    )
    layout = basic.row(picture, basic.column(None, *texts, None, gap=1), gap=theme.WIDE)
    layout.setContentsMargins(theme.GAP, 2, theme.TIGHT, 2)
    layout.setStretch(1, 1)
    button.setLayout(layout)
    return button
