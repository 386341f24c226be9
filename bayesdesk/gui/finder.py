"""View → Find: go to anything by typing its name."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame

from bayesdesk import manual
from bayesdesk.gui.finding import targets
from bayesdesk.gui.finding.search import SearchField, Target
from bayesdesk.gui.help.menu import Help
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.workspace import Workspace
from bayesdesk.language.searching import ranked

_ROWS = 9


class Finder(QFrame):
    """A pop-up over an analysis. The start page has a field of its own, which finds the same."""

    def __init__(self, window: Workspace, help: Help) -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self._window, self._help = window, help
        self.setAccessibleName("Find")
        self.field = SearchField("Type a command, page, prior or question")
        self.field.textEdited.connect(self._list)
        self.field.matches.chosen.connect(self._open)
        self.setLayout(basic.column(self.field, self.field.matches, margin=theme.GAP))
        self.setFocusProxy(self.field)
        window.start.search.textChanged.connect(self._list_on_start_page)

    def open(self) -> None:
        window = self._window
        if window.is_starting:
            window.start.search.setFocus()
            window.start.search.selectAll()
            return
        window.document.finish_typing.emit()
        self.field.clear()
        self.setFixedWidth(min(theme.span(44), window.width() - 2 * theme.SECTION))
        self._list("")
        corner = QPoint((window.width() - self.width()) // 2, window.menuBar().height() + theme.GAP)
        self.move(window.mapToGlobal(corner))
        self.show()
        self.field.setFocus()

    def _list(self, query: str) -> None:
        matches = self.field.matches
        matches.offer(self._matches(query))
        room = (self._window.height() - theme.em(8)) // matches.height_of(1)
        matches.setFixedHeight(matches.height_of(min(matches.count(), room, _ROWS)))
        self.adjustSize()

    def _list_on_start_page(self, query: str) -> None:
        self._window.start.show_matches(self._matches(query) if query.strip() else [])

    def _open(self, target: Target) -> None:
        self.hide()  # first, so that a command acts on whatever had the focus
        target.open()

    def _matches(self, query: str) -> list[Target]:
        """Of equal matches, those nearest to her work come first."""
        window, document, query = self._window, self._window.document, query.strip()
        commands = list(targets.commands(window.menuBar()))
        new = [
            target
            for source in (targets.questions, targets.examples, targets.plans)
            for target in source(document.add_analysis)
        ]
        near = [*new, *commands] if window.is_starting else [*targets.views(document), *commands]
        if not query:
            return near
        others = [*targets.analyses(document), *([] if window.is_starting else new)]
        found = ranked(query, [*near, *others, *targets.manual_pages(self._help.read)])
        last = Target(
            title=f"Search the manual for “{query}”",
            detail="" if found else "Nothing has that name.",
            sort="Manual",
            icon="search",
            open=partial(self._help.read, manual.HOME, query),
        )
        return [*found, last]
