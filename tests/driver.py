"""Works the real window as a user would. The tests, benchmarks and screenshots share it."""

import atexit
import os
import re
import time

from PySide6.QtCore import QEventLoop, QPoint, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QMenu,
    QMessageBox,
    QProgressDialog,
    QPushButton,
    QWidget,
)

from bayesdesk import kinds
from bayesdesk.analysis.pages import TABS
from bayesdesk.bundled import example_files
from bayesdesk.gui.application import prepare
from bayesdesk.gui.window import Window

LEFT = Qt.MouseButton.LeftButton
CTRL = Qt.KeyboardModifier.ControlModifier
Key = Qt.Key


def start_application(folder):
    """The application, keeping its settings, journals and log in `folder`."""
    application = QApplication.instance() or QApplication([])
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    os.environ["BAYESDESK_DATA"] = str(folder)
    prepare(application)
    # Offscreen, Qt would destroy copied data after Python has gone, and crash.
    atexit.register(application.clipboard().clear)
    return application


def example(name):
    """The analysis of the worked example whose file name contains `name`."""
    path = next(path for path in example_files() if name in path.name)
    return kinds.load(path).project.analyses[0]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    wake = QTimer(interval=20)
    wake.start()
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    wake.stop()


class User:
    def __init__(self, size=(1366, 744)):
        self.window = Window()
        self.document, self.desk = self.window.document, self.window.desk
        self.window.setWindowState(Qt.WindowState.WindowNoState)
        self.window.resize(*size)
        self.window.show()
        self.window.activateWindow()
        QTest.qWaitForWindowActive(self.window, 2000)
        self.dialogs = []  # the text of each message box that was answered

    def leave(self):
        self.document.finish_typing.emit()
        self.document.undo_stack.setClean()
        self.desk.data.model.restore_drafts({})
        self.window.close()
        self.window.deleteLater()

    def settle(self):
        wait_until(lambda: self.document.is_settled)
        QApplication.processEvents()

    @property
    def analysis(self):
        return self.document.analysis

    @property
    def sentence(self):
        self.settle()
        return self.desk.answer.whole.sentence.text()

    @property
    def detail(self):
        self.settle()
        return self.desk.answer.whole.detail.text()

    @property
    def assumed(self):
        self.settle()
        offers = self.desk.answer.whole.offers
        shown = (each for each in offers.findChildren(QWidget) if not each.isHidden())
        return " ".join(each.text() for each in shown)

    @property
    def warning(self):
        """The caution, or the assumption in doubt, that is in sight under the answer."""
        self.settle()
        notice = self.desk.answer.notice
        is_warning = notice.isVisible() and notice.parent().property("class") == "warning"
        return notice.accessibleName() if is_warning else ""

    def take_offer(self, words):
        """Follow the link with these words: under the answer, or else among its details."""
        self.settle()
        answer = self.desk.answer
        if not (answer.offer.isVisible() and words in answer.offer.text()):
            self.click(answer.details)
        for link in (answer.offer, *answer.whole.findChildren(QPushButton)):
            if link.isVisible() and words in link.text():
                link.setFocus()
                QTest.keyClick(link, Key.Key_Space)
                return self.settle()
        answer.whole.close()
        raise AssertionError(f"“{words}” is not offered in: {self.assumed}")

    def ask(self, kind="proportion"):
        if not self.window.start.isVisible():
            self.window.tabs.new.trigger()
        self.click(self.window.start.questions[kind])
        self.settle()

    def add(self, analysis):
        self.document.add_analysis(analysis)
        self.settle()

    def reveal(self, widget):
        """Open the card of the left column that holds this, if it is folded away."""
        inputs, prior = self.desk.inputs, self.desk.prior
        if widget.isVisible() or not inputs.isAncestorOf(widget):
            return
        in_full = prior.isAncestorOf(widget) and not prior.sentence.isAncestorOf(widget)
        if in_full != prior.details.isChecked():
            prior.details.trigger()
        if inputs.question.isAncestorOf(widget) == inputs.question.fold.isChecked():
            inputs.question.fold.trigger()
        if inputs.data.isAncestorOf(widget) and not widget.isVisible():
            inputs.data.edit.click()
        QApplication.processEvents()

    def click(self, widget, at=None):
        QApplication.processEvents()
        self.reveal(widget)
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, LEFT, pos=at or widget.rect().center())

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(QApplication.focusWidget() or self.window, key, modifier)

    def type(self, form, place, text, enter=True):
        QApplication.processEvents()
        entry = form.entries[place if isinstance(place, tuple) else (place,)]
        self.reveal(entry)
        assert entry.isVisible()
        entry.setFocus()
        entry.selectAll()
        entry.insert(text)  # QTest can type ASCII only
        if enter:
            QTest.keyClick(entry, Key.Key_Return)

    def pick(self, choice, text):
        """Open a drop-down list and choose from it."""
        self.reveal(choice)
        index = choice.findText(text, Qt.MatchFlag.MatchContains)
        assert index >= 0, f"{text} is not offered"
        choice.showPopup()
        choice.view().setCurrentIndex(choice.model().index(index, 0))
        QTest.keyClick(choice.view(), Key.Key_Return)

    def state(self, way, **values):
        editor = self.desk.prior.editor
        self.reveal(editor)
        if editor.ways.isVisible():
            self.click(editor.ways.buttons[way])
        QApplication.processEvents()
        for key, text in values.items():
            self.type(editor.form, key, text)

    def column(self, place, so_far=False):
        headings = self.desk.data.model.headings
        return next(
            i for i, h in enumerate(headings) if (h.column.role, h.so_far) == (place, so_far)
        )

    def enter(self, row, so_far=False, **cells):
        """Type in the data table. Two underscores in a name stand for a dot."""
        table = self.open_table()
        for name, text in cells.items():
            column = self.column(name.replace("__", "."), so_far)
            if table.isColumnHidden(column):
                self.menu("Data", "Columns", table.model().headings[column].extra)
            table.setFocus()
            table.setCurrentIndex(table.model().index(row, column))
            QTest.keyClick(table, Key.Key_F2)
            editor = table.indexWidget(table.currentIndex())
            editor.selectAll()
            editor.insert(text)
            QTest.keyClick(editor, Key.Key_Return)
            QApplication.processEvents()

    def cell(self, row, place, so_far=False):
        return self.desk.data.model.index(row, self.column(place, so_far)).data()

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.open_table().setFocus()
        self.press(Key.Key_V, CTRL)

    def open_page(self, title, wait=True):
        """Click the tab that holds this page; then its button, or its line in the menu."""
        self.settle()
        if self.desk.pages.isHidden():
            self.desk.data.show_table.trigger()
        bar, pages = self.desk.pages.bar, self.document.screen.pages
        [(key, page)] = [(key, page) for key, page in pages.items() if page.title == title]
        self.click(bar.tabs, bar.tabs.tabRect(list(TABS).index(page.tab)).center())
        self.settle()
        if key in bar.main_pages.buttons:
            self.click(bar.main_pages.buttons[key])
        elif self.document.screen.key != key:
            assert bar.more.isVisible()
            next(each for each in bar.more.menu().actions() if each.text() == title).trigger()
        if wait:
            self.settle()

    def open_table(self):
        if not self.desk.data.show_table.isChecked():
            self.desk.data.show_table.trigger()
        QApplication.processEvents()
        return self.desk.data.table

    def drag(self, start, stop, height=0.0, plot=None, steps=5):
        """Drag along a plot, between two values of its x axis."""
        self.settle()
        plot = plot or self.desk.pages.plot
        a, b = (plot.pixel(x, height).toPoint() for x in (start, stop))
        QTest.mousePress(plot.viewport(), LEFT, pos=a)
        for step in range(1, steps + 1):
            QTest.mouseMove(plot.viewport(), QPoint(a.x() + (b.x() - a.x()) * step // steps, a.y()))
            self.settle()
        QTest.mouseRelease(plot.viewport(), LEFT, pos=b)
        self.settle()

    def add_priors(self, source, fill=None, restating=False):
        """Choose a source in the Add dialog, `fill` in its form, and press the default button."""

        def handle(dialog):
            [item] = dialog.sources.findItems(source, Qt.MatchFlag.MatchContains)
            self.click(dialog.sources.viewport(), dialog.sources.visualItemRect(item).center())
            if fill:
                fill(dialog)
            if dialog.isVisible():
                self.click(dialog.restate if restating else dialog.add)

        self.expect(handle)
        self.menu("Analysis", "Take This Belief" if restating else "Add Prior")
        self.settle()

    def menu(self, *texts):
        """Choose from the menu bar, by the start of each entry's text."""
        holder = self.window.menuBar()
        for text in texts:
            if isinstance(holder, QMenu):
                holder.aboutToShow.emit()
            action = next(a for a in holder.actions() if _as_read(a).startswith(text))
            assert action.isEnabled(), f"{text} is disabled"
            holder = action.menu()
        action.trigger()

    def expect(self, *handlers):
        """Deal with the next dialogs in turn: a button for a message box, or a function."""
        waiting, timer = list(handlers), QTimer(self.window, interval=5)

        def look():
            dialog = QApplication.activeModalWidget()
            if dialog is None or isinstance(dialog, QProgressDialog):
                return
            handler = waiting.pop(0)
            if not waiting:
                timer.stop()
            if isinstance(dialog, QMessageBox):
                self.dialogs.append(dialog.text())
            try:
                handler(dialog) if callable(handler) else dialog.button(handler).click()
            except BaseException:
                dialog.reject()
                raise

        timer.timeout.connect(look)
        timer.start()


def _as_read(action):
    return re.sub("&(.)", r"\1", action.text())


def choose_file(path):
    """A handler for the Open or Save dialog."""

    def handle(dialog):
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    return handle


def because(reason):
    """A handler for the dialog that asks why something locked is changed. None cancels it."""

    def handle(dialog):
        if reason is None:
            return dialog.reject()
        dialog.reason.setText(reason)
        return dialog.amend.click()

    return handle
