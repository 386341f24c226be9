"""No work is lost: not by a crash, another window, a failed save or an unexpected error."""

import errno
import logging
import os
import shutil
import sys
import threading
import time

import pytest
from driver import User, choose_file, wait_until
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox, QProgressDialog, QPushButton

from bayesdesk import kinds
from bayesdesk.document import journal, saving
from bayesdesk.errors import InputError
from bayesdesk.gui.application import keep_work_and_tell
from bayesdesk.gui.files import failures
from bayesdesk.gui.widgets.waiting import with_progress
from bayesdesk.gui.window import Window
from bayesdesk.progress import Cancelled

Button = QMessageBox.StandardButton


def press(text):
    return lambda box: next(b for b in box.buttons() if b.text() == text).click()


@pytest.fixture(autouse=True)
def own_folder(application, tmp_path, monkeypatch):
    monkeypatch.setenv("BAYESDESK_DATA", str(tmp_path / "data"))


@pytest.fixture
def saved(own_folder, user, tmp_path):
    """Someone who has saved one row, and typed another since."""
    user.ask()
    user.enter(0, events="4", n="10")
    user.expect(choose_file(tmp_path / "work"))
    user.menu("File", "Save")
    user.enter(1, events="7", n="12")
    return user


def rows_in(path):
    return len(kinds.load(path).project.analyses[0].data)


def as_if_crashed(person, name):
    """Leave a copy of the window's journal that no process holds."""
    person.window.journal.flush()
    shutil.copy(person.window.journal.slot.path, journal.folder() / f"{name}.journal")


def test_the_journal_is_private_and_lasts_only_while_there_is_unsaved_work(saved):
    path = saved.window.journal.slot.path
    wait_until(path.exists, seconds=5)
    if os.name == "posix":
        assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert not list(journal.abandoned())  # its window is alive
    saved.menu("File", "Save")
    wait_until(lambda: not path.exists(), seconds=5)
    saved.enter(2, events="1", n="2")
    saved.window.journal.flush()
    saved.expect(Button.Discard)
    assert path.exists() and saved.window.close()
    assert not list(journal.folder().iterdir())
    assert [each.name for each in saved.document.path.parent.glob("*work*")] == ["work.bayesdesk"]


def test_the_work_of_each_window_is_offered_back_with_its_unfinished_row(saved):
    as_if_crashed(saved, "a")
    first = saved.document.project
    saved.enter(2, events="3")
    for name in "bcd":
        as_if_crashed(saved, name)
    saved.expect(press("Lose It"), Button.Discard)
    saved.window.close()

    again = User()
    again.expect(*map(press, ("Recover", "Recover", "Delete It", "Ask Me Next Time")))
    again.menu("File", "Recover")
    assert "work.bayesdesk" in again.dialogs[0]
    assert again.document.project == first and again.window.isWindowModified()
    windows = [w for w in QApplication.topLevelWidgets() if isinstance(w, Window) and w.isVisible()]
    [second] = [window for window in windows if window is not again.window]
    assert second.desk.data.model.text(2, again.column("events")) == "3"
    assert sorted(path.stem for path in journal.folder().glob("*.journal")) == ["a", "b", "d"]
    assert rows_in(again.document.path) == 1
    again.menu("File", "Save")
    assert rows_in(again.document.path) == 2
    again.expect(press("Lose It"), Button.Discard)
    assert second.close()
    again.leave()


def test_a_damaged_journal_is_explained_and_kept(user):
    journal.folder().mkdir(parents=True)
    (journal.folder() / "x.journal").write_bytes(b"\xff{\n{")
    user.expect(press("Recover"), Button.Ok)
    user.menu("File", "Recover")
    assert "could not be recovered" in user.dialogs[1] and (journal.folder() / "x.journal").exists()


def test_she_is_told_if_the_journal_cannot_be_written(user, tmp_path):
    (tmp_path / "data").write_text("a file where the folder should be")
    user.ask()
    wait_until(lambda: "save it often" in user.window.notice.text(), seconds=5)


def test_a_note_that_is_still_being_typed_reaches_the_journal(saved):
    saved.desk.question.notes.insertPlainText("Half a thou")
    path = saved.window.journal.slot.path
    wait_until(lambda: path.exists() and b"Half a thou" in path.read_bytes(), seconds=10)


def test_an_unfinished_row_is_mentioned_on_saving_and_asked_about_on_closing(saved):
    saved.enter(2, events="3")
    saved.menu("File", "Save")
    assert "row 3" in saved.window.notice.text() and saved.cell(2, "events") == "3"
    for leave in (saved.window.close, saved.window.files.new):
        saved.expect(press("Go Back"))
        leave()
        assert "unfinished" in saved.dialogs.pop() and saved.cell(2, "events") == "3"


def test_a_file_that_changed_on_disk_is_not_overwritten_unasked(saved, tmp_path):
    path = saved.document.path
    then, theirs = path.stat(), path.read_bytes().replace(b'"n": 10', b'"n": 11')
    path.write_bytes(theirs)
    os.utime(path, ns=(then.st_atime_ns, then.st_mtime_ns))  # even at the same size and time
    saved.expect(press("Cancel"))
    saved.menu("File", "Save")
    assert "has been changed" in saved.dialogs[0] and saved.document.is_modified
    mine = tmp_path / "mine" / "work.bayesdesk"
    mine.parent.mkdir()

    def elsewhere(dialog):
        dialog.setDirectory(str(mine.parent))
        choose_file(mine)(dialog)

    saved.expect(press("Save As…"), elsewhere)
    saved.menu("File", "Save")
    assert path.read_bytes() == theirs and rows_in(mine) == 2


