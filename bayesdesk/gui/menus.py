"""The menu bar."""

from functools import partial

from PySide6.QtCore import QSettings
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from bayesdesk.gui import recovery
from bayesdesk.gui.export.menu import Exports
from bayesdesk.gui.files import recent
from bayesdesk.gui.finder import Finder
from bayesdesk.gui.help.menu import Help
from bayesdesk.gui.importing.spreadsheets import Spreadsheets
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.form import Entry, clipboard_holds_rows
from bayesdesk.gui.workspace import Workspace
from bayesdesk.language.printable import isolated

Key = QKeySequence.StandardKey


def build_menus(window: Workspace, spreadsheets: Spreadsheets) -> list[QAction]:
    """Fill the menu bar, and return the actions that need an analysis on screen."""
    desk, tabs, files, bar = window.desk, window.tabs, window.files, window.menuBar()
    action, help = partial(basic.action, window), Help(window)

    menu = bar.addMenu("&File")
    menu.addAction(action("&New Project", files.new, Key.New))
    menu.addAction(action("New &Window", window.open_another, "Ctrl+Shift+N"))
    menu.addAction(action("&Open…", files.browse, Key.Open))
    recents = menu.addMenu("Open &Recent")
    recents.aboutToShow.connect(partial(_fill_recent, recents, window))
    menu.addAction(action("Recover &Unsaved Work…", partial(_recover, window)))
    menu.addSeparator()
    menu.addAction(action("&Save", files.save, Key.Save))
    menu.addAction(action("Save &As…", files.save_as, "Ctrl+Shift+S"))
    menu.addSeparator()
    reporting = Exports(window)
    sheets = [
        action("Export &Data…", partial(spreadsheets.export, "data")),
        action("Export Resu&lts…", partial(spreadsheets.export, "results")),
    ]
    _add(
        menu,
        reporting.saving,
        [action("&Import Data…", spreadsheets.browse, "Ctrl+I"), *sheets],
        [action("&Quit", QApplication.closeAllWindows, "Ctrl+Q")],
    )

    menu = bar.addMenu("&Edit")
    undo = _undo_action(window)
    redo = window.document.undo_stack.createRedoAction(window, "&Redo")
    redo.triggered.disconnect()  # so that half-typed text is entered first, and not midway
    redo.triggered.connect(window.document.finish_typing)
    redo.triggered.connect(window.document.undo_stack.redo)
    redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
    copy = action("&Copy", partial(_copy, window), Key.Copy)
    paste = action("&Paste", partial(_paste, window, spreadsheets), Key.Paste)
    copies = [action("Copy &Answer", partial(_copy_answer, window), "Ctrl+Shift+C")]
    copies += reporting.copying
    _add(menu, [undo, redo], [copy, paste], copies)

    about_analysis = [tabs.rename, tabs.duplicate, tabs.remove, window.locking.action]
    about_prior = [
        desk.prior.add,
        desk.prior.sources.menuAction(),
        desk.prior.restate,
        desk.prior.details,
        desk.prior.make_primary,
        desk.prior.rename,
        desk.prior.lock,
        desk.prior.remove,
    ]
    _add(bar.addMenu("&Analysis"), [tabs.new, *about_analysis], about_prior)
    bar.addMenu(desk.data.menu)

    menu = bar.addMenu("&View")
    said = "Go to any command, page or prior by typing its name"
    find = action("&Find…", Finder(window, help).open, "Ctrl+K", "search", said)
    find.setIconVisibleInMenu(False)
    find.setShortcuts([find.shortcut(), *QKeySequence.keyBindings(Key.Find)])
    sizes = [desk.pages.zoom, desk.enlarge, desk.timeline.expand, desk.question.fold]
    playing = [desk.timeline.play, desk.timeline.earlier, desk.timeline.later]
    moving = [tabs.next, tabs.previous, desk.focus.next, desk.focus.previous]
    _add(menu, [find, reporting.present], sizes, playing)
    menu.addSeparator()
    _add(menu.addMenu("&Go To"), moving[:2], moving[2:])
    themes = QActionGroup(window)
    for choice, text in theme.CHOICES.items():
        made = themes.addAction(action(text, partial(_choose_theme, choice)))
        made.setCheckable(True)
        made.setChecked(choice == theme.chosen())
    menu.addMenu("&Appearance").addActions(themes.actions())

    help.fill(
        bar.addMenu("&Help"), action("Import an Example &Spreadsheet…", spreadsheets.try_example)
    )
    tabs.add_button(window.locking.record, "Locked", "quiet")
    tabs.add_button(find, "Find", "quiet")
    tabs.add_button(reporting.present, "Present", "secondary")
    tabs.add_button(reporting.saving[0], "Report", "primary")
    return [
        *reporting.saving,
        reporting.present,
        *sheets,
        copy,
        *copies,
        *about_analysis,
        *about_prior,
        desk.data.menu.menuAction(),
        *sizes,
        *playing,
        *moving,
    ]


def _undo_action(window: Workspace) -> QAction:
    """An unfinished row of the table is not in the document yet, so it is undone first."""
    stack, table = window.document.undo_stack, window.desk.data.model

    def has_draft() -> bool:
        return bool(table.drafts) and not window.is_starting

    def undo() -> None:
        window.document.finish_typing.emit()
        if has_draft():
            table.discard_drafts([*table.drafts][-1:])
        else:
            stack.undo()

    def describe() -> None:
        made.setEnabled(has_draft() or stack.canUndo())
        made.setText(f"&Undo {'Typing' if has_draft() else stack.undoText()}".strip())

    made = basic.action(window, "&Undo", undo, Key.Undo)
    made.setEnabled(False)
    table.drafts_changed.connect(describe)
    window.document.changed.connect(describe)
    window.document.history_changed.connect(describe)
    return made


def _add(menu: QMenu, first: list[QAction], *others: list[QAction]) -> None:
    """Groups of commands, with a line between each."""
    menu.addActions(first)
    for group in others:
        menu.addSeparator()
        menu.addActions(group)


def _fill_recent(menu: QMenu, window: Workspace) -> None:
    menu.clear()
    for path in recent.files():
        menu.addAction(basic.literal(str(path)), partial(window.files.open, path))
    if menu.isEmpty():
        menu.addAction("None yet").setEnabled(False)


def _copy(window: Workspace) -> None:
    copy = getattr(QApplication.focusWidget(), "copy", None)
    if copy:
        copy()
    else:
        _copy_answer(window)


def _copy_answer(window: Workspace) -> None:
    if screen := window.document.screen:
        said = screen.answer
        parts = screen.moment, said.in_full, said.detail, said.assumed, *said.cautions
        QApplication.clipboard().setText(isolated(" ".join(filter(None, parts))))
        window.statusBar().showMessage("The answer is on the clipboard.", 3000)


def _paste(window: Workspace, spreadsheets: Spreadsheets) -> None:
    if window.is_starting:
        spreadsheets.bring_in(QApplication.clipboard().text())
    elif isinstance(QApplication.focusWidget(), Entry) and clipboard_holds_rows():
        window.desk.data.paste.trigger()
    else:
        getattr(QApplication.focusWidget(), "paste", window.desk.data.paste.trigger)()


def _recover(window: Workspace) -> None:
    if not recovery.offer(window):
        basic.ask(window, "There is no unsaved work to recover.")


def _choose_theme(choice: str) -> None:
    QSettings().setValue("theme", choice)
    theme.apply(choice)
