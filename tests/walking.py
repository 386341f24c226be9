"""Works the window at random. It names no control: it uses whatever is in sight and enabled."""

import logging
import random
import re
import sys
import traceback
from collections import Counter
from contextlib import contextmanager
from functools import partial

from driver import LEFT, Key, choose_file, wait_until
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QFileDialog,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QProgressDialog,
    QPushButton,
    QSlider,
    QTabBar,
    QWidget,
)
from shiboken6 import isValid

from bayesdesk.bundled import resource
from bayesdesk.gui.finding.targets import enabled_actions
from bayesdesk.gui.plots.plot import Plot
from bayesdesk.gui.presenting import Presenter

NUMBERS = ["0", "1", "2", "3", "5", "12", "40", "99", "0.5", "1,5", "-2", "0.0001", "100000"]
OTHERS = ["", "x <b>&", "שלום", "2026-03-04", "1e400", "1e300", "+ -", "10, 20", "prior"]
PASTES = ["7\t12\n4\t10", "outcome\nyes\nno\nNA", "3\t9\t4\t9", "arm,value\ncontrol,1\ndrug,2", "?"]
# These end the history that is to be undone, or are slow and no part of the project.
LEFT_ALONE = re.compile("Quit|New Window|New Project|Open|Recover|Verify|Appearance")