def test_a_file_that_is_open_in_another_window_is_noticed(saved):
    path, other = saved.document.path, User()
    other.window.files.open(path)
    assert "another window" in other.window.notice.text()
    other.menu("Data", "Add one")
    other.menu("Data", "Add one")
    other.expect(press("Replace"))
    other.menu("File", "Save")
    assert "another window" in other.dialogs[0] and rows_in(path) == 3
    other.leave()
    saved.expect(press("Cancel"))
    saved.menu("File", "Save")
    assert "has been changed" in saved.dialogs[0] and rows_in(path) == 3


def test_a_full_disk_leaves_the_file_whole_and_the_work_open(saved):
    resource = pytest.importorskip("resource")
    path, limits = saved.document.path, resource.getrlimit(resource.RLIMIT_FSIZE)
    before = path.read_bytes()

    def make_room(box):
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        box.accept()

    saved.expect(make_room)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300, limits[1]))
    try:
        assert not saved.window.files.save()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "still open" in saved.dialogs[0] and saved.document.is_modified
    assert path.read_bytes() == before and not list(path.parent.glob("work.bayesdesk?*"))
    assert saved.window.files.save() and rows_in(path) == 2


def test_closing_is_called_off_when_the_save_fails(saved, tmp_path):
    saved.document.path = tmp_path / "unplugged drive" / "work.bayesdesk"
    saved.expect(Button.Save, Button.Ok)
    assert not saved.window.close()
    assert "was not saved" in saved.dialogs[1] and len(saved.analysis.data) == 2


def test_long_work_shows_progress_and_can_be_cancelled(user):
    def endless(progress):
        while True:
            progress(0.5)
            time.sleep(0.005)

    def cancel():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QProgressDialog) and dialog.value() == dialog.maximum() // 2:
            dialog.findChild(QPushButton).click()

    timer = QTimer(user.window, interval=10)
    timer.timeout.connect(cancel)
    timer.start()
    with pytest.raises(Cancelled):
        with_progress(user.window, "Working…", endless)
    assert QApplication.activeModalWidget() is None


def test_a_cancelled_save_changes_nothing(saved):
    def stop(done):
        raise Cancelled

    with pytest.raises(Cancelled):
        saved.document.save(saved.document.path, lambda work: work(stop))
    assert rows_in(saved.document.path) == 1 and saved.document.is_modified


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_keeps_the_work_and_logs_no_data(saved, monkeypatch):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    monkeypatch.setattr(logging.getLogger("bayesdesk"), "handlers", [])
    monkeypatch.setattr(logging.getLogger("bayesdesk"), "propagate", False)
    failures.Failures(saved.window, keep_work_and_tell)
    project = saved.document.project
    QTimer.singleShot(0, lambda: int("Quixote"))
    wait_until(lambda: "Your work is still here" in saved.window.notice.text())
    wait_until(saved.window.journal.slot.path.exists)
    logged = failures.log_path().read_text()
    logging.getLogger("bayesdesk").handlers[0].close()
    assert "ValueError" in logged and "<lambda>" in logged and "Quixote" not in logged
    assert saved.document.project is project


FOREIGN_LOCK = "4242\nbayesdesk\nanother-computer\nanother-machine-id\nanother-boot-id\n"


def test_another_computers_lock_lapses_after_a_day_or_when_she_saves_over_it(saved, tmp_path):
    for name, days in (("old", 2), ("new", 0)):
        path, lock = tmp_path / f"{name}.bayesdesk", tmp_path / f".{name}.bayesdesk.lock"
        shutil.copy(saved.document.path, path)
        lock.write_text(FOREIGN_LOCK)
        os.utime(lock, (time.time() - days * 86_400,) * 2)
        saved.document.start(kinds.load(path), path, saving.fingerprint(path))
        assert bool(saved.document.conflict(path)) == (not days)
    saved.expect(press("Replace"))
    saved.menu("File", "Save")
    assert not saved.document.conflict(path)


@pytest.mark.parametrize("lock", [FOREIGN_LOCK, ""])
def test_a_journal_is_offered_whatever_lock_was_left_beside_it(saved, lock):
    as_if_crashed(saved, "a")
    (journal.folder() / "a.lock").write_text(lock)
    assert [slot.path.stem for slot in journal.abandoned()] == ["a"]  # and not the living window's


def test_work_that_was_saved_just_before_a_crash_is_not_offered(saved):
    as_if_crashed(saved, "older")
    saved.enter(2, events="1", n="5")
    left = journal.folder() / "a.journal"
    saved.document.about_to_save.connect(lambda: shutil.copy(saved.window.journal.slot.path, left))
    saved.menu("File", "Save")
    assert left.exists() and [slot.path.stem for slot in journal.abandoned()] == ["older"]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no groups of this kind")
def test_a_save_keeps_the_files_group_and_permissions(saved):
    path = saved.document.path
    group = 4242 if os.geteuid() == 0 else os.getgroups()[-1]
    os.chown(path, -1, group)
    path.chmod(0o660)
    saved.menu("File", "Save")
    assert (path.stat().st_gid, path.stat().st_mode & 0o777, rows_in(path)) == (group, 0o660, 2)


def test_a_disk_that_fills_during_a_long_write_gives_its_reason(tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(InputError, match=os.strerror(errno.EFBIG)):
            saving.write_atomically(tmp_path / "long", bytes(200_000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
