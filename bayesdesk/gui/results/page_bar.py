"""The row above the results: five tabs, the pages of the open one, and the quantity on show."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QTabBar, QToolButton, QWidget

from bayesdesk.analysis.pages import TABS, Listed
from bayesdesk.analysis.scene import shown_quantity
from bayesdesk.document.document import Document
from bayesdesk.gui.widgets import basic, theme

_LONG = 24  # letters, in the name of a quantity


class PageBar(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._last: dict[tuple[int, str], str] = {}  # the page seen last, by analysis and tab
        self._shown: object = None
        self._quantities: list[tuple[str, str]] = []
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("Results")
        for index, (title, help) in enumerate(TABS.values()):
            self.tabs.addTab(title)
            self.tabs.setTabToolTip(index, basic.tooltip(help))
        self.tabs.currentChanged.connect(self._open_tab)
        self.main_pages = basic.Segments()
        self.main_pages.picked.connect(self._open)
        self.more = basic.menu_button("More", "The other pages of this tab.")
        self.more.setIcon(theme.icon("down"))
        self.more.setProperty("class", "more")
        self.more.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.more.setMenu(QMenu(self.more))
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.updating = basic.label("Updating…", "muted")
        self.updating.hide()
        help = "Which quantity the answer and plots are about."
        self.quantity = basic.Choice("Quantity shown", help)
        self.quantity.picked.connect(
            lambda name: document.look(quantity=name, parameter="", part=0)
        )
        items = self.tabs, None, self.updating, self.main_pages, self.more, self.quantity
        self.setLayout(basic.row(*items, gap=theme.TIGHT))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def refresh(self) -> None:
        quantities, view = self._document.kind.main_quantities, self._document.analysis.view
        self._quantities = [
            (name, each.short if each.short and len(each.label) > _LONG else each.label)
            for name, each in quantities.items()
        ]
        self.quantity.offer(self._quantities, shown_quantity(quantities, view))
        self.quantity.setVisible(len(self._quantities) > 1 and not self._is_narrow)

    @property
    def _is_narrow(self) -> bool:
        """Whether the tabs leave room for the menu alone, which then offers the quantities too."""
        return self.isVisible() and self.width() < theme.span(34)

    def present(self) -> None:
        screen = self._document.screen
        if screen is None or not screen.pages or self._document.is_empty:
            return
        self._last[self._document.project.current, screen.tab] = screen.key
        listed = [(key, each.title, each.tab, each.expert) for key, each in screen.pages.items()]
        shown = listed, screen.key, self.width(), self.quantity.currentText()
        if shown == self._shown:
            return
        self._shown = shown
        basic.restyle(self.tabs, "compact", self.width() < theme.span(46))
        self.quantity.setMaximumWidth(max(self.width() // 5, theme.span(6)))
        self.tabs.blockSignals(True)
        for index, tab in enumerate(TABS):
            self.tabs.setTabEnabled(index, bool(self._pages_of(tab)))
        self.tabs.setCurrentIndex(list(TABS).index(screen.tab))
        self.tabs.blockSignals(False)
        self._offer(self._pages_of(screen.tab), screen.key)

    def _offer(self, pages: dict[str, Listed], current: str) -> None:
        """The main pages are buttons, as far as there is room. The rest are in a menu."""
        main = [key for key, each in pages.items() if not each.expert]
        longest = max((each.title for each in pages.values()), key=len)
        room = self.width() - self.tabs.sizeHint().width() - self._width_of(longest) - theme.em(2)
        if not self.quantity.isHidden():
            room -= min(self.quantity.sizeHint().width(), self.quantity.maximumWidth())
        while main and sum(self._width_of(pages[key].title) for key in main) > room:
            main.pop()
        main = main if len(main) > 1 else []
        self.main_pages.setVisible(bool(main))
        self.main_pages.offer([(key, pages[key].title, "") for key in main], current)
        rest = [key for key in pages if key not in main]
        names = self._quantities if self._is_narrow and len(self._quantities) > 1 else []
        self.more.setVisible((bool(rest) and len(pages) > 1) or bool(names))
        is_named = current in rest and current != next(iter(pages)) and not self._is_narrow
        title = basic.literal(pages[current].title) if is_named else "More"
        self.more.setText("" if self._is_narrow else title)
        basic.restyle(self.more, "current", is_named)
        menu = self.more.menu()
        menu.clear()
        for before, key in zip([None, *rest], rest, strict=False):
            if before and before.partition("/")[0] != key.partition("/")[0] and len(rest) > 5:
                menu.addSeparator()
            action = menu.addAction(basic.literal(pages[key].title), partial(self._open, key))
            action.setCheckable(True)
            action.setChecked(key == current)
        menu.addSeparator()
        for name, title in names:
            action = menu.addAction(basic.literal(title), partial(self.quantity.picked.emit, name))
            action.setCheckable(True)
            action.setChecked(name == self.quantity.value)

    def _width_of(self, title: str) -> int:
        return self.fontMetrics().horizontalAdvance(title) + theme.SECTION + theme.GAP

    def _pages_of(self, tab: str) -> dict[str, Listed]:
        pages = self._document.screen.pages if self._document.screen else {}
        return {key: each for key, each in pages.items() if each.tab == tab}

    def _open_tab(self, index: int) -> None:
        tab = list(TABS)[index]
        if pages := self._pages_of(tab):
            last = self._last.get((self._document.project.current, tab), "")
            self._open(last if last in pages else next(iter(pages)))

    def _open(self, key: str) -> None:
        self._shown = None  # a button or tick that she pressed must follow the screen again
        self._document.look(page=key)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self._document.is_empty:
            self.refresh()
        self.present()