class Walker:
    def __init__(self, user, seed, folder):
        self.user, self.window, self.document = user, user.window, user.document
        self.random, self.folder = random.Random(seed), folder
        self.trail, self.errors = [], []
        self.tried = Counter()  # what has been tried least is chosen most
        self._open = []  # the dialogs and pop-ups that are being worked
        self.start = None  # where Undo should lead
        self.document.file_changed.connect(self._note_start)

    def _note_start(self):
        if self.document.undo_stack.count() == 0:  # a project has been opened
            self.start = self.document.project

    @contextmanager
    def watching(self):
        """Gathers what is logged, and what is raised in any slot."""
        handler, hook = logging.Handler(logging.ERROR), sys.excepthook
        handler.emit = lambda record: self.errors.append(handler.format(record))
        logging.getLogger().addHandler(handler)
        sys.excepthook = lambda *error: self.errors.append(
            "".join(traceback.format_exception(*error))
        )
        try:
            with self._answering():
                yield
        finally:
            print(*self.trail, sep="\n")  # shown if the test fails
            logging.getLogger().removeHandler(handler)
            sys.excepthook = hook

    def step(self):
        if self.random.random() < 0.3:
            menus = [each for each in self.window.menuBar().actions() if each.isEnabled()]
            self._choose(self._commands(self.random.choice(menus).menu()))
        else:
            self._choose(self._moves_in(self.window))
        if self.random.random() < 0.15:  # she does not always wait for the answer
            self._choose(self._interruptions())
        self.rest()

    def try_every_command(self):
        """Each that comes within reach, once, in a random order."""
        while left := [move for move in self._commands() if move[0] not in self.tried]:
            self._choose(left)
            self.rest()
            yield

    def do(self, name, move):
        """Make a move, and work whatever dialog or menu it opens."""
        self.trail.append(name)
        self.tried[name] += 1
        with self._answering():
            move()
        for shown in filter(QWidget.isVisible, self.window.findChildren(Presenter)):
            keys = [Key.Key_Right, Key.Key_Right, Key.Key_Left, Key.Key_Down, Key.Key_Space]
            for key in (*self.random.choices(keys, k=4), Key.Key_Escape):
                QTest.keyClick(shown, key)
                QApplication.processEvents()

    @contextmanager
    def _answering(self):
        def look():
            top = _on_top()
            if top and top not in self._open and not isinstance(top, QProgressDialog):
                self._work(top)

        watch = QTimer(interval=5)
        watch.timeout.connect(look)
        watch.start()
        try:
            yield
        finally:
            watch.stop()
        look()  # a pop-up does not hold up the move that opened it

    def rest(self):
        """Wait for the answer, unless it is slow, and fail if anything has gone wrong."""
        document = self.document
        for other in self.window.findChildren(QWidget):
            if other.isWindow() and other.isVisible():
                self._work(other)
        if not self.window.isActiveWindow():
            self.window.activateWindow()  # as a window manager would
        wait_until(
            lambda: (
                self.errors
                or document.is_settled
                or (document.is_answered and document.screen.page.progress is not None)
            )
        )
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        assert not self.errors, self.errors[0]

    def _choose(self, moves):
        if moves:
            alike = Counter(name for name, _ in moves)
            weights = [1 / (alike[name] * (1 + self.tried[name]) ** 2) for name, _ in moves]
            self.do(*self.random.choices(moves, weights)[0])

    def _work(self, top):
        """A few moves in a dialog or pop-up. Then it is agreed to or left."""
        self._open.append(top)
        try:
            if isinstance(top, QMenu):
                moves = self._commands(top)
                while popup := QApplication.activePopupWidget():
                    popup.close()
                self._choose(moves)
            elif isinstance(top, QFileDialog):
                self._answer_file(top)
            else:
                for _ in range(self.random.randrange(7)):
                    QApplication.processEvents()
                    if isValid(top) and top.isVisible():
                        self._choose(self._moves_in(top))
                buttons = top.findChildren(QPushButton) if isValid(top) else []
                agree = [each for each in buttons if each.isDefault() and each.isVisible()]
                if agree and self.random.random() < 0.7:
                    self.do(f"agree to {type(top).__name__}", agree[0].click)
        finally:
            if isValid(top):
                top.close()
            self._open.remove(top)

    def _answer_file(self, dialog):
        path = self.random.choice(sorted(resource("examples").glob("*.csv")))
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self.folder / f"file {len(self.trail)}"
        for view in dialog.findChildren(QAbstractItemView):
            view.clearSelection()  # or the file that is marked would count, and not the typed one
        self.do("choose a file", partial(choose_file(path), dialog))

    # What can be done

    def _commands(self, menu=None):
        return [
            (" → ".join(path), partial(self._trigger, action))
            for path, action in enabled_actions(menu or self.window.menuBar())
            if not any(map(LEFT_ALONE.match, path))
        ]

    def _trigger(self, action):
        QApplication.clipboard().setText(self.random.choice(PASTES))
        action.trigger()

    def _interruptions(self):
        size = self.random.choice([(1366, 744), (1366, 744), (900, 560)])
        keys = "Ctrl+Z", "Ctrl+Shift+Z", "Ctrl+PgDown"
        return [
            (f"resize to {size}", partial(self.window.resize, *size)),
            *(
                (f"at once, {action.shortcut().toString()}", action.trigger)
                for action in self.window.findChildren(QAction)
                if action.isEnabled() and action.shortcut().toString() in keys
            ),
        ]

    def _moves_in(self, top):
        return [
            (f"{move.__name__[1:]} {type(each).__name__} “{_name(each)}”", partial(move, each))
            for each in top.findChildren(QWidget)
            if each.isVisible() and each.isEnabled() and each.window() is top
            if not LEFT_ALONE.match(_name(each))
            for move in self._ways_to_use(each)
        ]

    def _ways_to_use(self, widget):
        policies = Qt.ContextMenuPolicy.ActionsContextMenu, Qt.ContextMenuPolicy.CustomContextMenu
        if widget.contextMenuPolicy() in policies:
            yield self._right_click
        if isinstance(widget, QAbstractButton):
            yield self._click
        elif isinstance(widget, QLineEdit | QPlainTextEdit):
            yield self._type
        elif isinstance(widget, QComboBox) and widget.count():
            yield self._pick
        elif isinstance(widget, QTabBar) and widget.count():
            yield self._open_tab
        elif isinstance(widget, QAbstractItemView) and not isinstance(widget, QHeaderView):
            yield from (self._select_cell, self._type_in_cell)
        elif isinstance(widget, QLabel) and "<a href" in widget.text():
            yield self._follow_link
        elif isinstance(widget, QSlider | Plot) or "mousePressEvent" in _own_methods(widget):
            yield self._drag

    # How each is done

    def _click(self, button):
        QTest.mouseClick(
            button, LEFT, pos=QPoint(min(8, button.width() // 2), button.height() // 2)
        )

    def _right_click(self, widget):
        target, at = _surface(widget), QPoint(5, 5)
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, target.mapToGlobal(at))
        QApplication.sendEvent(target, event)

    def _type(self, field):
        """Often something near what is there, since that is likely to be taken."""
        old = field.text() if isinstance(field, QLineEdit) else ""
        texts = self.random.choice([NUMBERS, NUMBERS, OTHERS])
        if re.fullmatch(r"\d+(\.\d+)?", old) and self.random.random() < 0.5:
            texts = [f"{float(old) * factor:g}" for factor in (0.5, 0.9, 2)]
        text = self.random.choice(texts)
        ending = self.random.choice([*[Key.Key_Return] * 4, Key.Key_Tab, Key.Key_Escape, None])
        self.trail[-1] += f": “{text}”, {ending and ending.name}"
        field.setFocus()
        field.selectAll()
        (field.insert if isinstance(field, QLineEdit) else field.insertPlainText)(text)
        if ending:
            QTest.keyClick(field, ending)

    def _pick(self, choice):
        index = self.random.randrange(choice.count())
        self.trail[-1] += f": {choice.itemText(index)}"
        choice.setFocus()
        choice.setCurrentIndex(index)
        choice.activated.emit(index)

    def _open_tab(self, tabs):
        QTest.mouseClick(tabs, LEFT, pos=tabs.tabRect(self.random.randrange(tabs.count())).center())

    def _select_cell(self, view):
        at = view.indexAt(self._point_in(view.viewport()))
        at = at if at.isValid() else view.indexAt(QPoint(5, 5))
        self.trail[-1] += f": {at.row()}, {at.column()}"
        view.setFocus()
        QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(at).center())

    def _type_in_cell(self, view):
        self._select_cell(view)
        if isValid(view) and view.isVisible():
            QTest.keyClick(view, Key.Key_F2)
            editor = view.indexWidget(view.currentIndex())
            if isinstance(editor, QLineEdit):
                self._type(editor)
            elif isinstance(editor, QComboBox):
                self._pick(editor)

    def _follow_link(self, label):
        label.linkActivated.emit(self.random.choice(re.findall('href="(.*?)"', label.text())))

    def _drag(self, widget):
        """From one of a plot's handles, if it has any."""
        target = _surface(widget)
        start = self._point_in(target)
        if isinstance(widget, Plot) and widget.figure and widget.figure.handles:
            handle = self.random.choice(widget.figure.handles)
            start = widget.pixel(handle.x, handle.y).toPoint()
        elif isinstance(widget, QSlider):
            share = (widget.value() - widget.minimum()) / (widget.maximum() - widget.minimum() or 1)
            start = QPoint(round(7 + share * (widget.width() - 14)), widget.height() // 2)
        QTest.mousePress(target, LEFT, pos=start)
        for end in (self._point_in(target), self._point_in(target)):
            if isValid(target):
                QTest.mouseMove(target, end)
        if isValid(target):
            QTest.mouseRelease(target, LEFT, pos=end)

    def _point_in(self, widget):
        sides = widget.width(), widget.height()
        return QPoint(*(1 + int(self.random.random() * (side - 2)) for side in sides))


def _on_top():
    return QApplication.activePopupWidget() or QApplication.activeModalWidget()


def _name(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    return (widget.accessibleName() or text).replace("&", "")


def _surface(widget):
    return widget.viewport() if hasattr(widget, "viewport") else widget


def _own_methods(widget):
    return vars(type(widget)) if type(widget).__module__.startswith("bayesdesk") else ()
